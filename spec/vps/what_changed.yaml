# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.vps.what_changed
title: What changed
description: What changed in CPUs, uptime, memory or load since this session's previous call? The first call sets the baseline.
details: |
  The history lives in the running process. A restart clears it, so `guardian call` always answers `BASELINE_CREATED`.
  A call of `engineering_vps_incident_summary` counts as an observation too.

  When total memory differs from the previous sample's, free memory is not compared. If nothing else changed, the result is
  `UNKNOWN` and the previous sample is kept, so it stays `UNKNOWN` until the total returns, something else changes or
  Guardian restarts.
effect: read
deadline: status
sealed: true
evidence: [host, history, clock]
input: {}

statuses:
  UNKNOWN: The sample is incomplete, or total memory changed and nothing else did. The previous sample is kept.
  BASELINE_CREATED: This is the first good sample, so there is nothing to compare it with.
  CHANGED: Something differs from the previous sample by more than its threshold.
  NO_CHANGE: Nothing that this tool observes does.

thresholds:
  memoryChangePercent:
    doc: The change in free memory between samples, in percent of the total.
    above: 1
    max: 100
    within: NO_CHANGE
    crossed: CHANGED
    probe:
      host: {memoryFreeBytes: $(400000 + 10000 * x)}
      history: {previous: {memoryFreeBytes: 400000}}
  loadPerCpuChange:
    doc: The change in load per CPU between samples.
    above: 0.5
    within: NO_CHANGE
    crossed: CHANGED
    probe: # in binary floating point, 1.1 - 0.6 is more than 0.5
      host: {cpuCount: 1, loadAverage1m: $(0.6 + x)}
      history: {previous: {cpuCount: 1, loadAverage1m: 0.6}}

output:
  baselineCapturedAt: {type: Time or null, doc: When this process took its first good sample.}
  observationsSinceBaseline: {type: integer, doc: "Good samples so far, this one included."}
  changes:
    type: list of object
    doc: What differs, in the order of the categories.
    fields:
      category:
        type: enum
        doc: "What changed. In turn, before and after are in CPUs, seconds of uptime, free bytes and load per CPU."
        values:
          cpuCount: The number of CPUs.
          reboot: The machine booted again.
          memory: Free memory.
          cpu: Load per CPU.
      description: {type: string, doc: The change in words.}
      before: {type: number, doc: The previous value.}
      after: {type: number, doc: The present value.}

limitations:
  - Only samples taken by this process are compared. Nothing before its baseline is known.
  - Deployments, files, services, containers and users' actions are not observed.

examples:
  - it: creates the baseline on the first call
    given: {history: {baselineCapturedAt: null, observations: 0, previous: null}}
    then: {status: BASELINE_CREATED, baselineCapturedAt: 2026-03-01T09:00:00.000Z, observationsSinceBaseline: 1, changes: []}
  - it: creates no baseline from a bad sample
    given: {host: {loadAverage1m: null}, history: {baselineCapturedAt: null, observations: 0, previous: null}}
    then: {status: UNKNOWN, baselineCapturedAt: null, observationsSinceBaseline: 0, changes: []}
  - it: sees no change in time passing
    given: {host: {uptimeSeconds: 99000}}
    then: {status: NO_CHANGE, baselineCapturedAt: 2026-03-01T08:00:00.000Z, observationsSinceBaseline: 2, changes: []}
  - it: lists every change in order, with raw values
    given: {host: {cpuCount: 8, uptimeSeconds: 30, memoryFreeBytes: 200000, loadAverage1m: 45}}
    then:
      status: CHANGED
      observationsSinceBaseline: 2
      changes:
        - {category: cpuCount, before: 4, after: 8}
        - {category: reboot, before: 86400, after: 30}
        - {category: memory, before: 600000, after: 200000}
        - {category: cpu, before: 0.1, after: 5.625}
  - it: sees load fall as well as rise
    given: {history: {previous: {loadAverage1m: 40}}}
    then: {status: CHANGED, changes: [{category: cpu, before: 10, after: 0.1}]}
  - it: sees a reboot by the boot id when the uptime has since passed the old one
    given: {host: {bootId: second-boot, uptimeSeconds: 99000}}
    then: {status: CHANGED, changes: [{category: reboot}]}
  - it: sees no reboot in a boot id that cannot be read
    given: {host: {bootId: null}}
    then: {status: NO_CHANGE}
  - it: counts no bad sample
    given: {host: {uptimeSeconds: null}}
    then: {status: UNKNOWN, baselineCapturedAt: 2026-03-01T08:00:00.000Z, observationsSinceBaseline: 1, changes: []}
  - it: is unknown when only total memory changed, and keeps the previous sample
    given: {host: {memoryTotalBytes: 2000000, memoryFreeBytes: 1600000}}
    then: {status: UNKNOWN, observationsSinceBaseline: 1, changes: []}
    says: {summary: Total memory}
  - it: reports other changes across a change of total memory, and skips free memory
    given: {host: {memoryTotalBytes: 2000000, memoryFreeBytes: 1600000, cpuCount: 8}}
    then: {status: CHANGED, observationsSinceBaseline: 2, changes: [{category: cpuCount}]}
  - it: compares the memory of a cgroup that has a limit
    given:
      host: {cgroupMemory: {limitBytes: 1000, freeBytes: 300}}
      history: {previous: {cgroupMemory: {limitBytes: 1000, freeBytes: 800}}}
    then: {status: CHANGED, changes: [{category: memory, before: 800, after: 300}]}
