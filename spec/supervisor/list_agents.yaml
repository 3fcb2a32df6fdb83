# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: list_agents
title: Agents
description: Every agent's trust score and tier.
effect: read
deadline: status
evidence: [trustLedgers]
input: {}
output:
  agents: {type: list of Standing, doc: By name.}
text: agents
examples:
  - it: is empty before the first run
    then: {agents: []}
  - it: scores each agent by its own events, and marks a demonstration's
    given:
      trustLedgers:
        agents:
          - {agentId: bot, events: [{event: injection, delta: -20}, {event: rejected, delta: -5}]}
          - {agentId: demo-bot, demo: true}
    then:
      agents:
        - {agent_id: bot, score: 25, tier_name: Probation, demo: false}
        - {agent_id: demo-bot, score: 50, tier_name: Junior, demo: true}
