# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: get_agent_trust
title: An agent's trust
description: One agent's score, and the events behind it.
effect: read
deadline: status
relays: It shows the events that the supervisor has recorded, and the score and tier that they add up to.
input:
  agent_id: {type: string, max: 80, doc: The agent.}
output:
  standing: {type: Standing, inline: true}
  history: {type: list of TrustEvent, doc: "The latest 100, oldest first."}
