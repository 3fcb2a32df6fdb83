# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: action_undo
title: Undo an action
description: Reverse an edit or a rollback.
details: |
  It passes [the gate](../../fixes.md#the-gate) under the permission of the action that it reverses, and is checked and verified in the same way.
  It is refused if what that action changed has been changed again since. See [undoing](../../fixes.md#undo-an-edit-or-a-rollback).
effect: change
deadline: action
action:
  targets: id
  does: {action: [undo]}
  adds:
    types: {action: An earlier action.}
    verbs: {undo: undone}
  undoes: true
  privilege: root
  decisions:
    - it: is off while nothing that can be undone is allowed
      config: {permissions: {restart: allow}}
      input: {id: a1}
      decision: deny
      rule: permissions
    - it: asks, as the edit that it reverses did
      config: {permissions: {edit: [/etc/nginx]}}
      input: {id: a1}
      step: {type: file, name: /etc/nginx/nginx.conf, verbs: [edit], touches: [{verb: edit, name: /etc/nginx/nginx.conf}]}
      decision: ask
      rule: permissions.edit
input:
  id: {type: string, min: 1, max: 64, doc: The action's id.}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: What is changed back.}
  result: {type: ActionResult, inline: true}
