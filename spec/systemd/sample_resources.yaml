# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_sample_resources
title: Sample resources
description: Watch a systemd unit for a few seconds, and give its CPU share, memory range and traffic rates.
effect: read
deadline: heavy
evidence: [usageSeries]
input:
  unit: {type: UnitName}
  samples: {type: integer, min: 2, max: 10, default: 5, doc: How many.}
  interval_ms: {type: integer, min: 100, max: 5000, default: 1000, doc: Between them.}
  scope: {type: Scope, default: system}
output:
  unit: {type: string, doc: Its own name.}
  sampling:
    type: object
    doc: What was done.
    fields:
      samples: {type: integer, doc: How many were taken.}
      interval_ms: {type: integer, doc: As asked for.}
      duration_ms: {type: integer, doc: From the first to the last.}
  cpu:
    type: object
    doc: CPU time used meanwhile.
    fields:
      delta_ns: {type: integer or null, doc: Nanoseconds.}
      percent: {type: number or null, doc: Of one CPU.}
  memory:
    type: object
    doc: Memory over the samples.
    fields:
      min: &bytes {type: integer or null, doc: Bytes.}
      max: *bytes
      avg: *bytes
      stable: {type: boolean or null, doc: The range is less than 5% of the mean.}
  io:
    type: object
    doc: Disk traffic.
    fields: {read_rate: &rate {type: number or null, doc: Bytes a second.}, read_rate_human: &human {type: string or null, doc: The same for a person.}, write_rate: *rate, write_rate_human: *human}
  network:
    type: object
    doc: IP traffic.
    fields: {ingress_rate: *rate, ingress_rate_human: *human, egress_rate: *rate, egress_rate_human: *human}
limitations:
  - A counter that systemd does not track, or that began again because the unit restarted, is null.
examples:
  - it: divides by the time that really passed
    given: {input: &web {unit: web}}
    then:
      sampling: {samples: 2, duration_ms: 2000}
      cpu: {delta_ns: 500000000, percent: 25}
      memory: {min: 1000, max: 1040, avg: 1020, stable: true}
      network: {ingress_rate: 2048, ingress_rate_human: 2.0 KB/s, egress_rate: null}
  - it: calls a range of exactly 5% unstable, and gives no rate across a restart
    given: {input: *web, usageSeries: {samples: [{atMs: 0, cpuNs: 9, memory: 975}, {atMs: 50, cpuNs: 1, memory: 1000}, {atMs: 100, cpuNs: 12, memory: 1025}]}}
    then: {cpu: {delta_ns: null, percent: null}, memory: {stable: false}}
