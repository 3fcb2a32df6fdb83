# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: finding_silence
title: Silence a finding
description: Mute alerts and the agent for a while. It mends nothing.
details: |
  It needs `silence` from [the gate](../../fixes.md#the-gate), and always asks a person. Recording goes on, and the verdict stays what it is.
  [Silences](../../watch.md#silences) has the rules.
effect: change
deadline: action
action:
  targets: subject
  does: {finding: [silence, unsilence]}
  adds:
    types: {finding: The findings about a subject.}
    verbs: {silence: silenced, unsilence: no longer silenced}
  permission: {key: silence, doc: "Muting alerts and the remediation agent for up to 7 days. A person is asked even if it is `allow`."}
  alwaysAsks: true
  privilege: none
  decisions:
    - it: is off by default
      input: &hour {subject: nginx, for: 1h, reason: upgrade}
      decision: deny
      rule: permissions.silence
    - it: is not allowed by a level or a rule for the unit
      config: {permissions: {restart: allow, rules: [{units: [nginx], decision: allow}]}}
      input: *hour
      decision: deny
      rule: permissions.silence
    - it: asks even where it is allowed
      config: {permissions: {silence: allow}}
      input: *hour
      decision: ask
      rule: permissions.silence
    - it: takes a subject that may not be changed, since it changes none
      config: {permissions: {silence: ask, whitelist: [nginx]}}
      input: {subject: ssh.service, for: 1h, reason: upgrade}
      decision: ask
      rule: permissions.silence
input:
  subject: {type: string, min: 1, max: 200, doc: "A finding's subject, or * for the host."}
  kind: {type: string, max: 64, optional: true, doc: Only this kind.}
  for: {type: Duration, doc: Such as 1h. At most 7d.}
  reason: {type: string, min: 1, max: 200, doc: Why.}
  dry_run: {type: boolean, default: false, doc: Only show what would happen.}
output:
  target: {type: string, doc: The subject.}
  result: {type: ActionResult, inline: true}
