# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: files_clean
title: Free disk space
description: Delete old files, or truncate an open log. It lists count and bytes first.
details: |
  `path` is a directory or one file, under a glob of `permissions.clean`. Without `olderThan`, a directory loses the files that were
  last written over 7 days ago. A person always approves. [Recipes](../../recipes.md#free-a-full-disk) has the rules and an example.
effect: change
deadline: action
action:
  targets: path
  does: {files: [clean, truncate]}
  adds:
    types: {files: "A file, or the old files below a directory."}
    verbs: {clean: cleaned, truncate: truncated}
  permission: {key: clean, globs: true, doc: "Where files_clean may delete old files and truncate logs, once a person approves."}
  alwaysAsks: true
  privilege: root
  decisions:
    - it: refuses by default
      input: {path: /var/log/shop}
      decision: deny
      rule: permissions.clean
    - it: asks about what is below a listed directory, even under a bypass
      config: {bypass_permissions: true, permissions: {clean: [/var/log/shop]}}
      input: {path: /var/log/shop/app.log, truncate: true}
      step: {verbs: [truncate]}
      decision: ask
      rule: permissions.clean
    - it: refuses a neighbour whose name begins the same
      config: {permissions: {clean: [/var/log/shop]}}
      input: {path: /var/log/shopping}
      decision: deny
      rule: permissions.clean
input:
  path: {type: string, max: 255, doc: A directory or a file.}
  olderThan: {type: Duration, optional: true, doc: "Such as 12h. For a directory, 7d if left out."}
  truncate: {type: boolean, default: false, doc: "Empty one log, and keep the file."}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: The directory or file.}
  result: {type: ActionResult, inline: true}
