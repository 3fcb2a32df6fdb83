# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: action_undo
title: Undo an action
description: Reverse an edit or a rollback.
details: |
  It passes [the gate](../../gate.md) under the permission of the action that it reverses, and is checked and verified in the same way.
  It is refused if what that action changed has been changed again since. See [undoing](../../editing.md#undoing).
effect: change
deadline: action
action:
  targets: id
  undoes: true
  privilege: root
input:
  id: {type: string, min: 1, max: 64, doc: The action's id.}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: What is changed back.}
  result: {type: ActionResult, inline: true}
