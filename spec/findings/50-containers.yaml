# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  CONTAINER_RESTART_LOOP:
    meaning: A container keeps exiting and being restarted.
    subjects: [container]
    severities: [CRITICAL]
    remedies: [edit, rollback]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, UPSTREAM_DOWN]
    over: &needs [serves, listens, connects, runs, checks]
    examples:
      - it: quotes the line that states the fault
        given: {containers: {containers: [{name: web, state: restarting, restarts: 5, exitCode: 1, log: [{message: "DATABASE_URL is required"}, {message: bye}]}]}}
        then: {findings: [{kind: CONTAINER_RESTART_LOOP, log: DATABASE_URL is required, next: {tool: host_read, arguments: {container: web}}}]}
      - it: lets a worker be that runs, and whose last run ended well
        given: {containers: {containers: [&worker {name: worker, state: running, restarts: 4, upSeconds: 2, previousExitCode: 0}]}}
        then: {status: HEALTHY}
      - it: names one that runs, and whose last run did not
        given: {containers: {containers: [{<<: *worker, previousExitCode: 139}]}}
        then: {findings: [{kind: CONTAINER_RESTART_LOOP}]}
      - it: lets one be that has outlived its early crashes
        given: {containers: {containers: [{name: web, state: running, restarts: 2, upSeconds: 30, createdAt: 2026-03-01T08:59:28.000Z, startedAt: 2026-03-01T08:59:30.000Z}]}}
        then: {status: HEALTHY}

  CONTAINER_CRASHED:
    meaning: A container has exited with an error, or could not start.
    details: |
      An exit with 0, 130, 137 or 143 is a finished job or a `docker stop`. So is any exit under the restart policies `always`
      and `unless-stopped`, which would otherwise have started it again.
    subjects: [container]
    severities: [CRITICAL]
    remedies: [start, rollback]
    causes: *clients
    over: *needs
    thresholds:
      crashedContainerHours:
        doc: The hours since a container without a restart policy crashed. After that it is taken to be left over.
        above: 24
        within: CRITICAL
        crossed: HEALTHY
        probe: {containers: {containers: [{name: old, state: exited, exitCode: 1, finishedAt: $days(-x / 24)}]}}
    examples:
      - it: names one that exited with an error
        given: {containers: {containers: [{name: web, state: exited, exitCode: 3}]}}
        then: {findings: [{kind: CONTAINER_CRASHED}]}
      - it: lets those be that finished or were stopped
        given: {containers: {containers: [{state: exited}, {state: exited, exitCode: 137, health: unhealthy}, {state: exited, exitCode: 1, restartPolicy: always}]}}
        then: {status: HEALTHY}
      - it: hangs under the full disk that could not take its log
        given:
          containers: {containers: [{name: web, state: exited, exitCode: 1, paths: [/data/docker/containers/ab12]}]}
          disks: {mounts: [{path: /data, usedBytes: 1000000, freeBytes: 0}]}
        then: {findings: [{kind: DISK_FULL, effects: [{kind: CONTAINER_CRASHED}]}]}
      - it: hangs under the port that it could not have
        given:
          containers: {containers: [{name: web, state: created, failedToStart: true, exitCode: 128, error: "Bind for 0.0.0.0:22 failed: port is already allocated"}]}
        then: {findings: [{kind: PORT_TAKEN, effects: [{kind: CONTAINER_CRASHED}]}]}

  CONTAINER_UNHEALTHY:
    meaning: A container runs and fails its health check.
    subjects: [container]
    severities: [CRITICAL]
    remedies: [rollback, restart]
    causes: *clients
    over: *needs
    precedes: [SERVICE_ERRORS]
    examples:
      - it: quotes the check
        given: {containers: {containers: [{name: web, state: running, health: unhealthy, healthOutput: HTTP 500}]}}
        then: {findings: [{kind: CONTAINER_UNHEALTHY, log: "health check: HTTP 500"}]}

  CONTAINER_STOPPED:
    meaning: A container is stopped, though its Compose project or a site needs it.
    details: |
      It is a warning if the rest of its project runs, and another member depends on it or its restart policy means it to run. Any
      other is named only as the cause of something that fails. A finished job and a replaced container are no findings.
    subjects: [container]
    severities: [WARNING]
    remedies: [start]
    causes: *clients
    over: *needs
    examples:
      - it: warns of a member that a running one depends on
        given:
          containers:
            containers:
              - &app {name: shop-app-1, project: shop, service: app, state: running, dependsOn: [db]}
              - &db {name: shop-db-1, project: shop, service: db, state: exited}
        then: {status: WARNING, findings: [{kind: CONTAINER_STOPPED, subject: {name: shop-db-1}, next: {command: docker start shop-db-1}, fix: {tool: docker_start}}]}
      - it: lets a job be that has finished
        given: {containers: {containers: [{<<: *app, dependsOn: []}, *db]}}
        then: {status: HEALTHY}
      - it: lets a project be that was stopped as a whole
        given: {containers: {containers: [{<<: *app, state: exited}, {<<: *db, restartPolicy: unless-stopped}]}}
        then: {status: HEALTHY}
