# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  CONTAINER_RESTART_LOOP:
    meaning: A container keeps exiting and being restarted.
    subjects: [container]
    causes: &clients [UPSTREAM_DOWN, CHECK_FAILED]
    examples:
      - it: quotes the line that states the fault
        given: {containers: {containers: [{name: web, state: restarting, restarts: 5, exitCode: 1, log: [{message: "DATABASE_URL is required"}, {message: bye}]}]}}
        then: {findings: [{kind: CONTAINER_RESTART_LOOP, log: DATABASE_URL is required, next: {tool: docker_logs, arguments: {container: web}}}]}
      - it: lets one be that has outlived its early crashes
        given: {containers: {containers: [{name: web, state: running, restarts: 2, upSeconds: 30, createdAt: 2026-03-01T08:59:28.000Z, startedAt: 2026-03-01T08:59:30.000Z}]}}
        then: {status: HEALTHY}

  CONTAINER_CRASHED:
    meaning: A container has exited with an error, or could not start.
    details: |
      An exit with 0, 130, 137 or 143 is a finished job or a `docker stop`. So is any exit under the restart policies `always`
      and `unless-stopped`, which would otherwise have started it again.
    subjects: [container]
    remedy: restart
    causes: *clients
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
      - it: hangs under the port that it could not have
        given:
          containers: {containers: [{name: web, state: created, failedToStart: true, exitCode: 128, error: "Bind for 0.0.0.0:22 failed: port is already allocated"}]}
        then: {findings: [{kind: PORT_TAKEN, effects: [{kind: CONTAINER_CRASHED}]}]}

  CONTAINER_UNHEALTHY:
    meaning: A container runs and fails its health check.
    subjects: [container]
    remedy: restart
    causes: *clients
    examples:
      - it: quotes the check
        given: {containers: {containers: [{name: web, state: running, health: unhealthy, healthOutput: HTTP 500}]}}
        then: {findings: [{kind: CONTAINER_UNHEALTHY, log: "health check: HTTP 500"}]}
