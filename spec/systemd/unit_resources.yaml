# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_unit_resources
title: Unit resources
description: A systemd unit's memory, CPU time, tasks, and network and disk bytes.
effect: read
deadline: status
evidence: [usage]
input:
  unit: {type: UnitName}
  scope: {type: Scope, default: system}
output:
  unit: {type: string, doc: Its own name.}
  tasks: {type: integer or null, doc: Processes and threads.}
  cpu:
    type: object
    doc: CPU time.
    fields:
      total_ns: {type: integer or null, doc: Nanoseconds.}
      total_human: &human {type: string or null, doc: The same for a person.}
  memory:
    type: object
    doc: Memory.
    fields: {current: &bytes {type: integer or null, doc: Bytes.}, current_human: *human, peak: *bytes, peak_human: *human}
  network:
    type: object
    doc: IP traffic. It needs IPAccounting=yes.
    fields: {ingress: *bytes, ingress_human: *human, egress: *bytes, egress_human: *human}
  io:
    type: object
    doc: Disk traffic. It needs IOAccounting=yes.
    fields: {read: *bytes, read_human: *human, write: *bytes, write_human: *human}
limitations:
  - A counter that systemd does not track for this unit is null.
examples:
  - it: shows what is tracked, and null for the rest
    given: {input: {unit: web}}
    then:
      tasks: 3
      cpu: {total_ns: 12500000, total_human: 12.5ms}
      memory: {current: 1572864, current_human: 1.5 MB, peak: null, peak_human: null}
      io: {read: null, read_human: null}
