# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_history
title: History
description: A metric over a period, as recorded by guardian serve.
details: |
  Older history is kept in longer buckets, so a period's edges are those of its buckets. [Watching](../../watch.md#history) has the steps.
effect: read
deadline: query
evidence: [coverage, buckets]
input:
  metric: {type: Metric}
  subject: {type: string, max: 4096, optional: true, doc: "A mount, service or site. By default the highest."}
  since: {type: Moment, default: 24h}
  until: {type: Moment, optional: true, doc: By default now.}
  points: {type: integer, min: 1, max: 1000, default: 24, doc: At most so many.}
statuses:
  UNAVAILABLE: There is no history, or it cannot be read.
  UNKNOWN: Nothing was recorded of this metric in the period.
  RECORDED: There are points.
output:
  metric: {type: Metric}
  subject: {type: string, doc: Empty for the host.}
  otherSubjects: {type: list of string, doc: The metric's others.}
  period: {type: Span, inline: true}
  stepSeconds: {type: integer, doc: The length of a point.}
  points:
    type: list of object
    doc: Oldest first. A time without samples has no point.
    fields:
      time: {type: Time, doc: Its start.}
      mean: {type: number, doc: Of its samples.}
      min: {type: number, doc: The least.}
      max: {type: number, doc: The greatest.}
  unwatched: {type: list of Span, doc: The 5 longest times in which nothing polled.}
examples:
  - it: weighs buckets by their samples when it joins them, and keeps their peak
    given:
      input: {metric: cpuPercent, points: 2}
      buckets:
        buckets:
          - {at: 1772352000, count: 1, total: 10, min: 10, max: 10}
          - {at: 1772352300, count: 3, total: 150, min: 20, max: 90}
          - {at: 1772352900, count: 2, total: 10.5, min: 5, max: 5.5}
    then: {status: RECORDED, stepSeconds: 600, points: [{time: "2026-03-01T08:00:00Z", mean: 40, min: 10, max: 90}, {mean: 5.3}], unwatched: []}
    says: {summary: "peak of 90.0% at 2026-03-01T08:05:00Z"}
  - it: names the times that it knows nothing of
    given:
      input: &cpu {metric: cpuPercent}
      coverage: {watched: [{from: 2026-03-01T08:00:00.000Z, to: 2026-03-01T09:00:00.000Z}]}
      buckets: {buckets: [{at: 1772352000, count: 1, total: 10, min: 10, max: 10}]}
    then: {unwatched: [{from: 2026-02-28T21:00:00.000Z, to: 2026-03-01T08:00:00.000Z}]}
    says: {summary: 11h}
  - it: lists the subjects when the one that was asked for has no history
    given: {input: {metric: diskUsedPercent, subject: /srv}, buckets: {subject: /srv, subjects: [/, /data]}}
    then: {status: UNKNOWN, otherSubjects: [/, /data], points: []}
  - it: says how to get a history
    given: {input: *cpu, coverage: {gap: MISSING}}
    then: {status: UNAVAILABLE}
    says: {summary: guardian serve}
