# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: docker_containers
title: Containers
description: Containers with their state, health and restarts.
effect: read
deadline: status
evidence: [containers]
input: {}
statuses:
  DEGRADED: A container is unhealthy, restarting, or stopped against its will.
  HEALTHY: None is.
thresholds:
  restartLoopSeconds: {within: HEALTHY, crossed: DEGRADED}
output:
  containers:
    type: list of object
    doc: Those in trouble first, then those that run. At most 100.
    fields:
      name: {type: string, doc: Its name.}
      image: {type: string, doc: Its image.}
      state: {type: string, doc: The runtime's word.}
      condition: {type: string, doc: "How it counts: running, unhealthy, restarting, stopped, or not running on purpose."}
      exitCode: {type: integer, optional: true, doc: Of one that is not running.}
      oomKilled: {type: boolean, optional: true, doc: Its last run was killed for memory.}
      restarts: {type: Count, doc: By its restart policy.}
      since: {type: Time or null, doc: When it started or ended.}
      ports: {type: list of integer, doc: The host's ports that lead to it.}
  omitted: {type: Count, doc: Containers left off.}
examples:
  - it: is healthy with no containers
    then: {status: HEALTHY, containers: []}
  - it: lists a container in trouble first, and one that has finished last
    given:
      containers:
        containers:
          - {name: a, state: exited, exitCode: 0}
          - {name: b, state: running, health: healthy, published: [8080]}
          - {name: c, state: exited, exitCode: 137, oomKilled: true}
    then: {status: DEGRADED, containers: [{name: c, condition: stopped, oomKilled: true}, {name: b, ports: [8080]}, {name: a, condition: not running, exitCode: 0}]}
