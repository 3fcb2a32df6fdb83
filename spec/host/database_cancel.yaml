# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: database_cancel
title: Cancel a blocking session
description: Cancel or end a database session whose lock holds up others.
details: |
  It needs `database_cancel` from [the gate](../../fixes.md#the-gate), and refuses a session that holds up no other. It is done once those that waited go on.
  [Databases](../../recipes.md#stop-a-blocking-database-session) has its bounds and the grant that it takes.
effect: change
deadline: action
action:
  targets: session
  does: {session: [cancel, end]}
  adds:
    types: {session: A session of a database.}
    verbs: {cancel: cancelled, end: ended}
  permission: {key: database_cancel, doc: Cancelling or ending a database session that blocks others.}
  privilege: none
  decisions:
    - it: is not covered by the right to restart the database
      config: {permissions: {restart: allow, docker_restart: allow}}
      input: &blocker {database: postgresql@15-main, session: 4242-1772355600123456}
      decision: deny
      rule: permissions.database_cancel
    - it: asks at its own level
      config: {permissions: {database_cancel: ask}}
      input: *blocker
      decision: ask
      rule: permissions.database_cancel
input:
  database: {type: string, min: 1, max: 255, doc: The server's unit or container.}
  session: {type: SessionIdentity, doc: As host_databases names it.}
  end: {type: boolean, default: false, doc: "End the session, not just its statement."}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: The session and its server.}
  result: {type: ActionResult, inline: true}
