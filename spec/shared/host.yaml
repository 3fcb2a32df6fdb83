# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  HostSample:
    type: object
    doc: One sample of the kernel's figures. What could not be read is null.
    fields:
      gap: {type: Gap or null, doc: Set when nothing at all could be read.}
      bootId: {type: string or null, doc: Changes at every boot.}
      uptimeSeconds: {type: number or null, doc: Time since the boot.}
      cpuCount: {type: integer or null, doc: The machine's online CPUs.}
      loadAverage1m: {type: number or null, doc: The machine's 1-minute load average.}
      memoryTotalBytes: {type: integer or null, doc: The machine's memory.}
      memoryFreeBytes: {type: integer or null, doc: The machine's memory that programs can have without swapping.}
      memoryEstimated: {type: boolean, doc: The kernel did not say how much memory it can reclaim.}
      cpuQuota: {type: number or null, doc: The CPUs' worth of time that the cgroup allows.}
      cgroupMemory:
        type: object or null
        doc: The tightest cgroup limit, if one is below the machine's memory.
        fields:
          limitBytes: {type: integer or null, doc: The limit.}
          freeBytes: {type: integer or null, doc: "What is left under it, counting inactive page cache as free."}
  MemoryScope:
    type: enum
    doc: Whose memory the figures describe.
    values:
      MACHINE: The whole machine.
      CGROUP: The cgroup limit that Guardian runs under.
  Pressure:
    type: enum
    doc: How one resource stands.
    values:
      OK: Within its threshold.
      HIGH: Over its threshold.
      UNKNOWN: Its figures are missing or impossible.
  History:
    type: object
    doc: What this process remembers of the host.
    fields:
      baselineCapturedAt: {type: Time or null, doc: When the first good sample was taken.}
      observations: {type: Count, doc: How many good samples there have been.}
      previous: {type: HostSample or null, doc: The last good sample.}
  Clock:
    type: object
    doc: The time of the call.
    fields:
      now: {type: Time}

evidence:
  host:
    type: HostSample
    typical: &calm
      bootId: first-boot
      uptimeSeconds: 86400
      cpuCount: 4
      loadAverage1m: 0.4
      memoryTotalBytes: 1000000
      memoryFreeBytes: 600000
      memoryEstimated: false
  history:
    type: History
    typical: {baselineCapturedAt: 2026-03-01T08:00:00.000Z, observations: 1, previous: *calm}
  clock:
    type: Clock
    typical: {now: 2026-03-01T09:00:00.000Z}
