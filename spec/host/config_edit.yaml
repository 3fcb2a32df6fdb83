# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: config_edit
title: Edit a config
description: Replace one piece of a config, test it, reload, and put it back if that goes wrong.
details: |
  The file must be under `permissions.edit`, and a person always approves the diff. `path` is the host's, also for a file that a
  container mounts. It may end in `:LINE` to pick the `old` that starts on that line. Neither `old` nor `new` may hold a secret.
  [Editing configs](../../fixes.md#edit-a-config) has the rest.
effect: change
deadline: action
action:
  targets: path
  does: {file: [edit]}
  adds:
    types: {file: A file.}
    verbs: {edit: edited}
  permission: {key: edit, globs: true, doc: "The configs that [config_edit](../../fixes.md#edit-a-config) may change. A person approves each edit."}
  alwaysAsks: true
  privilege: root
  inspects: true
  keeps:
    path: {type: string, doc: "The file, with its links followed."}
    hashBefore: {type: string, doc: Its SHA-256 before the edit.}
    hashAfter: {type: string, doc: Its SHA-256 after the edit.}
    offset: {type: Count, doc: The byte at which the piece starts.}
    old: {type: string, multiline: true, doc: The piece that was there.}
    new: {type: string, multiline: true, doc: The piece that took its place.}
  decisions:
    - it: asks for a file under its patterns, even under a bypass
      config: {permissions: {edit: [/etc/nginx/sites-*]}, bypass_permissions: true}
      input: {path: /etc/nginx/sites-available/shop, old: "8001", new: "8000"}
      decision: ask
      rule: permissions.edit
    - it: refuses any other file
      config: {permissions: {edit: [/etc/nginx/sites-*]}}
      input: {path: /etc/nginx/nginx.conf, old: "8001", new: "8000"}
      decision: deny
      rule: permissions.edit
    - it: refuses a file whose program a rule keeps from being reloaded
      config: {permissions: {edit: [/etc/nginx], rules: [{units: [nginx], decision: deny}]}}
      input: {path: /etc/nginx/nginx.conf, old: "8001", new: "8000"}
      step: {touches: [{verb: edit, name: /etc/nginx/nginx.conf}, {verb: reload, type: unit, name: nginx.service}]}
      decision: deny
      rule: permissions.rules[0]
input:
  path: {type: string, min: 1, max: 4096, doc: "The file, or file:LINE."}
  old: {type: string, min: 1, max: 8192, doc: Exact text that it has once.}
  new: {type: string, max: 8192, doc: What replaces it.}
  dry_run: {type: boolean, default: false, doc: Only show the diff.}
output:
  path: {type: string, doc: "The file, with its links followed."}
  result: {type: ActionResult, inline: true}
