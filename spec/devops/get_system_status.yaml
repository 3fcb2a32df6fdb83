# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: get_system_status
title: System status
description: CPU, memory, cache size, configured services, and the fixes on offer.
details: |
  The services are the config's `checks`, the units and containers of its `fixes`, and the containers as a whole.
effect: read
deadline: query
evidence: [host, checks, docker, environment]
input: {}
statuses:
  DEGRADED: A service is degraded, the cache is elevated, or memory or load is over its threshold.
  UNKNOWN: The host or a service could not be read.
  HEALTHY: None of those.
thresholds:
  cacheMebibytes:
    doc: The size of the directory of the fix clear_cache, in MiB.
    above: 100
    step: 1
    within: HEALTHY
    crossed: DEGRADED
    probe: {environment: {cacheBytes: $(1048576 * x)}}
  memoryUsedPercent: {within: HEALTHY, crossed: DEGRADED}
  loadPerCpu: {within: HEALTHY, crossed: DEGRADED}
output:
  cpuPercent: {type: number or null, doc: "Of all CPUs, over a fifth of a second."}
  memoryUsedPercent: {type: number or null, doc: The page cache counts as free.}
  cacheBytes: {type: integer or null, doc: "Null if clear_cache is not configured, or its directory cannot be read."}
  cacheElevated: {type: boolean, doc: It is over its threshold.}
  services:
    type: list of object
    doc: The services.
    fields:
      name: {type: string, doc: Its name.}
      status: {type: status, statuses: [HEALTHY, DEGRADED, UNKNOWN], doc: Its verdict.}
      detail: {type: string, doc: Why.}
      fix: {type: string, optional: true, doc: The fix that restarts it.}
  fixes: {type: list of string, doc: What execute_environment_fix may run.}
limitations:
  - Only configured services and containers. host_triage looks at everything.
examples:
  - it: is healthy when all is calm
    then: {status: HEALTHY, cpuPercent: 12.3, memoryUsedPercent: 40, cacheBytes: null, services: [{name: docker_containers, status: HEALTHY}]}
  - it: names the fix for a service that is down
    given:
      docker: &none {gap: MISSING, live: docker, discovered: true, state: null}
      environment: {fixes: [restart_redis], targets: [{name: restart_redis, kind: unit, unit: {name: redis.service, loadState: loaded, activeState: inactive}}]}
    then: {status: DEGRADED, services: [{name: redis.service, status: DEGRADED, fix: restart_redis}], fixes: [restart_redis]}
  - it: is unknown when a service cannot be read
    given: {docker: *none, checks: {results: [{name: api, kind: unit, gap: TIMED_OUT}]}}
    then: {status: UNKNOWN, services: [{name: api, status: UNKNOWN}]}
  - it: is unknown when the host cannot be read
    given: {host: {memoryFreeBytes: null}}
    then: {status: UNKNOWN, memoryUsedPercent: null}
