# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.vps.capacity
title: VPS capacity
description: Is this server close to its limits? Gives the pressure on CPU and on memory.
effect: read
deadline: status
sealed: true
evidence: [host]
input: {}

statuses:
  UNKNOWN: CPUs, load or memory could not be read, or the figures are impossible.
  PRESSURED: The pressure on CPU or memory is HIGH.
  OK: Neither is under pressure.

thresholds:
  memoryUsedPercent: {within: OK, crossed: PRESSURED}
  loadPerCpu: {within: OK, crossed: PRESSURED}

output:
  capacity:
    type: object
    doc: Each resource on its own. A figure that is not known is null.
    fields:
      cpu:
        type: object
        doc: The processors.
        fields:
          cpuCount: {type: integer or null, doc: The machine's online CPUs.}
          cpuQuota: {type: number or null, doc: The CPUs that a cgroup allows. Null if there is no quota.}
          loadAverage1m: {type: number or null, doc: The machine's 1-minute load average.}
          loadPerCpu: {type: number or null, doc: "Load divided by cpuCount, to one decimal."}
          pressure: {type: Pressure}
      memory:
        type: object
        doc: The memory.
        fields:
          totalBytes: {type: integer or null, doc: All memory.}
          freeBytes: {type: integer or null, doc: "Available memory, reclaimable caches included."}
          usedPercent: {type: number or null, doc: "Memory in use, to one decimal."}
          scope: {type: MemoryScope}
          pressure: {type: Pressure}

limitations:
  - The present moment only. It forecasts nothing and recommends no upgrade.

examples:
  - it: is OK when both have room
    then:
      status: OK
      capacity:
        cpu: {cpuCount: 4, loadAverage1m: 0.4, loadPerCpu: 0.1, pressure: OK}
        memory: {totalBytes: 1000000, freeBytes: 600000, usedPercent: 40, pressure: OK}
  - it: is pressured by memory alone
    given: {host: {memoryFreeBytes: 5000}}
    then: {status: PRESSURED, capacity: {cpu: {pressure: OK}, memory: {usedPercent: 99.5, pressure: HIGH}}}
  - it: is pressured by load alone, and shows one decimal
    given: {host: {cpuCount: 3, loadAverage1m: 40}}
    then: {status: PRESSURED, capacity: {cpu: {loadPerCpu: 13.3, pressure: HIGH}, memory: {pressure: OK}}}
  - it: is unknown when one resource is, even if the other is under pressure
    given: {host: {cpuCount: null, memoryFreeBytes: 0}}
    then: {status: UNKNOWN, capacity: {cpu: {loadPerCpu: null, pressure: UNKNOWN}, memory: {pressure: HIGH}}}
  - it: is unknown when more memory is free than exists
    given: {host: {memoryFreeBytes: 2000000}}
    then: {status: UNKNOWN, capacity: {memory: {usedPercent: null, pressure: UNKNOWN}}}
  - it: does not need the uptime
    given: {host: {uptimeSeconds: null}}
    then: {status: OK}
  - it: judges memory against a cgroup limit, and shows a CPU quota
    given: {host: {cpuQuota: 1.5, cgroupMemory: {limitBytes: 1000, freeBytes: 0}}}
    then: {status: PRESSURED, capacity: {cpu: {cpuQuota: 1.5}, memory: {totalBytes: 1000, scope: CGROUP}}}
    says: {limitations: throttling}
