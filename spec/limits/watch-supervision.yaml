# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Supervision
limits:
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
