# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: docker_restart
title: Restart a container
description: Restart or start a container, and verify that it stays up.
details: |
  It needs `docker_restart` from [the gate](../../gate.md).
effect: change
deadline: action
input:
  container: {type: string, max: 255, doc: Name or id.}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  container: {type: string, doc: Its own name.}
  result: {type: ActionResult, inline: true}
