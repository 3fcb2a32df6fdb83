# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_stop
title: Stop units
description: Stop systemd units, and those that require them.
details: |
  It needs `start_stop`. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [stop]}
  permission: {key: start_stop}
  privilege: jobs
  decisions:
    - it: is not covered by restart
      config: {permissions: {restart: allow}}
      input: {units: [app]}
      decision: deny
      rule: permissions.start_stop
    - it: takes a rule in place of its level
      config: {permissions: {rules: [{units: [app], actions: [stop], decision: allow}]}}
      input: {units: [app]}
      decision: allow
      rule: permissions.rules[0]
    - it: is refused as a whole for one unit off the allow list
      config: {permissions: {start_stop: allow, whitelist: [app]}}
      input: {units: [app, db]}
      decision: deny
      rule: permissions.whitelist
    - it: keeps the way in, even with an empty deny list
      config: {permissions: {start_stop: allow, blacklist: []}}
      input: {units: [ssh]}
      decision: deny
      rule: protected
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
