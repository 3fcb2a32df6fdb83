# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: list_agents
title: Agents
description: Every agent's trust score and tier.
effect: read
deadline: status
relays: It lists the scores and tiers that the supervisor's records add up to.
input: {}
output:
  agents: {type: list of Standing, doc: By name.}
text: agents
