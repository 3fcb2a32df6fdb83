# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_list_units
title: List units
description: List systemd units, failed ones first.
effect: read
deadline: query
evidence: [unitList]
input:
  type: {type: enum, default: all, doc: Unit type., values: {service: Services., timer: Timers., socket: Sockets., mount: Mounts., target: Targets., all: Any.}}
  state:
    type: enum
    optional: true
    doc: By default all but inactive.
    values: {running: Running., failed: Failed., inactive: Inactive., activating: Starting., all: Any.}
  pattern: {type: UnitPattern, optional: true, doc: Glob such as nginx*.}
  limit: {type: integer, min: 1, max: 5000, default: 100, doc: Most units.}
  scope: {type: Scope, default: system}
output:
  units: {type: list of ListedUnit, doc: "Failed ones, then the rest, each by name."}
  summary: {type: string, doc: The counts in words.}
  omitted: {type: integer, doc: How many more matched.}
examples:
  - it: puts failed units first and leaves inactive ones out
    then: {units: [{unit: worker.service}, {unit: backup.timer}, {unit: web.service}], summary: "3 units (1 running, 1 failed)", omitted: 0}
  - it: filters by type and by either kind of state
    given: {input: {type: service, state: running}}
    then: {units: [{unit: web.service}]}
  - it: says how many it left off
    given: {input: {state: all, limit: 1}}
    then: {units: [{unit: worker.service}], omitted: 3}
    says: {summary: 3 left off}
