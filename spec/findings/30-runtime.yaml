# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  DOCKER_DOWN:
    meaning: The container runtime is not running.
    details: |
      Guardian does not connect to a `docker.socket` whose daemon is stopped, since that would start it. A Docker that is not
      enabled, or that is installed and has no socket, is only listed as not checked.
    subjects: [unit, source]
    severities: [CRITICAL]
    remedies: [start, restart]
    causes: [units, UPSTREAM_DOWN, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [listens, connects, requires, checks]
    examples:
      - it: names an enabled Docker that was stopped, though its socket still listens
        given:
          containers: {gap: REFUSED}
          services: {units: [{name: docker.service, loadState: loaded, activeState: inactive, wanted: true, hasRun: true, triggeredBy: [docker.socket]}]}
        then: {findings: [{kind: DOCKER_DOWN, subject: {name: docker.service}, next: {command: sudo systemctl start docker.service}}]}
      - it: names a runtime that the config names and that refuses connections
        given: {containers: {gap: REFUSED, named: true}}
        then: {findings: [{kind: DOCKER_DOWN, subject: {type: source}}]}
      - it: lets a Docker be that is not enabled
        given: {containers: {gap: REFUSED}}
        then: {status: HEALTHY, notChecked: [{what: containers}]}

  DOCKER_HUNG:
    meaning: The container runtime takes connections and does not answer.
    subjects: [unit, source]
    severities: [CRITICAL]
    remedies: [restart]
    examples:
      - it: names the daemon, and lists the containers as not checked
        given: {containers: {gap: TIMED_OUT}, services: {units: [{name: docker.service, loadState: loaded, activeState: active}]}}
        then: {findings: [{kind: DOCKER_HUNG, subject: {name: docker.service}}], notChecked: [{what: containers}]}
      - it: does not blame Docker for a Podman that hangs beside it
        given: {containers: {unread: [{runtime: podman, gap: TIMED_OUT}]}}
        then: {status: UNKNOWN, notChecked: [{what: containers of podman}]}
      - it: lists the containers that no runtime has shown
        given: {processes: {processes: [{pid: 7, process: a, container: ab12ab12ab12, ageSeconds: 60}]}}
        then: {status: HEALTHY, notChecked: [{what: containers ab12ab12ab12}]}

  SOURCE_HUNG:
    meaning: systemd, its bus or the journal does not answer.
    details: |
      It is critical for systemd, and a warning for the journal.
    subjects: [source]
    severities: [CRITICAL, WARNING]
    examples:
      - it: costs only the units when it is the bus
        given: {services: {gap: TIMED_OUT}, disks: {mounts: [{path: /, usedBytes: 95, freeBytes: 5}]}}
        then: {findings: [{kind: SOURCE_HUNG, subject: {name: systemd}}, {kind: DISK_NEARLY_FULL}], notChecked: [{what: units}]}
      - it: is no finding on a host without systemd
        given: {services: {gap: MISSING, journalGap: MISSING}}
        then: {status: HEALTHY, notChecked: [{what: units}, {what: logs}]}
