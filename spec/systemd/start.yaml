# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_start
title: Start units
description: Start systemd units, and verify that they stay up.
details: |
  It needs `start_stop`. [The gate](../../gate.md) decides it, for all the units as a whole.
effect: change
deadline: action
input:
  units: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Unit names.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  results: {type: list of UnitActionResult, doc: One for each unit.}
text: results
