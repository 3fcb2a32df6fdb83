# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.vps.incident.summary
title: Incident summary
description: What is happening on this server right now? One verdict over health, capacity and what changed. Names no cause.
details: |
  It judges one sample three ways, and that sample counts as an observation of `engineering_vps_what_changed`.
effect: read
deadline: status
sealed: true
evidence: [host, history, clock]
input: {}

statuses:
  UNKNOWN: One of the three observations is UNKNOWN.
  ATTENTION: Health is DEGRADED, capacity is PRESSURED or something CHANGED. This is not a confirmed incident.
  NORMAL: None of those.

thresholds:
  memoryUsedPercent: {within: NORMAL, crossed: ATTENTION}
  loadPerCpu: {within: NORMAL, crossed: ATTENTION}
  memoryChangePercent: {within: NORMAL, crossed: ATTENTION}
  loadPerCpuChange: {within: NORMAL, crossed: ATTENTION}

output:
  observations:
    type: list of object
    doc: One each for health, capacity and what changed, in that order.
    fields:
      source: {type: string, doc: The tool's dotted name.}
      status:
        type: status
        doc: That tool's verdict.
        statuses: [HEALTHY, DEGRADED, OK, PRESSURED, BASELINE_CREATED, CHANGED, NO_CHANGE, UNKNOWN]
      note: {type: string, doc: That tool's summary.}

limitations:
  - No cause is concluded.
  - Applications, services, containers, deployments and logs are not observed.
  - Changes are those seen by this process. Nothing before its baseline is known.
caveats:
  newBaseline: The baseline was only just created, so this is no evidence that the server has been stable.

examples:
  - it: is normal when all three are
    then:
      status: NORMAL
      observations:
        - {source: engineering.vps.health, status: HEALTHY}
        - {source: engineering.vps.capacity, status: OK}
        - {source: engineering.vps.what_changed, status: NO_CHANGE}
  - it: takes a new baseline as neither an incident nor proof of stability
    given: {history: {baselineCapturedAt: null, observations: 0, previous: null}}
    then: {status: NORMAL, observations: [{}, {}, {status: BASELINE_CREATED}]}
    says: {limitations: only just created}
  - it: asks for attention to a change on a healthy server
    given: {host: {uptimeSeconds: 12}}
    then: {status: ATTENTION, observations: [{status: HEALTHY}, {status: OK}, {status: CHANGED}]}
  - it: asks for attention to steady pressure
    given: {host: {loadAverage1m: 50}, history: {previous: {loadAverage1m: 50}}}
    then: {status: ATTENTION, observations: [{status: DEGRADED}, {status: PRESSURED}, {status: NO_CHANGE}]}
  - it: is unknown when one observation is, even under pressure
    given: {host: {uptimeSeconds: null, loadAverage1m: 50}}
    then: {status: UNKNOWN, observations: [{status: UNKNOWN}, {status: PRESSURED}, {status: UNKNOWN}]}
  - it: is unknown when only the comparison is
    given: {host: {memoryTotalBytes: 1200000}}
    then: {status: UNKNOWN, observations: [{status: HEALTHY}, {status: OK}, {status: UNKNOWN}]}
