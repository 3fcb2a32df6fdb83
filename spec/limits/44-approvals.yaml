# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Approvals, silences and the audit log
limits:
  pendingApprovals: {value: 50, unit: requests, doc: "How many requests may wait for a person at once. A further one is refused."}
  approvalLongestWait: {value: 7, unit: days, doc: "How long a request can wait for a person, whatever `approval_expiry` says."}
  approvalLateAnswerTime: {value: 1, unit: h, doc: "How long after a request has expired an MCP client's answer is still recognised, and told that it is late."}
  silenceLongestTime: {value: 7, unit: days, doc: "How long a silence may last."}
  silenceFindingsShown: {value: 10, unit: findings, doc: "How many of the findings that a silence would mute are shown to the person who approves it."}
  silenceClockSkew: {value: 1, unit: min, doc: "How far in the future a silence may begin and still hold. One that begins later was made while the clock was wrong."}
  auditReadTime: {value: 3, unit: s, doc: "How long a short read of the audit log may take."}
  auditSearchTime: {value: 1, unit: min, doc: "How long a search or verification of the whole audit log may take."}
  auditWriteTime: {value: 20, unit: s, doc: "How long a write to the audit log may take. An action whose intent is not written is refused."}
  auditLockWait: {value: 8, unit: s, doc: "How long a write to the audit log waits for another process to unlock the store."}
  auditOutcomeGraceTime: {value: 30, unit: s, doc: "How long after its deadline a running process may still record an outcome. Beyond it the outcome is recorded as unknown."}
  auditCatchUpTime: {value: 10, unit: s, doc: "How long `guardian pending` and `guardian audit` spend recording the ends of expired and interrupted actions."}
  auditPageRecords: {value: 500, unit: records, doc: "How many records `guardian audit` reads at a time."}
  auditAlertBatchRecords: {value: 100, unit: records, doc: "How many new audit records `guardian serve` turns into alerts at a time."}
  auditReservePieces: {value: 16, unit: files, doc: "How many files the audit log holds in reserve for a full disk."}
  auditReservePieceBytes: {value: 256, unit: KiB, doc: "The size of each of those files."}
  auditReserveTime: {value: 10, unit: s, doc: "How long making that reserve may take."}
