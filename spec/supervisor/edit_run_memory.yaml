# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: edit_run_memory
title: Edit a run's memory
description: Merge keys into a run's memory. The agent gets them as a supervisor's note on its next result.
effect: supervise
deadline: status
relays: It hands a person's order to the supervisor.
input:
  run_id: {type: RunId}
  memory: {type: json, doc: The keys to set.}
output:
  memory: {type: json, doc: All of it now.}
