# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: get_agent_trust
title: An agent's trust
description: One agent's score, and the events behind it.
effect: read
deadline: status
evidence: [trustLedger]
input:
  agent_id: {type: string, max: 80, doc: The agent.}
output:
  standing: {type: Standing, inline: true}
  history: {type: list of TrustEvent, doc: "The latest 100, oldest first."}
examples:
  - it: starts a new agent as a junior
    given: {input: &bot {agent_id: bot}}
    then: {agent_id: bot, score: 50, tier: 1, tier_name: Junior, next_tier_at: 60, history: []}
    says: {explanation: 10 short of Trusted}
  - it: raises the tier on the score that it begins at
    given: {input: *bot, trustLedger: {events: [&clean {event: completed, delta: 8}, {event: approved, delta: 2}]}}
    then: {score: 60, tier: 2, next_tier_at: 80, history: [{score_after: 58}, {score_after: 60}]}
    says: {explanation: "1 completed (+8 each), 1 approved (+2 each)"}
  - it: saves up no credit beyond the top
    given:
      input: *bot
      trustLedger: {events: [*clean, *clean, *clean, *clean, *clean, *clean, *clean, *clean, &tripped {event: tripped, delta: -15}]}
    then: {score: 85, tier: 3, tier_name: Senior, next_tier_at: null}
  - it: runs up no debt below zero
    given: {input: *bot, trustLedger: {events: [&injected {event: injection, delta: -20}, *injected, *tripped, *tripped, *clean]}}
    then: {score: 8, tier: 0, tier_name: Probation, next_tier_at: 30}
