# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_restart
title: Restart units
description: Restart systemd units, and verify that they stay up.
details: |
  It needs `restart`, and `start_stop` too for a unit that is stopped or has failed. [The gate](../../fixes.md#the-gate) decides it, for all the units as a whole.
effect: change
deadline: action
action:
  targets: units
  does: {unit: [restart]}
  permission: {key: restart, doc: Restarting or reloading a unit that runs.}
  privilege: jobs
  decisions:
    - it: is off by default
      input: {units: [app]}
      decision: deny
      rule: permissions.restart
    - it: goes by its level
      config: {permissions: {restart: allow}}
      input: {units: [app]}
      decision: allow
      rule: permissions.restart
    - it: needs start_stop for a unit that is stopped
      config: {permissions: {restart: allow}}
      input: {units: [app]}
      step: {touches: [{verb: restart, name: app.service}, {verb: start, name: app.service}]}
      decision: deny
      rule: permissions.start_stop
    - it: is allowed under a bypass
      config: {bypass_permissions: true}
      input: {units: [app]}
      decision: allow
      rule: bypass
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
