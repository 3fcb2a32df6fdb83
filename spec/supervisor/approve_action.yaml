# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: approve_action
title: Approve
description: Approve, once, the call that waits in a run.
effect: supervise
deadline: heavy
relays: It hands a person's approval to the gate.
input:
  run_id: {type: RunId}
  id: {type: string, max: 64, optional: true, doc: The pending call's. Needed if several wait.}
output:
  done: {type: Done, inline: true}
  action: {type: ActionReport, doc: "How it went. An approved action can still be refused, or fail."}
