# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: get_policy
title: Trust policy
description: How trust is scored, and what each tier may do without a person.
effect: read
deadline: status
relays: It shows the settings in force.
input: {}
output:
  start_score: {type: integer, doc: Every agent's first.}
  score_changes:
    type: object
    doc: What each event is worth.
    fields:
      completed: {type: integer, doc: A clean run.}
      approved: {type: integer, doc: An approval.}
      rejected: {type: integer, doc: A rejection.}
      killed: {type: integer, doc: A kill.}
      tripped: {type: integer, doc: A trip.}
      injection: {type: integer, doc: A quarantine.}
  tiers:
    type: list of object
    doc: Lowest first.
    fields:
      tier: {type: Tier}
      name: {type: string, doc: In a word.}
      min_score: {type: integer, doc: Where it starts.}
      refund_limit_without_approval: {type: number, doc: The highest limit that it has reached of a rule that names a refund tool.}
  settings: {type: SupervisionSettings, doc: Those of the Guardian that answers. A proxy goes by its own config.}
