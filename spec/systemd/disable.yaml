# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_disable
title: Disable units
description: Keep systemd units from starting at boot.
details: |
  It needs `enable_disable`, and `start_stop` too with `now`. Like `systemctl`, it then reloads systemd. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [disable]}
  now: stop
  permission: {key: enable_disable}
  privilege: unit_files
  decisions:
    - it: is off by default
      input: {units: [app]}
      decision: deny
      rule: permissions.enable_disable
    - it: goes by its level
      config: {permissions: {enable_disable: ask}}
      input: {units: [app]}
      decision: ask
      rule: permissions.enable_disable
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  now: {type: boolean, default: false, doc: Stop them too.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
