# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: pause_run
title: Pause a run
description: Hold a run's next calls until it is resumed.
effect: supervise
deadline: status
relays: It hands a person's order to the supervisor.
input:
  run_id: {type: RunId}
output:
  done: {type: Done, inline: true}
  warning: {type: string, optional: true, doc: That it is not in the audit log.}
