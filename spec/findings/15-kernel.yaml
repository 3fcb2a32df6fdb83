# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  DISK_ERRORS:
    meaning: A disk or its file system has reported errors.
    details: |
      It goes by the kernel's log of the last 15 minutes, and by the errors that ext4 has recorded since it was mounted. Errors of a
      device that holds no mount, such as an empty CD drive, do not count.

      It is critical while the latest error is recent.
    subjects: [mount]
    severities: [CRITICAL, WARNING]
    causes: &anything [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [writes, uses]
    precedes: [MOUNT_READ_ONLY, MOUNT_HUNG]
    examples:
      - it: names the mount on the disk that the kernel complains of
        given:
          disks: {mounts: [&data {path: /data, device: sdb1, usedBytes: 1, freeBytes: 9}]}
          kernel: {diskErrors: [&failed {time: 2026-03-01T08:59:50.000Z, device: sdb, message: "I/O error, dev sdb, sector 8"}]}
        then: {status: CRITICAL, findings: [{kind: DISK_ERRORS, subject: {name: /data}}]}
        says: {findings: sector 8}
      - it: comes before the read-only mount that it led to
        given: {disks: {mounts: [{<<: *data, readOnly: true, turnedReadOnly: true, errors: 2}]}}
        then: {findings: [{kind: DISK_ERRORS, effects: [{kind: MOUNT_READ_ONLY}]}]}
      - it: warns of an error that the file system has outlived
        given: {disks: {mounts: [{<<: *data, errors: 1}]}}
        then: {status: WARNING, findings: [{kind: DISK_ERRORS}]}
      - it: lets a device be that holds no mount
        given: {disks: {mounts: [*data]}, kernel: {diskErrors: [{<<: *failed, device: sr0}, {<<: *failed, device: sd}]}}
        then: {status: HEALTHY}

  KERNEL_LIMIT:
    meaning: A table of the kernel's is full, or nearly.
    details: |
      The tables are those of tracked connections, process ids, threads, open files, and the ports for connections to one address.
      The limits of inotify count once a workload logs that it has met one.

      It is critical once the table is full or the kernel refuses new entries. A limit of inotify is a warning.
    subjects: [kernel]
    severities: [CRITICAL, WARNING]
    causes: *anything
    over: [uses]
    examples:
      - it: names a full table of connections
        given: {kernel: {tables: [{name: conntrack, used: 4096, limit: 4096}]}}
        then: {status: CRITICAL, findings: [{kind: KERNEL_LIMIT, subject: {type: kernel, name: net.netfilter.nf_conntrack_max}}]}
      - it: names one that has just dropped packets, though it has room again
        given: {kernel: {tables: [{name: conntrack, used: 3000, limit: 4096, refusedAt: 2026-03-01T08:59:50.000Z}]}}
        then: {findings: [{kind: KERNEL_LIMIT}]}
      - it: lets one be whose limit has been raised since
        given: {kernel: {tables: [{name: conntrack, used: 4200, limit: 65536, refusedAt: 2026-03-01T08:59:50.000Z}]}}
        then: {status: HEALTHY}
      - it: comes before the service that could not watch a file
        given:
          kernel: {inotifyWatches: 8192, inotifyInstances: 128}
          services:
            units:
              - {name: a.service, loadState: loaded, activeState: failed, hasRun: true, exitCode: 1, log: [{time: 2026-03-01T08:59:00.000Z, message: "Error: ENOSPC: System limit for number of file watchers reached"}]}
        then: {findings: [{kind: KERNEL_LIMIT, subject: {name: fs.inotify.max_user_watches}, effects: [{subject: {name: a.service}}]}]}

  FORWARDING_OFF:
    meaning: The kernel forwards no packets, so containers on a bridge are cut off from other machines.
    details: |
      It is critical if a container publishes a port on more than the loopback.
    subjects: [kernel]
    severities: [CRITICAL, WARNING]
    causes: *anything
    over: [uses]
    examples:
      - it: is critical under a published port
        given:
          kernel: {forwards: false}
          stack: &bridge {bridges: [172.17.0.0/16], unreadNetworks: [web]}
          containers: {containers: [{name: web, state: running, networks: [{name: bridge, address: 172.17.0.2}], bindings: [{port: 8080, inside: 8080}]}]}
        then: {status: CRITICAL, findings: [{kind: FORWARDING_OFF, subject: {name: net.ipv4.ip_forward}}]}
      - it: lets a host be that has no container on a bridge
        given: {kernel: {forwards: false}, stack: *bridge}
        then: {status: HEALTHY}

  ACCESS_DENIED:
    meaning: AppArmor or SELinux keeps a workload from something that it needs.
    details: |
      Confined programs are refused harmless things all day, so a denial counts only if the workload's own error is about a permission.
    subjects: [unit, container, program, process]
    severities: [WARNING]
    precedes: [PERMISSION_DENIED, UNIT_FAILED, CRASH_LOOP, START_LIMIT, CONTAINER_CRASHED, CONTAINER_RESTART_LOOP, PROGRAM_FAILED, NOT_LISTENING, SERVICE_ERRORS]
    examples:
      - it: comes before the failure
        given:
          kernel: {denials: [&denied {time: 2026-03-01T08:59:00.000Z, pid: 7, module: selinux, profile: httpd_t, operation: read, object: shop.conf}]}
          services:
            units:
              - {name: a.service, loadState: loaded, activeState: failed, hasRun: true, exitCode: 1, lastPid: 7, log: [{time: 2026-03-01T08:59:00.000Z, message: "open shop.conf: permission denied"}]}
        then: {findings: [{kind: ACCESS_DENIED, subject: {name: a.service}, effects: [{kind: UNIT_FAILED}]}]}
        says: {summary: SELinux}
      - it: lets a denial be that did no harm
        given: {kernel: {denials: [*denied]}, services: {units: [{name: a.service, loadState: loaded, activeState: active, lastPid: 7}]}}
        then: {status: HEALTHY}

  THROTTLED:
    meaning: A workload is held back by its own MemoryHigh or CPU quota.
    details: |
      It needs cgroup v2. A quota is meant to slow a job down, so it counts only for a workload that takes connections.
    subjects: [unit, container]
    severities: [WARNING]
    causes: *anything
    over: [serves, listens, connects, checks]
    precedes: [NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, CONTAINER_UNHEALTHY, START_TIMEOUT]
    thresholds:
      stalledPercent:
        doc: The time in which tasks waited, in percent of the last 10 seconds.
        above: 30
        max: 100
        within: HEALTHY
        crossed: WARNING
        probe: {processes: {throttles: [{pid: 7, process: a, unit: a.service, memoryHighBytes: 1000, memoryBytes: 1000, pressure: {memory: $(x)}}]}}
    examples:
      - it: goes by the memory alone on a kernel that counts no pressure
        given: {processes: {throttles: [{pid: 7, process: a, unit: a.service, memoryHighBytes: 1000, memoryBytes: 1200, pressure: {}}]}}
        then: {findings: [{kind: THROTTLED, subject: {name: a.service}}]}
        says: {summary: MemoryHigh}
      - it: names a server that waits for its quota
        given:
          processes: {throttles: [&quota {pid: 7, process: a, unit: a.service, cpus: 0.1, throttledPercent: 90, pressure: {cpu: 80}}]}
          ports: {listeners: [{protocol: tcp, port: 9000, wire: other, owner: {pid: 7, unit: a.service}}]}
        then: {findings: [{kind: THROTTLED}]}
      - it: lets a job be that its quota slows down
        given: {processes: {throttles: [*quota]}}
        then: {status: HEALTHY}

  SWAP_THRASHING:
    meaning: The machine spends its time reading memory back from swap.
    subjects: [host]
    severities: [WARNING]
    causes: [NOT_ANSWERING, SERVICE_ERRORS, SITE_DOWN, SOURCE_HUNG, DOCKER_HUNG]
    over: [uses]
    precedes: [MEMORY_LOW, HIGH_LOAD]
    examples:
      - it: comes before the load
        given: {kernel: {activity: {swapInPerSecond: 4000}}, host: {loadAverage1m: 12}, processes: {pressure: {cpu: 1, memory: 70, io: 70}}}
        then: {findings: [{kind: SWAP_THRASHING, effects: [{kind: HIGH_LOAD}]}]}
      - it: comes before the sources that it keeps from answering
        given: {kernel: {activity: {swapInPerSecond: 4000}}, processes: {pressure: {memory: 70}}, services: {gap: TIMED_OUT}}
        then: {status: CRITICAL, findings: [{kind: SWAP_THRASHING, effects: [{kind: SOURCE_HUNG}]}]}
      - it: lets swapping be that holds nothing up
        given: {kernel: {activity: {swapInPerSecond: 4000}}, processes: {pressure: {memory: 2}}}
        then: {status: HEALTHY}

  CPU_STOLEN:
    meaning: The hypervisor gives this machine's CPU time to others.
    details: |
      One short sample proves little, so it counts only as the cause of a high load or of something that does not answer.
    subjects: [host]
    severities: [WARNING]
    causes: [NOT_ANSWERING, SOURCE_HUNG, DOCKER_HUNG]
    over: [uses]
    precedes: [HIGH_LOAD]
    examples:
      - it: comes before the load
        given: {kernel: {activity: {stealPercent: 60}}, host: {loadAverage1m: 12}}
        then: {findings: [{kind: CPU_STOLEN, effects: [{kind: HIGH_LOAD}]}]}
      - it: lets a moment of it be
        given: {kernel: {activity: {stealPercent: 60}}}
        then: {status: HEALTHY}
