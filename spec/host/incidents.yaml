# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_incidents
title: Incidents
description: What went wrong in a period, such as last night, and what was done. Recorded by guardian serve.
details: |
  [Watching](../../watching.md#incidents) says when an incident opens and closes.
effect: read
deadline: query
evidence: [coverage, incidents]
input:
  since: {type: Moment, default: 24h}
  until: {type: Moment, optional: true, doc: By default now.}
  limit: {type: integer, min: 1, max: 200, default: 10, doc: How many.}
statuses:
  UNAVAILABLE: There is no history, or it cannot be read.
  ONGOING: An incident of the period is not over.
  ENDED: There were incidents, and all are over.
  UNKNOWN: None was recorded, but part of the period was not watched.
  QUIET: The whole period was watched, and nothing happened.
output:
  period: {type: Span, inline: true}
  incidents: {type: list of Incident, doc: "Newest first. Over the limit, those that are not over and those that were critical are kept first."}
  omitted: {type: Count, doc: Those left off.}
  unwatched: {type: list of Span, doc: The 5 longest times in which nothing polled.}
caveats:
  stopped: guardian serve is not polling, so an incident that shows as open may be over. host_triage has the present.
examples:
  - it: is quiet after a night that was watched
    then: {status: QUIET, incidents: [], limitations: []}
  - it: does not call a night quiet that it did not see all of
    given:
      coverage: {watched: [{from: 2026-02-28T20:00:00.000Z, to: 2026-03-01T02:00:00.000Z}, {from: 2026-03-01T02:30:00.000Z, to: 2026-03-01T09:00:00.000Z}]}
    then: {status: UNKNOWN, unwatched: [{from: 2026-03-01T02:00:00.000Z, to: 2026-03-01T02:30:00.000Z}]}
    says: {summary: 30m}
  - it: overlooks a restart of a few seconds
    given:
      coverage: {watched: [{from: 2026-02-28T20:00:00.000Z, to: 2026-03-01T02:00:00.000Z}, {from: 2026-03-01T02:00:09.000Z, to: 2026-03-01T08:59:57.000Z}]}
    then: {status: QUIET}
  - it: keeps an outage before a newer warning
    given:
      input: {limit: 1}
      incidents:
        incidents:
          - {<<: &failed {kind: UNIT_FAILED, subject: {type: unit, name: redis.service}}, id: new, state: closed, severity: WARNING, openedAt: 2026-03-01T05:00:00.000Z, endedAt: 2026-03-01T05:01:00.000Z}
          - {<<: *failed, id: old, state: closed, severity: CRITICAL, summary: Redis was killed., openedAt: 2026-03-01T03:00:00.000Z, endedAt: 2026-03-01T03:12:00.000Z}
    then: {status: ENDED, incidents: [{id: old}], omitted: 1}
    says: {summary: "for 12m: Redis was killed."}
  - it: says when an open incident is no longer watched
    given: {coverage: {watching: false}, incidents: {incidents: [{<<: *failed, state: open, severity: CRITICAL, openedAt: 2026-03-01T03:00:00.000Z}]}}
    then: {status: ONGOING}
    says: {limitations: not polling}
  - it: says why it cannot tell
    given: {coverage: {gap: DENIED}}
    then: {status: UNAVAILABLE}
    says: {summary: may not be read}
