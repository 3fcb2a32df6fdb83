# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  ContainerName: {type: string, doc: Name or id., pattern: '^[a-zA-Z0-9][a-zA-Z0-9_.-]*$', means: a container's name or id}
  ContainerCounts:
    type: object
    doc: Containers by state. Each is counted once, so the other five add up to total.
    fields:
      total: {type: Count or null, doc: All that are meant to run.}
      running: {type: Count or null, doc: Running and not unhealthy.}
      unhealthy: {type: Count or null, doc: Failing their health check.}
      restarting: {type: Count or null, doc: Being restarted.}
      stopped: {type: Count or null, doc: Not running.}
      unknown: {type: Count or null, doc: In a state that could not be told.}
  DockerState:
    type: object
    doc: What a monitor saw of the container runtime.
    fields:
      observedAt: {type: Time, doc: When this was true.}
      source: {type: Label, max: 100, doc: What wrote the file.}
      runtimeAvailable: {type: boolean or null, doc: Whether the runtime answered.}
      containers: {type: ContainerCounts}
  Container:
    type: object
    doc: What the runtime says of one container.
    fields:
      name: {type: string, default: "", doc: Its name.}
      id: {type: string, default: "", doc: Its full id.}
      image: {type: string, default: "", doc: As it was asked for.}
      state: {type: string, doc: "created, running, paused, restarting, removing, exited or dead."}
      health: {type: string, doc: Its last health status. Empty without a health check.}
      restartPolicy: {type: string, doc: "no, always, unless-stopped or on-failure."}
      exitCode: {type: integer, doc: Of its last run.}
      oomKilled: {type: boolean, doc: Its last run was killed for memory.}
      failedToStart: {type: boolean, doc: The runtime recorded an error in starting it.}
      restarts: {type: Count, doc: By its restart policy.}
      upSeconds: {type: number, doc: Since it last started.}
      createdAt: {type: Time or null}
      startedAt: {type: Time or null}
      finishedAt: {type: Time or null}
      error: {type: string, default: "", doc: Why it failed to start.}
      healthOutput: {type: string, default: "", doc: What its latest health check printed.}
      memoryLimitBytes: {type: integer, default: 0, doc: 0 for none.}
      published: {type: list of integer, default: [], doc: The host's ports that lead to it.}
      workload: {type: Workload, inline: true}
  DockerReading:
    type: object
    doc: The state of the containers, or why there is none.
    fields:
      reading: {type: Reading, inline: true}
      state: {type: DockerState or null, doc: From a live source it has no counts.}
      containers: {type: list of Container, doc: From a live source.}
      discovered: {type: boolean, doc: The operator did not name the source.}

files:
  docker-health:
    type: DockerState
    title: Docker-health file
    variable: MEMORYOS_VPS_GUARDIAN_DOCKER_HEALTH_FILE
    details: |
      Set its path in the environment, or as `evidence.dockerHealth.file` in the config. A null means "not
      observed". [Evidence](../../evidence.md) has the rules for all three files.
    example: &running
      observedAt: 2026-03-01T08:59:30Z
      source: docker-monitor
      runtimeAvailable: true
      containers: {total: 3, running: 3, unhealthy: 0, restarting: 0, stopped: 0, unknown: 0}

evidence:
  docker:
    type: DockerReading
    typical: {evidenceAgeSeconds: 30, containers: [], discovered: false, state: *running}
