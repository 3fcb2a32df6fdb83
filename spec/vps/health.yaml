# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.vps.health
title: VPS health
description: Is this server healthy right now? Judges memory use and CPU load.
details: |
  [Evidence](../../evidence.md#the-host) says how the figures are read, and what a cgroup limit changes.
effect: read
deadline: status
sealed: true
evidence: [host]
input: {}

statuses:
  UNKNOWN: Uptime, CPUs, load or memory could not be read, or the figures are impossible.
  DEGRADED: A threshold is exceeded.
  HEALTHY: No threshold is exceeded.

thresholds:
  memoryUsedPercent:
    doc: Memory in use, in percent of the total.
    above: 90
    max: 100
    within: HEALTHY
    crossed: DEGRADED
    probe:
      host: &filled {memoryTotalBytes: 1000000, memoryFreeBytes: $(1000000 - 10000 * x)}
      history: {previous: *filled}
  loadPerCpu:
    doc: The 1-minute load average for each CPU.
    above: 2
    within: HEALTHY
    crossed: DEGRADED
    probe:
      host: &loaded {cpuCount: 3, loadAverage1m: $(3 * x)}
      history: {previous: *loaded}

output:
  evidence:
    type: object
    doc: The figures behind the verdict. One that is not known is null.
    fields:
      uptimeSeconds: {type: number or null, doc: Time since the boot.}
      cpuCount: {type: integer or null, doc: The machine's online CPUs.}
      cpuQuota: {type: number or null, doc: The CPUs that a cgroup allows. Null if there is no quota.}
      loadAverage1m: {type: number or null, doc: The machine's 1-minute load average.}
      memoryTotalBytes: {type: integer or null, doc: All memory.}
      memoryFreeBytes: {type: integer or null, doc: "Available memory, reclaimable caches included."}
      memoryUsedPercent: {type: number or null, doc: "Memory in use, to one decimal."}
      memoryScope: {type: MemoryScope}

limitations:
  - One sample of memory and load. It shows no trend, and says nothing of disks, services or applications.
caveats:
  cpuQuota: A cgroup limits the CPU. Load is the whole machine's, so throttling under the quota is not seen.
  memoryEstimated: The kernel did not say how much memory it can reclaim, so free memory is an estimate.

examples:
  - it: is healthy when memory and load are low
    then:
      status: HEALTHY
      evidence:
        uptimeSeconds: 86400
        cpuCount: 4
        cpuQuota: null
        loadAverage1m: 0.4
        memoryTotalBytes: 1000000
        memoryFreeBytes: 600000
        memoryUsedPercent: 40
        memoryScope: MACHINE
  - it: is degraded when memory is nearly gone, and shows one decimal
    given: {host: {memoryFreeBytes: 12345}}
    then: {status: DEGRADED, evidence: {memoryUsedPercent: 98.8}}
    says: {summary: memory is 98.8% used}
  - it: names load as well when both are high
    given: {host: {memoryFreeBytes: 0, loadAverage1m: 50}}
    then: {status: DEGRADED}
    says: {summary: load is 12.5 per CPU}
  - it: is unknown when memory cannot be read, even under heavy load
    given: {host: {memoryFreeBytes: null, loadAverage1m: 50}}
    then: {status: UNKNOWN, evidence: {memoryFreeBytes: null, memoryUsedPercent: null, loadAverage1m: 50}}
    says: {summary: guardian doctor}
  - it: is unknown when the load cannot be read
    given: {host: {loadAverage1m: null}}
    then: {status: UNKNOWN}
  - it: is unknown when the uptime cannot be read
    given: {host: {uptimeSeconds: null}}
    then: {status: UNKNOWN}
    says: {summary: uptime}
  - it: is unknown when there are no CPUs
    given: {host: {cpuCount: 0}}
    then: {status: UNKNOWN}
  - it: is unknown when there is no memory
    given: {host: {memoryTotalBytes: 0, memoryFreeBytes: 0}}
    then: {status: UNKNOWN, evidence: {memoryUsedPercent: null}}
  - it: is unknown when more memory is free than exists
    given: {host: {memoryFreeBytes: 1000001}}
    then: {status: UNKNOWN, evidence: {memoryUsedPercent: null}}
  - it: says so on an operating system that it cannot read
    given: {host: {gap: UNSUPPORTED, uptimeSeconds: null, cpuCount: null, loadAverage1m: null, memoryTotalBytes: null, memoryFreeBytes: null}}
    then: {status: UNKNOWN}
    says: {summary: operating system}
  - it: judges memory against a cgroup limit
    given: {host: {cgroupMemory: {limitBytes: 1000, freeBytes: 10}}}
    then: {status: DEGRADED, evidence: {memoryTotalBytes: 1000, memoryFreeBytes: 10, memoryUsedPercent: 99, memoryScope: CGROUP}}
  - it: gives a cgroup no more free memory than the machine has
    given: {host: {cgroupMemory: {limitBytes: 800000, freeBytes: 700000}}}
    then: {status: HEALTHY, evidence: {memoryTotalBytes: 800000, memoryFreeBytes: 600000}}
  - it: does not let a roomy cgroup hide a machine that is out of memory
    given: {host: {memoryFreeBytes: 10000, cgroupMemory: {limitBytes: 1000, freeBytes: 800}}}
    then: {status: DEGRADED, evidence: {memoryTotalBytes: 1000000, memoryScope: MACHINE}}
  - it: is unknown when a cgroup has a limit and its use cannot be read
    given: {host: {cgroupMemory: {limitBytes: 1000, freeBytes: null}}}
    then: {status: UNKNOWN, evidence: {memoryTotalBytes: 1000, memoryFreeBytes: null}}
  - it: does not divide the machine's load by a cgroup's CPU quota
    given: {host: {cpuCount: 64, loadAverage1m: 12, cpuQuota: 0.5}}
    then: {status: HEALTHY, evidence: {cpuCount: 64, cpuQuota: 0.5}}
    says: {limitations: throttling}
  - it: says when free memory is an estimate
    given: {host: {memoryEstimated: true}}
    then: {status: HEALTHY}
    says: {limitations: estimate}
