# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_health
title: Guardian's sources
description: Whether Guardian can reach systemd, the journal and Docker, with each one's circuit breaker and latency.
details: |
  It probes each source that this host has. The fields outside `sources` are about the system's service manager,
  except that `status` is also `degraded` while another source hangs, refuses connections or answers with an error.
  [Never hang](../../evidence.md#deadlines) explains them.
effect: read
deadline: status
evidence: [sourceProbes]
input: {}
output:
  status: {type: SourceStatus}
  circuit: {type: Circuit}
  circuit_opens_in: {type: string or null, doc: "How long an open breaker will stay open, such as 12s."}
  latency_ms: {type: number or null, doc: Of the latest probe that was answered.}
  latency_p95_ms: {type: number or null, doc: Of the last 100 reads of the status class.}
  recent_failures: {type: integer, doc: Within the breaker's window.}
  uptime_percent: {type: number or null, doc: The share of the last day's probes that were answered.}
  ssh_enabled: {type: boolean, doc: Whether the host is a remote one.}
  ssh_host: {type: string or null, doc: That host.}
  circuit_breaker:
    type: object
    doc: The breaker.
    fields:
      state: {type: Circuit}
      failures: {type: integer, doc: Within its window.}
      last_failure: {type: Time or null, doc: The latest.}
      opened_at: {type: Time or null, doc: Null while it is closed.}
  health_monitor:
    type: object
    doc: The background probe.
    fields:
      consecutive_failures: {type: integer, doc: Probes that failed since the last that did not.}
      last_check: {type: Time or null, doc: The latest probe.}
      degraded: {type: boolean, doc: It probes at the shorter interval.}
  history:
    type: object
    doc: The last day's reads.
    fields:
      commands_24h: {type: integer, doc: How many.}
      success_rate_24h: {type: string or null, doc: Such as 99.5%.}
      avg_latency_by_category:
        type: object
        doc: The mean of each deadline class that was used.
        fields: {status: &mean {type: number, optional: true, doc: Milliseconds.}, query: *mean, heavy: *mean}
      health_trend: {type: string, doc: "improving, stable or degrading: the last hour's probes against the day's."}
  database:
    type: object
    doc: The store.
    fields:
      path: {type: string or null, doc: Null if it cannot be written and nothing outlasts this process.}
      command_history_count: {type: integer, doc: Reads in the last 7 days.}
      health_check_count: {type: integer, doc: Probes in the last day.}
      oldest_command: {type: Time or null, doc: The first of those reads.}
  config:
    type: object
    doc: The settings in force.
    fields:
      ssh_enabled: {type: boolean, doc: Whether the host is a remote one.}
      adaptive_timeout: {type: boolean, doc: Whether deadlines stretch.}
      timeouts:
        type: object
        doc: The deadline of each class.
        fields: {status: &ms {type: integer, doc: Milliseconds.}, query: *ms, action: *ms, heavy: *ms, diagnostic: *ms}
  sources:
    type: list of object
    doc: Each source that this host has.
    fields:
      source: {type: Source}
      status: {type: SourceStatus}
      circuit: {type: Circuit}
      problem: {type: string, optional: true, doc: "Why the probe failed, and the fix."}

examples:
  - it: is healthy while every source answers
    then:
      status: healthy
      circuit: closed
      circuit_opens_in: null
      latency_ms: 1.2
      uptime_percent: 100
      history: {commands_24h: 200, success_rate_24h: 99.5%, health_trend: stable}
      sources: [{source: systemd, status: healthy}, {source: journal, status: healthy}]
  - it: is degraded when systemd has failed lately
    given: {sourceProbes: {manager: {degraded: true}, failures: [2026-03-01T08:58:00Z, 2026-03-01T08:59:00Z]}}
    then: {status: degraded, recent_failures: 2, circuit_breaker: {failures: 2, last_failure: "2026-03-01T08:59:00Z"}}
  - it: is degraded, with the fix, when systemd's probe fails
    given: {sourceProbes: {manager: {gap: DENIED}}}
    then: {status: degraded}
    says: {sources: Run Guardian as a user who may read it.}
  - it: is unhealthy while systemd's breaker is open, and says for how long
    given: {sourceProbes: {manager: {circuit: open, gap: TIMED_OUT}, openForMs: 11200}}
    then: {status: unhealthy, circuit: open, circuit_opens_in: 12s, circuit_breaker: {state: open}}
  - it: leaves out a source that the host does not have
    given: {sourceProbes: {others: [{source: docker, circuit: closed, gap: MISSING}]}}
    then: {status: healthy, sources: [{source: systemd}]}
  - it: stays healthy when another source turns this user away, which is an answer
    given: {sourceProbes: {others: [{source: docker, circuit: closed, gap: DENIED}]}}
    then: {status: healthy, sources: [{status: healthy}, {source: docker, status: degraded}]}
  - it: is degraded while another source hangs
    given: {sourceProbes: {others: [{source: docker, circuit: open, gap: TIMED_OUT}]}}
    then: {status: degraded, circuit: closed, sources: [{status: healthy}, {status: unhealthy}]}
  - it: is degraded while another source answers with an error
    given: {sourceProbes: {others: [{source: docker, circuit: closed, gap: UNREADABLE}]}}
    then: {status: degraded}
  - it: calls the trend degrading when far fewer of the last hour's probes were answered than of the day's
    given: {sourceProbes: {hourProbes: {answered: 50}}}
    then: {history: {health_trend: degrading}}
  - it: calls the trend improving when far more were
    given: {sourceProbes: {dayProbes: {answered: 500}}}
    then: {uptime_percent: 50, history: {health_trend: improving}}
  - it: gives no shares before anything has been recorded
    given: {sourceProbes: {hourProbes: &none {count: 0, answered: 0}, dayProbes: *none, dayReads: *none}}
    then: {uptime_percent: null, history: {commands_24h: 0, success_rate_24h: null, health_trend: stable}}
