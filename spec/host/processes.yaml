# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_processes
title: Processes
description: Top processes, zombies and pressure.
details: |
  CPU use is sampled over a quarter of a second. Command lines are never shown, since they often hold secrets.
effect: read
deadline: status
evidence: [processes]
input:
  sort: {type: enum, default: cpu, doc: By what., values: {cpu: CPU use., memory: Resident memory., descriptors: Open files.}}
  limit: {type: integer, min: 1, max: 50, default: 10, doc: How many.}
output:
  processes:
    type: list of object
    doc: The top ones.
    fields:
      owner: {type: Owner, inline: true}
      state: {type: string, doc: "R running, S sleeping, D waiting for a disk, T stopped."}
      cpuPercent: {type: number or null, doc: Of one CPU.}
      memoryBytes: {type: integer, doc: Resident.}
      descriptors: {type: integer or null, doc: Null if this user may not count them.}
      descriptorLimit: {type: integer or null, doc: Its soft limit.}
  total: {type: Count, doc: "All processes, but for Guardian's own and the kernel's."}
  zombies:
    type: list of object
    doc: The 5 parents with the most children that they have not reaped.
    fields:
      parent: {type: Owner, inline: true}
      count: {type: Count, doc: How many.}
  pressure: {type: Stalls}
  notChecked: {type: list of Unchecked, doc: What could not be read.}
examples:
  - it: sorts by CPU, and counts zombies under their parent
    given:
      processes: &three
        processes:
          - {pid: 5, process: db, state: S, cpuPercent: 1.26, memoryBytes: 900, descriptors: 3}
          - {pid: 6, process: web, state: R, cpuPercent: 80, memoryBytes: 100, descriptors: 50}
          - {pid: 7, process: child, state: Z, parent: 5}
    then: {total: 3, processes: [{pid: 6}, {pid: 5, cpuPercent: 1.3}], zombies: [{pid: 5, count: 1}]}
  - it: sorts by memory, and keeps to the limit
    given: {processes: *three, input: {sort: memory, limit: 1}}
    then: {processes: [{pid: 5}]}
  - it: sorts by descriptors
    given: {processes: *three, input: {sort: descriptors}}
    then: {processes: [{pid: 6}, {pid: 5}]}
