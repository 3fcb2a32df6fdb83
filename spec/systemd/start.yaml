# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_start
title: Start units
description: Start systemd units, and verify that they stay up.
details: |
  It needs `start_stop`. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [start]}
  permission: {key: start_stop, doc: Starting or stopping a unit.}
  privilege: jobs
  decisions:
    - it: is off by default
      input: {units: [app]}
      decision: deny
      rule: permissions.start_stop
    - it: goes by its level
      config: {permissions: {start_stop: ask}}
      input: {units: [app]}
      decision: ask
      rule: permissions.start_stop
    - it: does not power off the host
      config: {permissions: {start_stop: allow}}
      input: {units: [poweroff.target]}
      decision: deny
      rule: protected
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
