# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: release_rollback
title: Roll back a release
description: Put a unit or container back on its previous release. Data is not rolled back.
details: |
  For a unit it points the `current` link at the release before, and restarts the units that run from it. A container is made again on its
  previous image. It needs `rollback` from [the gate](../../fixes.md#the-gate), and `action_undo` reverses it.
  [Recipes](../../recipes.md#roll-back-a-release) says how the previous release is found.
effect: change
deadline: action
action:
  targets: target
  does: {unit: [rollback], container: [rollback]}
  adds:
    verbs: {rollback: rolled back}
  permission: {key: rollback, doc: "Putting a unit or container on another of its releases, and restarting it for that."}
  privilege: root
  keeps:
    name: {type: string, doc: The unit or container.}
    link: {type: string, optional: true, doc: The unit's link. Absent for a container.}
    from: {type: string, doc: "What the link said before, or the id of the image before."}
    to: {type: string, doc: "What the link says since, or the id of the image since."}
    reference: {type: string, optional: true, doc: How the container named the image before.}
  decisions:
    - it: is not allowed by a level or a rule for restarts
      config: {permissions: {restart: allow, rules: [{units: [app], decision: allow}]}}
      input: {target: app}
      step: {name: app.service}
      decision: deny
      rule: permissions.rollback
    - it: needs no level for the restart that is a part of it
      config: {permissions: {rollback: ask}}
      input: {target: app}
      step: {name: app.service, touches: [{verb: rollback, name: app.service}, {verb: restart, type: unit, name: app.service}]}
      decision: ask
      rule: permissions.rollback
    - it: refuses if another unit on the same link may not be changed
      config: {permissions: {rollback: allow, whitelist: [app]}}
      input: {target: app}
      step: {name: app.service, touches: [{verb: rollback, name: app.service}, {verb: restart, type: unit, name: worker.service}]}
      decision: deny
      rule: permissions.whitelist
    - it: keeps to a rule that protects a database's container
      config: {permissions: {rollback: allow, rules: [{containers: [db*], actions: [rollback], decision: deny}]}}
      input: {target: db}
      step: {type: container}
      decision: deny
      rule: permissions.rules[0]
input:
  target: {type: string, max: 255, doc: A unit or a container.}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: Its own name.}
  result: {type: ActionResult, inline: true}
