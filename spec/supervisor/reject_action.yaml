# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: reject_action
title: Reject
description: Reject the call that waits in a run.
effect: supervise
deadline: status
relays: It hands a person's rejection to the gate.
input:
  run_id: {type: RunId}
  id: {type: string, max: 64, optional: true, doc: The pending call's. Needed if several wait.}
  reason: {type: string, max: 1000, default: "", doc: What the agent is told.}
output:
  done: {type: Done, inline: true}
