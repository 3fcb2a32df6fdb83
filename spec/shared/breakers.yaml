# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Circuit:
    type: enum
    doc: The state of a circuit breaker.
    values:
      closed: Reads go through.
      open: Reads fail at once.
      half_open: A few reads go through, to see whether the source is back.
  SourceStatus:
    type: enum
    doc: How well a source answers.
    values:
      healthy: It answers.
      degraded: The probe or a recent read failed, or it is recovering.
      unhealthy: Its breaker is open.

  ReadTotals:
    type: object
    doc: Reads or probes of the system's service manager in some period.
    fields:
      count: {type: Count, doc: How many.}
      answered: {type: Count, doc: How many were answered.}
  SourceProbes:
    type: object
    doc: What Guardian knows of its own live sources, just after it has probed them.
    fields:
      manager: {type: SourceProbe, doc: The system's service manager. All the other fields but others are about it.}
      others: {type: list of SourceProbe, doc: "The other sources, those that the host does not have included."}
      latencyMs: {type: number or null, doc: Of the latest probe that was answered.}
      latencyP95Ms: {type: number or null, doc: Of the latest reads of the status class.}
      failures: {type: list of Time, default: [], doc: "Those within the breaker's window, oldest first."}
      openedAt: {type: Time or null, doc: When the breaker opened.}
      openForMs: {type: integer, default: 0, doc: How much longer an open breaker stays open.}
      failedProbes: {type: Count, default: 0, doc: Since the last that was answered.}
      probedAt: {type: Time or null, doc: The latest probe.}
      hourProbes: {type: ReadTotals, doc: The last hour's probes.}
      dayProbes: {type: ReadTotals, doc: The last day's probes.}
      dayReads: {type: ReadTotals, doc: The last day's reads.}
      weekReads: {type: Count, default: 0, doc: The reads of the last 7 days.}
      oldestRead: {type: Time or null, doc: The first of those.}
  SourceProbe:
    type: object
    doc: One live source.
    fields:
      source: {type: Source}
      circuit: {type: Circuit}
      degraded: {type: boolean, default: false, doc: "It has failed lately, and is probed at the shorter interval."}
      gap: {type: Gap or null, doc: Why the probe failed.}

evidence:
  sourceProbes:
    type: SourceProbes
    typical:
      manager: {source: systemd, circuit: closed}
      others: [{source: journal, circuit: closed}]
      latencyMs: 1.234
      hourProbes: {count: 100, answered: 100}
      dayProbes: {count: 1000, answered: 1000}
      dayReads: {count: 200, answered: 199}
