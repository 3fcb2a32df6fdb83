# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: docker_restart
title: Restart a container
description: Restart or start a container, and verify that it stays up.
details: |
  It needs `docker_restart` from [the gate](../../fixes.md#the-gate).
effect: change
deadline: action
action:
  targets: container
  does: {container: [restart]}
  permission: {key: docker_restart, doc: Restarting or starting a container.}
  privilege: containers
  decisions:
    - it: is not covered by the units' levels
      config: {permissions: {restart: allow, start_stop: allow}}
      input: {container: shop-web-1}
      decision: deny
      rule: permissions.docker_restart
    - it: takes a rule in place of its level
      config: {permissions: {rules: [{containers: [shop-*], decision: ask}]}}
      input: {container: shop-web-1}
      decision: ask
      rule: permissions.rules[0]
input:
  container: {type: string, max: 255, doc: Name or id.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  container: {type: string, doc: Its own name.}
  result: {type: ActionResult, inline: true}
