# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Supervision, the proxy and traces
limits:
  # Supervision
  trustStartScore: {value: 50, unit: points, doc: "Every agent's first score."}
  trustHighestScore: {value: 100, unit: points, doc: "The highest score. No credit is saved up beyond it."}
  trustJuniorFrom: {value: 30, unit: points, doc: "The score from which an agent is Junior (tier 1). Below it, every action needs a person."}
  trustTrustedFrom: {value: 60, unit: points, doc: "The score from which an agent is Trusted (tier 2)."}
  trustSeniorFrom: {value: 80, unit: points, doc: "The score from which an agent is Senior (tier 3)."}
  trustGainCompleted: {value: 8, unit: points, doc: "What an agent gains by a run that ends cleanly."}
  trustGainApproved: {value: 2, unit: points, doc: "What an agent gains when a person approves its request."}
  trustLossRejected: {value: 5, unit: points, doc: "What an agent loses when a person rejects its request."}
  trustLossKilled: {value: 10, unit: points, doc: "What an agent loses when its run is killed."}
  trustLossTripped: {value: 15, unit: points, doc: "What an agent loses when its breaker trips."}
  trustLossInjection: {value: 20, unit: points, doc: "What an agent loses when the shield quarantines its run."}
  trustRewardPeriod: {value: 24, unit: h, doc: "The period in which supervision.rewardedRuns runs earn trust."}
  trustHistoryEntries: {value: 100, unit: entries, doc: "How many of an agent's latest changes of trust get_agent_trust lists."}
  runDefaultBudget: {value: 0.05, unit: dollars, doc: "What a run may cost if its program reports costs and supervision.maxCost is not set. It does not apply to estimates, by which one large file would end a run."}
  bytesPerToken: {value: 4, unit: bytes, doc: "How many bytes count as a token, where a program does not report its tokens."}
  runsPerAgent: {value: 1000, unit: runs, doc: "How many runs one agent may have open."}
  runOpenSteps: {value: 1000, unit: steps, doc: "A step that still has no result this many steps later is given up."}
  runSilence: {value: 24, unit: h, doc: "How long a run that a program opened over HTTP may be silent before it is ended."}
  runInterventions: {value: 50, unit: entries, doc: "How many of the latest acts of people a run lists."}
  runPendingNotes: {value: 20, unit: notes, doc: "How many notes wait for a run's agent. Older ones are dropped."}
  runMemoryBytes: {value: 64, unit: KiB, doc: "The largest memory of a run, and the largest arguments of a call that a person puts in the place of the agent's."}
  runOverrideNoteBytes: {value: 2000, unit: bytes, doc: "How much of the arguments of such a call the agent is shown."}
  runHeldCallPoll: {value: 100, unit: ms, doc: "How often a call that is held looks for a person's answer."}
  runOrphanCheck: {value: 5, unit: s, doc: "How often the requests of agents that have gone are withdrawn."}
  runSaveDelay: {value: 50, unit: ms, doc: "How long steps are gathered before they are stored. A kill loses those of the last such period."}
  runUnsavedSteps: {value: 2000, unit: steps, doc: "How many of a run's steps wait to be stored. Older ones are dropped."}
  runStepsBeforeStored: {value: 20, unit: steps, doc: "How many steps are kept of a run that is not in the store yet."}
  runStoreWait: {value: 1, unit: s, doc: "How long a supervised call waits for the store."}
  runStoreBackoff: {value: 2, unit: s, doc: "How long supervision leaves the store alone after it has failed to answer."}
  stepStoredStringBytes: {value: 500, unit: bytes, doc: "How much of a result, and of each string in a call's arguments, is stored."}
  stepApprovalStringBytes: {value: 4000, unit: bytes, doc: "How much of each string in a call's arguments the person who approves it is shown."}
  stepArgumentsFactor: {value: 8, unit: times, doc: "How much longer than one such string a call's arguments may be in all."}
  demoRuns: {value: 20, unit: runs, doc: "How many demonstrations run at once."}
  demoApprovalExpiry: {value: 5, unit: min, doc: "How long the request of a demonstration waits for a person."}

  # The loop breaker and the shield
  loopRememberedSteps: {value: 64, unit: steps, doc: "How many steps the breaker remembers. Three rounds of the longest cycle must fit."}
  loopCallsWithoutResults: {value: 16, unit: calls, doc: "After this many calls with no result reported, the breaker judges calls without their results."}
  loopRepeatWindow: {value: 6, unit: steps, doc: "How many steps, the next call included, are searched for a repeated call."}
  loopRepeats: {value: 3, unit: calls, doc: "The breaker trips at this many equal calls that make no progress."}
  loopPollingWindow: {value: 16, unit: steps, doc: "How many steps are searched for a repeated call when the agent seems to be waiting for something."}
  loopPollingRepeats: {value: 5, unit: calls, doc: "The breaker trips at this many equal calls when the agent seems to be waiting for something."}
  loopRewordingWindow: {value: 10, unit: steps, doc: "How many steps are searched for the same question in other words."}
  loopLooseRewordings: {value: 4, unit: calls, doc: "The breaker trips at this many calls that are only loosely alike and bring nothing new."}
  loopLongestCycle: {value: 16, unit: steps, doc: "The longest cycle of calls that the breaker finds."}
  loopShortCycle: {value: 4, unit: steps, doc: "A cycle of waiting calls that is no longer than this may go round once more than a longer one."}
  loopWanderSteps: {value: 24, unit: steps, doc: "The breaker trips after this many steps with nothing new, if they use only a few calls."}
  loopWanderCalls: {value: 8, unit: calls, doc: "How many different calls count as only a few."}
  loopComparedTextBytes: {value: 512, unit: bytes, doc: "The longest argument that is compared by its wording. A longer one must be equal."}
  loopEmptyResultBytes: {value: 256, unit: bytes, doc: "The longest result that can count as saying that nothing was found."}
  loopCycleRounds: {value: 2, unit: rounds, doc: "How often a cycle of calls may go round unchanged."}
  loopWaitingCycleRounds: {value: 3, unit: rounds, doc: "The same, for a long cycle in which the agent seems to be waiting for something."}
  loopArgumentNesting: {value: 64, unit: levels, doc: "How deep into a call's arguments the breaker reads."}
  loopComparedWords: {value: 32, unit: words, doc: "How many words of a call's arguments are compared with another call's."}
  loopStatusBytes: {value: 512, unit: bytes, doc: "How far into a result the breaker looks for a status such as pending."}
  loopToolsNamed: {value: 4, unit: tools, doc: "How many tools the reason for a trip names."}
  shieldPassMark: {value: 1000, unit: points, doc: "The score at which the shield flags a short text that no rule fits. Each 100 points multiply the odds of an attack by e."}
  shieldShortTextBytes: {value: 256, unit: bytes, doc: "Beyond this length, a text needs a higher score, since more of it could reach the mark by chance."}
  shieldLengthPoints: {value: 200, unit: points, doc: "How much higher that score is each time that the text is e times as long."}
  shieldScoreWindow: {value: 30, unit: words, doc: "How many words in a row are scored together."}
  shieldProseBytes: {value: 32, unit: bytes, doc: "A string with no space counts as prose beyond this length, when an injection is spread over several strings."}
  shieldLooseRuleBytes: {value: 4, unit: KiB, doc: "The longest text to which the shield applies its loose rules."}
  shieldEncodingLayers: {value: 3, unit: layers, doc: "How many encodings inside one another, such as base64 and hex, the shield undoes."}
  shieldEscapeLayers: {value: 3, unit: layers, doc: "How many layers of escapes the shield undoes."}

  # The MCP proxy
  mcpProxyRequests: {value: 1024, unit: requests, doc: "How many of a client's requests may be unanswered. One more is refused."}
  mcpProxyMessageBytes: {value: 64, unit: MiB, doc: "The longest message. A longer one ends the connection, since it can be neither scanned nor skipped."}
  mcpProxyDrain: {value: 30, unit: s, doc: "How long running requests may take after the client's input has ended."}
  mcpProxyLastOutput: {value: 1, unit: s, doc: "How long the proxy waits for the last output of a server that it has stopped."}
  mcpProxyStopGrace: {value: 1, unit: s, doc: "How long the server has to end before SIGTERM, and again before SIGKILL."}
  mcpProxyListTimeout: {value: 10, unit: s, doc: "How long the proxy waits for the server's list of tools. A tool that is not listed counts as one that changes things."}
  mcpProxyToolsPerPage: {value: 10000, unit: tools, doc: "How many tools are read from one page of the server's list."}

  # Traces
  traceExportTime: {value: 10, unit: s, doc: "How long all the attempts at one batch of spans may take, unless OTEL_EXPORTER_OTLP_TIMEOUT is set. Then the batch is dropped."}
  traceAttempts: {value: 4, unit: attempts, doc: "How often a batch is sent to a collector that is busy or cannot be reached, before it is dropped."}
  traceRetryPause: {value: 200, unit: ms, doc: "The usual pause before a batch's second attempt. It doubles each time, and the collector may ask for a longer one."}
  traceFlushTime: {value: 2, unit: s, doc: "How long Guardian waits at its exit for queued spans to be sent. The rest are dropped."}
  traceQueueSpans: {value: 500000, unit: spans, doc: "The longest queue of spans. A greater OTEL_BSP_MAX_QUEUE_SIZE counts as this."}
