# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_reload
title: Reload units
description: Have running systemd units read their configuration again.
details: |
  It needs `restart`. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [reload]}
  permission: {key: restart}
  privilege: jobs
  decisions:
    - it: is off by default
      input: {units: [app]}
      decision: deny
      rule: permissions.restart
    - it: is covered by restart
      config: {permissions: {restart: ask}}
      input: {units: [app]}
      decision: ask
      rule: permissions.restart
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
