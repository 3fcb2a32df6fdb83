# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The remediation agent and its models
limits:
  # The remediation agent
  agentModelQuestions: {value: 3, unit: questions, doc: "How often the model is asked about one finding. If no answer is valid, the agent does nothing."}
  agentRejectedAnswerBytes: {value: 2000, unit: bytes, doc: "How much of an invalid answer is shown to the model again."}
  agentRemembersStops: {value: 7, unit: days, doc: "For how long the agent does not start a unit that was stopped through the gate."}

  # Language models
  modelAskTime: {value: 2, unit: min, doc: "How long one question to a model may take, retries included, unless a timeout is configured."}
  modelReplyTokens: {value: 4096, unit: tokens, doc: "The longest reply of a model, thinking included, unless another limit is configured."}
  modelAnswerBytes: {value: 1, unit: MiB, doc: "The largest answer that is read from a model's provider. A larger one is an error."}
  modelAttempts: {value: 4, unit: attempts, doc: "How often a request is sent to a provider that says it is busy."}
  modelRetryPause: {value: 1, unit: s, doc: "The usual pause before a busy provider is asked again. It doubles each time, unless the provider names its own."}
  modelCallNesting: {value: 32, unit: levels, doc: "How deeply JSON in a model's text may nest. A deeper object is not taken for a tool call."}
