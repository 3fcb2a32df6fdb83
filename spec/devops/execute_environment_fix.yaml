# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: execute_environment_fix
title: Run a fix
description: Run a fix that the operator has configured. get_system_status lists them.
details: |
  [Allowing fixes](../../actions.md#named-fixes) says how to configure one.
effect: change
deadline: action
input:
  action: {type: string, max: 255, doc: "Its name, such as restart_redis, restart_postgres or clear_cache."}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  fix: {type: string, doc: Its name.}
  target: {type: string, doc: What it acts on.}
  result: {type: ActionResult, inline: true}
