# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.docker.health
title: Container health
description: Are the containers healthy? Gives counts by state.
details: |
  It reads the [Docker-health file](../files/docker-health.md) if one is set, and otherwise
  [asks the runtime](../../evidence.md#containers).
effect: read
deadline: status
sealed: true
evidence: [docker]
input: {}

statuses:
  UNAVAILABLE: The Docker-health file gave no valid evidence or, without one, no runtime could be asked.
  UNKNOWN: A value is null, a container's state is unknown, the counts do not add up, or the file is past the configured maximum age.
  DEGRADED: The runtime is down, or a container is unhealthy, restarting or stopped.
  HEALTHY: The runtime is up and every container is running.

thresholds:
  restartLoopSeconds:
    doc: The seconds that a container or service has been up, after two or more automatic restarts.
    below: 60
    step: 1
    within: HEALTHY
    crossed: DEGRADED
    probe:
      docker: {live: docker, containers: [&looping {state: running, restarts: 2, upSeconds: $(x)}]}
      release: {gap: NOT_CONFIGURED, state: null}
      checks: {results: [{name: web, kind: container, container: *looping}]}
      unit: {restarts: 2, upSeconds: $(x)}
      containers: {containers: [*looping]}
      services: {units: [{name: web.service, loadState: loaded, activeState: active, restarts: 2, upSeconds: $(x)}]}
      input: {unit: web}

output:
  containers: {type: ContainerCounts}
  findings: {type: list of string, doc: "Each thing that is wrong or unclear, in words."}
  provenance: {type: Provenance, inline: true}

limitations:
  - Counts only. No container is named and no cause is inferred.

examples:
  - it: is healthy when every container runs
    then:
      status: HEALTHY
      containers: {total: 3, running: 3, unhealthy: 0, restarting: 0, stopped: 0, unknown: 0}
      findings: []
      source: docker-monitor
      observedAt: 2026-03-01T08:59:30Z
      evidenceAgeSeconds: 30
  - it: is healthy with no containers
    given: {docker: {state: {containers: {total: 0, running: 0}}}}
    then: {status: HEALTHY}
  - it: is degraded when the runtime is down
    given: {docker: {state: {runtimeAvailable: false}}}
    then: {status: DEGRADED, findings: [The container runtime is not available.]}
  - it: is degraded by one unhealthy container
    given: {docker: {state: {containers: {running: 2, unhealthy: 1}}}}
    then: {status: DEGRADED, findings: [1 container is unhealthy.]}
  - it: gives a finding for each bad state
    given: {docker: {state: {containers: {running: 0, restarting: 2, stopped: 1}}}}
    then: {status: DEGRADED, findings: [2 containers are restarting., 1 container is stopped.]}
  - it: is unknown when the runtime's state is not given
    given: {docker: {state: {runtimeAvailable: null}}}
    then: {status: UNKNOWN}
  - it: is unknown when a count is missing, even with the runtime down
    given: {docker: {state: {runtimeAvailable: false, containers: {stopped: null}}}}
    then: {status: UNKNOWN, containers: {stopped: null}}
    says: {findings: runtime is not available}
  - it: is unknown when a container's state is
    given: {docker: {state: {containers: {unknown: 1}}}}
    then: {status: UNKNOWN}
  - it: is unknown when an unhealthy container is also counted as running
    given: {docker: {state: {containers: {unhealthy: 1}}}}
    then: {status: UNKNOWN}
    says: {findings: do not add up}
  - it: is unknown when containers are missing from the counts
    given: {docker: {state: {containers: {total: 4}}}}
    then: {status: UNKNOWN}
  - it: is unknown past a configured maximum age
    given: {docker: {maxEvidenceAgeSeconds: 29}}
    then: {status: UNKNOWN, containers: {total: 3}}
  - it: is unavailable with no file
    given: {docker: {gap: NOT_CONFIGURED, evidenceAgeSeconds: null, state: null}}
    then:
      status: UNAVAILABLE
      containers: {total: null, running: null, unhealthy: null, restarting: null, stopped: null, unknown: null}
      findings: []
      source: null
    says: {summary: evidence.dockerHealth.file in the config (or MEMORYOS_VPS_GUARDIAN_DOCKER_HEALTH_FILE)}
  - it: counts live containers that are meant to run, and no finished job or deliberate stop
    given:
      docker:
        live: docker
        containers:
          - {state: running, upSeconds: 1}
          - {state: running, health: starting, restarts: 1, upSeconds: 1}
          - {state: exited, exitCode: 0, restartPolicy: on-failure}
          - {state: exited, exitCode: 137, restartPolicy: "no", health: unhealthy}
          - {state: exited, exitCode: 143, restartPolicy: "no"}
          - {state: exited, exitCode: 1, restartPolicy: unless-stopped}
          - {state: created}
          - {state: removing}
    then: {status: HEALTHY, containers: {total: 2, running: 2, unhealthy: 0, restarting: 0, stopped: 0, unknown: 0}}
  - it: counts a live container as stopped when it crashed, was killed for memory, cannot start or should always run
    given:
      docker:
        live: docker
        containers:
          - {state: exited, exitCode: 1, restartPolicy: "no", health: healthy}
          - {state: exited, exitCode: 137, oomKilled: true}
          - {state: created, failedToStart: true}
          - {state: exited, exitCode: 0, restartPolicy: always}
          - {state: paused}
          - {state: running, health: unhealthy, upSeconds: 9000}
          - {state: restarting}
    then: {status: DEGRADED, containers: {total: 7, running: 0, unhealthy: 1, restarting: 1, stopped: 5}}
  - it: is unknown for a live state that it does not know
    given: {docker: {live: docker, containers: [{state: hibernating}]}}
    then: {status: UNKNOWN, containers: {unknown: 1}}
  - it: names the group that may use the socket
    given: {docker: {live: docker, gap: DENIED, state: null}}
    then: {status: UNAVAILABLE}
    says: {summary: docker group}
  - it: names a runtime that is there and hangs
    given: {docker: {live: docker, discovered: true, gap: TIMED_OUT, state: null}}
    then: {status: UNAVAILABLE, source: docker-engine}
  - it: names no source on a host that has no runtime
    given: {docker: {live: docker, discovered: true, gap: MISSING, state: null}}
    then: {status: UNAVAILABLE, source: null}
    says: {summary: set evidence.dockerHealth.file in the config}
