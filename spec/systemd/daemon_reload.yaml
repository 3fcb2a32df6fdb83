# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_daemon_reload
title: Reload systemd
description: Have systemd read its unit files again.
details: |
  It needs `daemon_reload` from [the gate](../../gate.md).
effect: change
deadline: action
input:
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  result: {type: ActionResult, inline: true}
