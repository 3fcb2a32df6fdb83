# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_requests
title: Requests
description: "From access logs: failed and slow requests by path, when it began, and floods."
details: |
  It reads the access logs of nginx, Apache, Caddy, HAProxy and Traefik in the formats that their configs give.
  [Requests](../../questions.md#requests) says how the logs are found and judged.
effect: read
deadline: query
evidence: [clock, requests]
input:
  site: {type: Label, optional: true, doc: Only this site.}
  since: {type: Since, default: 1h}

statuses:
  CRITICAL: At least half of a site's requests fail now.
  WARNING: "A path or a site fails or is slow, clients give up, nothing gives a page, or a client floods."
  UNAVAILABLE: No proxy was found, or none keeps an access log.
  UNKNOWN: "Too few requests were logged, or a log was not wholly read or understood."
  RECOVERED: "There were failures, slowness or a flood, and they are over."
  HEALTHY: Every log was read, and shows none of these.

thresholds:
  failedRequestPercent:
    doc: The share of the requests for a path or a site that got a server error.
    above: 5
    step: 1
    within: HEALTHY
    crossed: WARNING
    probe:
      requests: {paths: [{request: GET /cart, requests: 1000, failed: $(x * 10), lastFailedAt: 2026-03-01T08:59:00.000Z}]}
  slowRequestSeconds:
    doc: The mean duration of the requests for a path.
    above: 2
    within: HEALTHY
    crossed: WARNING
    probe:
      requests: {paths: [{request: GET /search, requests: 50, timed: 50, meanSeconds: $(x)}]}
  floodRequestsPerMinute:
    doc: The requests of one client in its busiest minute, if it sent at least a fifth of all.
    above: 600
    step: 1
    within: HEALTHY
    crossed: WARNING
    probe:
      requests: {clients: [{address: 203.0.113.9, requests: 900, perMinute: $(x), lastAt: 2026-03-01T08:59:00.000Z}]}

output:
  from: {type: Time, doc: The start of the time that was asked for.}
  requests: {type: Count, doc: "Those that were counted, without Guardian's own."}
  failed: {type: Count, doc: "Those with a status from 500 up, other than 501 and 505."}
  began: {type: Time, optional: true, doc: When the trouble that the summary names first began.}
  byStatus: {type: list of RequestStatus, doc: "The 8 commonest, server errors first."}
  medianSeconds: {type: number, optional: true, doc: To within 5%.}
  p95Seconds: {type: number, optional: true, doc: 95% took no longer.}
  failing:
    type: list of object
    doc: The 5 paths that fail most. Those that still fail come first.
    fields:
      site: {type: string, optional: true, doc: Absent if the log does not say.}
      request: {type: string, doc: "The method and the path, with :id for ids and tokens."}
      requests: {type: Count}
      failed: {type: Count}
      status: {type: integer, doc: Of the latest failure.}
      began: {type: Time, optional: true, doc: The start of its latest run of failures.}
      last: {type: Time, optional: true, doc: Its latest failure.}
  slowest:
    type: list of object
    doc: The 5 paths with the longest mean duration.
    fields:
      site: {type: string, optional: true, doc: Absent if the log does not say.}
      request: {type: string, doc: The method and the path.}
      requests: {type: Count}
      meanSeconds: {type: number, doc: The mean duration.}
      longestSeconds: {type: number, doc: The longest.}
      upstreamSeconds: {type: number, optional: true, doc: "The mean wait for the backend, if the log has it."}
  refused:
    type: list of object
    doc: The 3 paths with the most statuses from 400 to 498.
    fields:
      site: {type: string, optional: true, doc: Absent if the log does not say.}
      request: {type: string, doc: The method and the path.}
      refused: {type: Count}
      status: {type: integer, doc: Of one of them.}
  flood: {type: RequestClient, optional: true, doc: The client that floods.}
  logs: {type: list of string, doc: The 5 logs that gave the most requests.}
  notChecked: {type: list of Unchecked, doc: "What could not be read, and what to do."}
  next: {type: NextStep, optional: true, doc: How to find the cause.}

limitations:
  - Only what the proxies logged. A request that still hangs is in no log yet.
caveats:
  approximate: There were too many paths or clients to keep them all, so the counts of rare ones may be too low.

examples:
  - it: is healthy when requests are answered
    then: {status: HEALTHY, requests: 1000, failed: 0, byStatus: [{status: 200, count: 1000}], notChecked: []}
  - it: names a path that fails for most requests, and dates it from its run and not from a stray error
    given:
      requests:
        statuses: &some [{status: 200, count: 960}, {status: 500, count: 40}]
        paths:
          - &cart
            site: shop.example
            request: POST /cart/:id
            requests: 90
            failed: 40
            recentRequests: 20
            recentFailed: 16
            failedStatus: 500
            lastFailedAt: 2026-03-01T08:59:50.000Z
            lastWorkedAt: 2026-03-01T08:59:55.000Z
            periods:
              - {from: 2026-03-01T08:05:00.000Z, requests: 10, failed: 1, firstFailedAt: 2026-03-01T08:05:10.000Z}
              - {from: 2026-03-01T08:10:00.000Z, requests: 30}
              - {from: 2026-03-01T08:50:00.000Z, requests: 30, failed: 23, firstFailedAt: 2026-03-01T08:50:12.000Z}
              - {from: 2026-03-01T08:59:00.000Z, requests: 20, failed: 16, firstFailedAt: 2026-03-01T08:59:01.000Z}
    then:
      status: WARNING
      failed: 40
      began: 2026-03-01T08:50:12.000Z
      failing: [{request: "POST /cart/:id", failed: 40, status: 500}]
      next: {tool: host_triage}
    says: {summary: "POST /cart/:id"}
  - it: is critical when a site fails most of its requests now
    given: {requests: {statuses: *some, sites: [{<<: *cart, request: ""}]}}
    then: {status: CRITICAL}
  - it: tells a burst that is over
    given: {requests: {statuses: *some, paths: [{<<: *cart, recentFailed: 0, lastFailedAt: 2026-03-01T08:51:00.000Z}]}}
    then: {status: RECOVERED}
  - it: does not take silence for a recovery
    given:
      requests:
        paths: [{<<: *cart, recentRequests: 0, recentFailed: 0, lastFailedAt: 2026-03-01T08:51:00.000Z, lastWorkedAt: 2026-03-01T08:10:00.000Z}]
    then: {status: WARNING}
  - it: lets scanners be
    given:
      requests:
        statuses: [{status: 200, count: 300}, {status: 404, count: 699}, {status: 500, count: 1}]
        paths:
          - {request: GET /wp-login.php, requests: 699, refused: 699, refusedStatus: 404}
          - {request: GET /:id, requests: 1, failed: 1, failedStatus: 500, lastFailedAt: 2026-03-01T08:59:00.000Z}
    then: {status: HEALTHY, refused: [{request: GET /wp-login.php, status: 404}]}
  - it: warns when nothing gives a page
    given: {requests: {statuses: [{status: 403, count: 1000}]}}
    then: {status: WARNING}
  - it: cannot tell from a scanner's few requests whether a site works
    given: {requests: {statuses: [{status: 404, count: 2}]}}
    then: {status: UNKNOWN}
  - it: warns when clients give up waiting
    given: {requests: {statuses: [{status: 200, count: 600}, {status: 499, count: 400}]}}
    then: {status: WARNING}
    says: {summary: gave up}
  - it: says that a slow path waits for its backend, and since when
    given:
      requests:
        paths:
          - request: GET /search
            requests: 1000
            timed: 1000
            meanSeconds: 0.3
            longestSeconds: 9
            upstreamSeconds: 0.29
            periods:
              - {from: 2026-03-01T08:10:00.000Z, requests: 960, meanSeconds: 0.1}
              - {from: 2026-03-01T08:58:00.000Z, requests: 40, meanSeconds: 5}
    then: {status: WARNING, began: 2026-03-01T08:58:00.000Z, slowest: [{request: GET /search, upstreamSeconds: 0.29}]}
    says: {summary: backend}
  - it: takes the one private address of all requests for a proxy in front
    given: {requests: {clients: [{address: 172.17.0.1, requests: 1000, perMinute: 1000, lastAt: 2026-03-01T08:59:00.000Z}]}}
    then: {status: HEALTHY}
  - it: says how to add the timing that a format lacks
    given: {requests: {medianSeconds: null, p95Seconds: null, logs: [&log {name: /a.log, engine: nginx, requests: 1000, untimed: 1000}]}}
    then: {status: HEALTHY}
    says: {notChecked: $request_time, summary: no timing}
  - it: is unknown when one log may not be read
    given: {requests: {logs: [*log, {name: /b.log, engine: nginx, gap: DENIED}]}}
    then: {status: UNKNOWN}
  - it: is unknown when lines are not understood
    given: {requests: {logs: [{<<: *log, notUnderstood: 500}]}}
    then: {status: UNKNOWN}
  - it: is unknown when the proxy has stopped since
    given: {requests: {logs: [{<<: *log, stopped: true}]}}
    then: {status: UNKNOWN}
  - it: is unknown for one site of a log that does not name them
    given: {input: {site: shop.example}, requests: {logs: [{<<: *log, unattributed: 1000}]}}
    then: {status: UNKNOWN}
    says: {notChecked: $host}
  - it: is unknown when nothing was logged
    given: {requests: {statuses: [], sites: [], logs: [{name: /a.log, engine: nginx}]}}
    then: {status: UNKNOWN, requests: 0}
  - it: lists the sites when none has the name
    given: {input: {site: blog.example}, requests: {statuses: [], sites: [], logs: []}}
    then: {status: UNKNOWN}
    says: {summary: shop.example}
  - it: says how to turn a log on
    given: {requests: {statuses: [], sites: [], logs: [{name: shop.example, engine: caddy, problem: unlogged}]}}
    then: {status: UNAVAILABLE}
    says: {notChecked: Caddyfile}
