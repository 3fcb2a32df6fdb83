# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: docker_start
title: Start containers
description: Start or unpause containers or a Compose project, in dependency order.
details: |
  It needs `docker_restart` from [the gate](../../fixes.md#the-gate) for every container that it starts, those that the named ones depend on
  included. [Recipes](../../recipes.md#start-a-compose-project) has an example.
effect: change
deadline: action
action:
  targets: containers
  does: {container: [start]}
  permission: {key: docker_restart}
  privilege: containers
  decisions:
    - it: refuses by default
      input: {containers: [shop]}
      decision: deny
      rule: permissions.docker_restart
    - it: is under the level for restarting containers
      config: {permissions: {docker_restart: ask}}
      input: {containers: [shop]}
      decision: ask
      rule: permissions.docker_restart
    - it: judges every container of a project
      config: {permissions: {rules: [{containers: [shop-web*], decision: allow}]}}
      input: {containers: [shop]}
      step: {touches: [{verb: start, name: shop-db-1}, {verb: start, name: shop-web-1}]}
      decision: deny
      rule: permissions.docker_restart
input:
  containers: {type: string or list, max: 255, minItems: 1, maxItems: 20, doc: Containers or Compose projects.}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
text: results
output:
  results: {type: list of TargetResult, doc: One for each name.}
