# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_daemon_reload
title: Reload systemd
description: Have systemd read its unit files again.
details: |
  It needs `daemon_reload` from [the gate](../../fixes.md#the-gate).
effect: change
deadline: action
action:
  target: systemd
  does: {manager: [reload]}
  permission: {key: daemon_reload, doc: Having systemd read its unit files again.}
  privilege: manager
  decisions:
    - it: is not covered by restart
      config: {permissions: {restart: allow}}
      decision: deny
      rule: permissions.daemon_reload
    - it: goes by its level
      config: {permissions: {daemon_reload: allow}}
      decision: allow
      rule: permissions.daemon_reload
input:
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  result: {type: ActionResult, inline: true}
