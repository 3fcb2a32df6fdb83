# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.docker.health
title: Container health
description: Are the containers healthy? Gives counts by state.
details: |
  It reads the [Docker-health file](../files/docker-health.md).
effect: read
deadline: status
sealed: true
evidence: [docker]
input: {}

statuses:
  UNAVAILABLE: No Docker-health file is configured, or it gave no valid evidence.
  UNKNOWN: A value is null, a container's state is unknown, the counts do not add up, or the file is past the configured maximum age.
  DEGRADED: The runtime is down, or a container is unhealthy, restarting or stopped.
  HEALTHY: The runtime is up and every container is running.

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
    says: {summary: MEMORYOS_VPS_GUARDIAN_DOCKER_HEALTH_FILE}
