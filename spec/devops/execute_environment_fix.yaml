# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: execute_environment_fix
title: Run a fix
description: Run a fix that the operator has configured. get_system_status lists them.
details: |
  [Allowing fixes](../../fixes.md#named-fixes) says how to configure one.
effect: change
deadline: action
action:
  targets: action
  echo: fix
  does: {unit: [restart], container: [restart], directory: [empty], journal: [vacuum], command: [run]}
  adds:
    types: {command: A command that the operator has written.}
    verbs: {run: run}
  decisions:
    - it: refuses a fix that is not configured, even under a bypass
      config: {bypass_permissions: true}
      input: {action: mend}
      decision: deny
      rule: fixes
    - it: allows a fix whose level is off
      config: {fixes: [{name: mend, unit: app}]}
      input: {action: mend}
      step: {name: app.service}
      decision: allow
      rule: fixes.mend
    - it: asks if the level does
      config: {permissions: {restart: ask}, fixes: [{name: mend, unit: app}]}
      input: {action: mend}
      step: {name: app.service}
      decision: ask
      rule: permissions.restart
    - it: asks about a command if its fix says so
      config: {fixes: [{name: renew, command: [/usr/bin/certbot, renew], user: root, description: Renews., decision: ask}]}
      input: {action: renew}
      step: {type: command, verbs: [run]}
      decision: ask
      rule: fixes.renew
input:
  action: {type: string, max: 255, doc: "Its name, such as restart_redis, restart_postgres or clear_cache."}
  dry_run: {type: boolean, default: false, doc: "Only show the decision, and what would be touched."}
output:
  fix: {type: string, doc: Its name.}
  target: {type: string, doc: What it acts on.}
  result: {type: ActionResult, inline: true}
