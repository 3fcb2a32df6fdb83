# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: kill_run
title: Kill a run
description: Refuse all of a run's further calls. It costs the agent trust.
effect: supervise
deadline: status
relays: It hands a person's order to the supervisor.
input:
  run_id: {type: RunId}
output:
  done: {type: Done, inline: true}
  warning: {type: string, optional: true, doc: That it is not in the audit log.}
