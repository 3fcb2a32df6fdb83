# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_enable
title: Enable units
description: Have systemd units start at boot.
details: |
  It needs `enable_disable`, and `start_stop` too with `now`. Like `systemctl`, it then reloads systemd. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [enable]}
  now: start
  permission: {key: enable_disable, doc: Changing what starts at boot.}
  privilege: unit_files
  decisions:
    - it: goes by its level
      config: {permissions: {enable_disable: allow}}
      input: {units: [app]}
      decision: allow
      rule: permissions.enable_disable
    - it: needs start_stop too with now
      config: {permissions: {enable_disable: allow}}
      input: {units: [app], now: true}
      decision: deny
      rule: permissions.start_stop
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  now: {type: boolean, default: false, doc: Start them too.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
