# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  DISK_FILLING:
    meaning: A file system fills so steadily that it will soon be full.
    details: |
      It needs [history](../../watch.md#trends). For a disk that has a finding already, the forecast is one of that finding's facts.
    subjects: [mount]
    severities: [WARNING]
    remedies: [space]
    thresholds:
      diskFullHours:
        doc: The hours until a disk is full, at its present rate.
        below: 24
        within: HEALTHY
        crossed: WARNING
        probe:
          disks: {mounts: [{path: /, usedBytes: $(10000 * (100 - x)), freeBytes: $(10000 * x)}]}
          trends:
            series:
              - &disk
                metric: diskUsedPercent
                subject: /
                floors: [{ago: 18000, value: 70}, {ago: 14400, value: 71}, {ago: 10800, value: 72}, {ago: 7200, value: 73}, {ago: 3600, value: 74}, {ago: 0, value: 75}]
    examples:
      - it: says when the disk is full
        given:
          disks: &rather {mounts: [{path: /, usedBytes: 82, freeBytes: 18}]}
          trends:
            series:
              - &fast
                <<: *disk
                floors: [{ago: 18000, value: 72}, {ago: 14400, value: 74}, {ago: 10800, value: 76}, {ago: 7200, value: 78}, {ago: 3600, value: 80}, {ago: 0, value: 82}]
        then: {findings: [{kind: DISK_FILLING, subject: {name: /}}]}
        says: {summary: full in 9h}
      - it: adds the forecast to a disk that is nearly full
        given: {disks: {mounts: [{path: /, usedBytes: 96, freeBytes: 4}]}, trends: {series: [*fast]}}
        then: {findings: [{kind: DISK_NEARLY_FULL}]}
        says: {findings: full in 2h}
      - it: takes one large file for no trend
        given:
          disks: *rather
          trends:
            series: [{<<: *disk, floors: [{ago: 18000, value: 40}, {ago: 14400, value: 40.1}, {ago: 10800, value: 81.7}, {ago: 7200, value: 81.8}, {ago: 3600, value: 81.9}, {ago: 0, value: 82}]}]
        then: {status: HEALTHY}
      - it: forgets the trend when space has been freed
        given: {disks: {mounts: [{path: /, usedBytes: 70, freeBytes: 30}]}, trends: {series: [*fast]}}
        then: {status: HEALTHY}
      - it: does not foretell the day from ten minutes
        given:
          disks: *rather
          trends:
            series: [{<<: *disk, floors: [{ago: 600, value: 81.5}, {ago: 480, value: 81.6}, {ago: 360, value: 81.7}, {ago: 240, value: 81.8}, {ago: 120, value: 81.9}, {ago: 0, value: 82}]}]
        then: {status: HEALTHY}

  MEMORY_LEAK:
    meaning: A service's memory, or the host's, grows so steadily that it will soon run out.
    details: |
      It needs [history](../../watch.md#trends). What runs out is the host's free memory, or a container's own limit. A cache
      that is still warming up looks the same, so no fix is offered.
    subjects: [unit, container, process, host]
    severities: [WARNING]
    causes: [MEMORY_LOW]
    over: [hosts]
    precedes: [MEMORY_LOW]
    thresholds:
      memoryFullHours:
        doc: The hours until memory runs out, at its present rate.
        below: 24
        within: HEALTHY
        crossed: WARNING
        probe:
          host: {memoryTotalBytes: 100000, memoryFreeBytes: $(1000 * x)}
          processes: &api {processes: [{pid: 7, process: node, unit: api.service, memoryBytes: 20000}]}
          trends:
            series:
              - &leak
                metric: serviceMemoryBytes
                subject: api.service
                floors: [{ago: 18000, value: 15000}, {ago: 14400, value: 16000}, {ago: 10800, value: 17000}, {ago: 7200, value: 18000}, {ago: 3600, value: 19000}, {ago: 0, value: 20000}]
    examples:
      - it: blames the service and not the host, and is the cause of low memory
        given:
          host: &low {memoryTotalBytes: 100000, memoryFreeBytes: 5000}
          processes: *api
          trends:
            series:
              - *leak
              - &all
                metric: memoryUsedPercent
                floors: [{ago: 18000, value: 90}, {ago: 14400, value: 91}, {ago: 10800, value: 92}, {ago: 7200, value: 93}, {ago: 3600, value: 94}, {ago: 0, value: 95}]
        then: {findings: [{kind: MEMORY_LEAK, subject: {name: api.service}, next: {tool: host_history}, effects: [{kind: MEMORY_LOW}]}]}
        says: {summary: 5h}
      - it: blames the host when no service explains it
        given: {host: *low, trends: {series: [*all]}}
        then: {findings: [{kind: MEMORY_LEAK, subject: {type: host}}]}
      - it: holds a container to its own limit
        given:
          processes: {processes: [{pid: 7, process: node, container: api, memoryBytes: 20000}]}
          containers: {containers: [{name: api, state: running, upSeconds: 90000, memoryLimitBytes: 23000}]}
          trends: {series: [{<<: *leak, subject: api}]}
        then: {findings: [{kind: MEMORY_LEAK, subject: {type: container}}]}
        says: {summary: 3h}
      - it: lets a cache be that has levelled off
        given:
          host: {memoryTotalBytes: 100000, memoryFreeBytes: 20000}
          processes: *api
          trends:
            series: [{<<: *leak, floors: [{ago: 18000, value: 2000}, {ago: 14400, value: 12000}, {ago: 10800, value: 18000}, {ago: 7200, value: 19900}, {ago: 3600, value: 20000}, {ago: 0, value: 20000}]}]
        then: {status: HEALTHY}

  CACHE_ELEVATED:
    meaning: The directory of the fix clear_cache has grown large.
    details: |
      It is measured only while `guardian serve` is polling.
    subjects: [file]
    severities: [WARNING]
    remedies: [cache]
    thresholds:
      cacheMebibytes: {within: HEALTHY, crossed: WARNING}
    examples:
      - it: names the fix
        given: {environment: {cacheBytes: 900000000}}
        then: {findings: [{kind: CACHE_ELEVATED, fix: {tool: execute_environment_fix, arguments: {action: clear_cache}}}]}
      - it: says when it could not measure it
        given: {environment: {cacheGap: DENIED}}
        then: {status: HEALTHY, notChecked: [{what: size of the cache}]}

  CPU_RISING:
    meaning: CPU use has risen sharply over the last four polls.
    details: |
      It needs [history](../../watch.md#trends). It is an early warning that mostly passes before it can become an incident.
    subjects: [host]
    severities: [WARNING]
    thresholds:
      cpuRisePoints:
        doc: The rise from the first of four samples to the last, in percentage points, to one decimal.
        above: 24.9
        max: 100
        step: 0.1
        within: HEALTHY
        crossed: WARNING
        probe: {trends: {cpuPercent: [10, 15, 20, $(10 + x)]}}
    examples:
      - it: gives both ends
        given: {trends: {cpuPercent: [5, 20, 40, 70]}}
        then: {findings: [{kind: CPU_RISING}]}
        says: {summary: from 5% to 70%}
      - it: needs four samples
        given: {trends: {cpuPercent: [5, 70]}}
        then: {status: HEALTHY}
      - it: leaves it to the finding that names a hog
        given:
          trends: {cpuPercent: [5, 20, 40, 70]}
          processes: {processes: [{pid: 7, process: a, cpuPercent: 280, ageSeconds: 10, cpuSeconds: 28}]}
        then: {findings: [{kind: CPU_HOG}]}

  EVIDENCE_MISSING:
    meaning: Something that the config names, or the host's own figures, cannot be read.
    details: |
      Only the polls of `guardian serve` report it, so that a verdict of UNKNOWN becomes an incident and an alert. It changes no verdict.
      `host_triage` has the same under `notChecked`. For a host that SSH cannot reach it is critical, and its subject is `ssh`.
    subjects: [source]
    severities: [WARNING]
    examples:
      - it: is reported beside the verdict UNKNOWN
        given: {trends: {own: true}, certificates: {certificates: [{source: /etc/tls/a.pem, origin: config, gap: MISSING}]}}
        then: {status: UNKNOWN, findings: [{kind: EVIDENCE_MISSING, subject: {name: certificate /etc/tls/a.pem}}]}
      - it: is not reported for a source that has a finding of its own, or that was only discovered
        given: {trends: {own: true, gap: TIMED_OUT}, services: {gap: TIMED_OUT}, containers: {gap: DENIED}}
        then: {findings: [{kind: SOURCE_HUNG}], notChecked: [{what: units}, {what: containers}, {what: history}]}
