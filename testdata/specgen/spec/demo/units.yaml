name: demo.units
title: Every kind of type
description: The generator's tests edit this spec, and pin the lines and columns of its errors.
effect: read
deadline: query
evidence: [gauge]
input:
  units: {type: string or list, min: 1, maxItems: 3, doc: Which.}
  lines: {type: integer, min: 0, max: 50, default: 10, doc: How many.}
  scope: {type: enum, values: {system: All., user: Mine.}, default: system, doc: Whose.}
  since: {type: string, optional: true, doc: From when.}
statuses:
  LOW: The level is low.
  FINE: It is not.
thresholds:
  level: {doc: The level., below: 0.3, within: FINE, crossed: LOW, probe: {input: {units: a}, gauge: {level: $(2 * x)}}}
output:
  units:
    type: list of object
    doc: The units.
    fields:
      pid: {type: integer or null, doc: Its process.}
      error: {type: string, optional: true, doc: Why not.}
      last_state: {type: State or null}
examples:
  - it: is fine
    given: {input: {units: [a]}}
    then: {status: FINE, units: [{pid: null}]}
  - it: is low
    given: {input: {units: b}, gauge: {level: 0}}
    then: {status: LOW}
