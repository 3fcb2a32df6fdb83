# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  RequestLog:
    type: object
    doc: Where a proxy writes down a site's requests, and how.
    fields:
      to:
        type: enum
        doc: The kind of place.
        values:
          file: A file.
          output: The proxy's standard output or error.
          syslog: The host's own syslog.
          elsewhere: "A pipe, another host, or a file whose name has variables."
      file: {type: string, default: "", doc: The file's path.}
      format: {type: string, default: "", doc: "As the config spells it. Empty for a built-in one. Of Caddy, the duration_format."}
      conditional: {type: boolean, default: false, doc: Only some requests are written.}
  RequestPeriod:
    type: object
    doc: The requests in one sixtieth of the time that was asked for.
    fields:
      from: {type: Time}
      requests: {type: Count, default: 0, doc: All of them.}
      failed: {type: Count, default: 0, doc: Those with a server error.}
      firstFailedAt: {type: Time or null, doc: The first of those.}
      meanSeconds: {type: number or null, doc: Of those that were timed.}
  RequestGroup:
    type: object
    doc: The requests for one site, or for one of its paths.
    fields:
      site: {type: string, default: "", doc: Empty if the log does not tell its sites apart.}
      request: {type: string, default: "", doc: The method and the folded path. Empty for a whole site.}
      requests: {type: Count, default: 0, doc: All of them.}
      failed: {type: Count, default: 0, doc: Those with a server error.}
      refused: {type: Count, default: 0, doc: Those with a status from 400 to 498.}
      recentRequests: {type: Count, default: 0, doc: Those of the last five minutes.}
      recentFailed: {type: Count, default: 0, doc: Those of them that failed.}
      failedStatus: {type: integer, default: 0, doc: Of the latest failure.}
      refusedStatus: {type: integer, default: 0, doc: Of one refusal.}
      lastFailedAt: {type: Time or null, doc: The latest failure.}
      lastWorkedAt: {type: Time or null, doc: The latest status below 400.}
      timed: {type: Count, default: 0, doc: Those whose duration was logged.}
      meanSeconds: {type: number, default: 0, doc: Their mean duration.}
      longestSeconds: {type: number, default: 0, doc: Their longest.}
      upstreamSeconds: {type: number or null, doc: The mean wait for the backend.}
      periods: {type: list of RequestPeriod, default: [], doc: "Those that had requests, oldest first."}
  RequestStatus:
    type: object
    doc: How many requests got one status.
    fields:
      status: {type: integer, doc: The HTTP status. 0 is a request that got no answer.}
      count: {type: Count}
  RequestClient:
    type: object
    doc: The requests from one address.
    fields:
      address: {type: string, doc: Its IP address.}
      requests: {type: Count}
      perMinute: {type: Count, doc: At its busiest.}
      lastAt: {type: Time, doc: Its latest request.}
  RequestLogReading:
    type: object
    doc: How reading one access log went.
    fields:
      name: {type: string, doc: "Its file, or whose output it is."}
      proxy: {type: string, default: "", doc: The unit or container that writes it.}
      engine: {type: Engine}
      stopped: {type: boolean, default: false, doc: That proxy does not run.}
      gap: {type: Gap or null}
      problem:
        type: enum or null
        doc: What else keeps its requests from being counted.
        values:
          unlogged: The config has no access log for the site.
          elsewhere: "It goes to a pipe, to another host or to a file whose name has variables, where Guardian cannot follow."
          format: "Its format lacks the time, the path or the status."
          compression: A rotated file of that time is compressed with something other than gzip.
          unfinished: "It holds more than one call can read, so only a part was counted. Ask for a shorter time."
          withheld: The config's deny list withholds its proxy.
      conditional: {type: boolean, default: false, doc: Only some requests are written to it.}
      requests: {type: Count, default: 0, doc: Those that were counted.}
      untimed: {type: Count, default: 0, doc: Those of them without a duration.}
      unattributed: {type: Count, default: 0, doc: Those of them that may be of any of several sites.}
      notUnderstood: {type: Count, default: 0, doc: Lines that fit no format.}
  Requests:
    type: object
    doc: What the access logs say of a stretch of time.
    fields:
      from: {type: Time}
      knownSites: {type: list of string, default: [], doc: Those that a proxy serves.}
      omissions: {type: list of Omission, default: [], doc: What could hide a log.}
      logs: {type: list of RequestLogReading, default: [], doc: Each log of the sites that were asked for.}
      lastAt: {type: Time or null, doc: The latest request.}
      statuses: {type: list of RequestStatus, default: [], doc: Each status that was seen.}
      medianSeconds: {type: number or null, doc: Of the requests that were timed.}
      p95Seconds: {type: number or null, doc: 95% of them took no longer.}
      sites: {type: list of RequestGroup, default: [], doc: Each that had requests.}
      paths: {type: list of RequestGroup, default: [], doc: "Those with the most failures, refusals or time."}
      clients: {type: list of RequestClient, default: [], doc: "The busiest, busiest first."}
      approximate: {type: boolean, default: false, doc: There were too many paths or clients to keep the rare ones.}

evidence:
  requests:
    type: Requests
    typical:
      from: 2026-03-01T08:00:00.000Z
      knownSites: [shop.example]
      logs: [{name: /var/log/nginx/access.log, proxy: nginx.service, engine: nginx, requests: 1000}]
      lastAt: 2026-03-01T08:59:59.000Z
      statuses: [{status: 200, count: 1000}]
      medianSeconds: 0.02
      p95Seconds: 0.1
      sites: [{site: shop.example, requests: 1000, recentRequests: 80, lastWorkedAt: 2026-03-01T08:59:59.000Z}]
