# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The remediation agent
limits:
  agentModelQuestions: {value: 3, unit: questions, doc: "How often the model is asked about one finding. If no answer is valid, the agent does nothing."}
  agentRejectedAnswerBytes: {value: 2000, unit: bytes, doc: "How much of an invalid answer is shown to the model again."}
  agentRemembersStops: {value: 7, unit: days, doc: "For how long the agent does not start a unit that was stopped through the gate."}
