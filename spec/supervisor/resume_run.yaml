# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: resume_run
title: Resume a run
description: End a run's pause. If it is not paused, close its breaker. If that is closed, lift its quarantine.
effect: supervise
deadline: status
relays: It hands a person's order to the supervisor.
input:
  run_id: {type: RunId}
output:
  done: {type: Done, inline: true}
