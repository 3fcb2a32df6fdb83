# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: override_tool_call
title: Override a call
description: Replace a run's next call, or the one that waits, with this one.
effect: supervise
deadline: status
relays: It hands a person's order to the supervisor.
input:
  run_id: {type: RunId}
  call: {type: Call, inline: true}
output:
  done: {type: Done, inline: true}
