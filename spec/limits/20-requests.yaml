# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Access logs and requests
limits:
  # Access logs
  accessLogLineBytes:
    value: 64
    unit: KiB
    doc: "The longest line of an access log that is sure to be read whole."
  accessLogBlockBytes:
    value: 512
    unit: KiB
    doc: "The most that is read of an access log at once. A file is given up if no line in so much of it is understood."
  accessLogRotations:
    value: 400
    unit: files
    doc: "How many rotated files of one access log are considered. Of more, the first and last by name are considered."
  accessLogGzipCost:
    value: 8
    unit: times
    doc: "How many times a byte of a gzipped access log counts against what one call may read. It is about how much smaller gzip makes a log."
  accessLogDisorder:
    value: 1
    unit: h
    doc: "How far out of order the lines of a gzipped access log may be and still be counted. Apache and Traefik date a request from its start."
  accessLogPaths:
    value: 2000
    unit: paths
    doc: "How many paths are counted at once. Beyond that the least important half is dropped, and the counts are marked approximate."
  accessLogClients:
    value: 4000
    unit: clients
    doc: "How many clients are counted at once. Beyond that the quieter half is dropped, and the counts are marked approximate."
  accessLogPeriods:
    value: 60
    unit: periods
    doc: "Into how many equal periods the time is divided, to tell when failures began and how fast a client sent requests."
  accessLogPathsPerMeasure:
    value: 10
    unit: paths
    doc: "How many paths are kept for each measure, such as failures or time spent."
  accessLogFewestTimed:
    value: 5
    unit: requests
    doc: "A path with fewer timed requests is ranked for slowness as if it had this many, so that one slow request does not put it first."
  accessLogBusiestClients:
    value: 3
    unit: clients
    doc: "How many of the busiest clients are kept."

  # Verdicts of host_requests
  requestsRecent: {value: 5, unit: min, doc: "How new a request has to be to count as recent, and trouble to count as still going on."}
  requestFailuresToJudge: {value: 3, unit: requests, doc: "Fewer failures may be one visitor's own doing, and count only if they are half of a site's requests."}
  requestRunToJudge: {value: 5, unit: requests, doc: "The requests that make a run of slow or failing ones count, and the quick ones that end a slow run."}
  requestsThatEndRun: {value: 20, unit: requests, doc: "After so many good requests in a row, earlier trouble is another matter."}
  siteFailingPercent: {value: 50, unit: "%", doc: "A site is critical when this share of its recent requests has failed."}
  abandonedRequestsToJudge: {value: 5, unit: requests, doc: "The fewest requests that clients gave up on which give a warning."}
  abandonedRequestsPercent: {value: 20, unit: "%", doc: "The share of all requests that those must be."}
  unservedRequestsToWarn: {value: 20, unit: requests, doc: "If no request got a page or a redirect, so many give a warning. Fewer may be one scanner's, and the verdict is UNKNOWN."}
  floodSharePercent: {value: 20, unit: "%", doc: "The share of all requests that one address must have sent to count as a flood."}
  strayLogLinesPercent: {value: 1, unit: "%", doc: "With more lines that cannot be understood, against those that can, an access log may hide a failure."}
  requestPathsListed: {value: 5, unit: paths, doc: "The failing paths, and the slowest, that are listed."}
  refusedPathsListed: {value: 3, unit: paths, doc: "The paths with the most 4xx answers that are listed."}
  requestStatusesListed: {value: 8, unit: statuses, doc: "The HTTP statuses that are listed, failures first."}
  requestLogsListed: {value: 5, unit: logs, doc: "The access logs that are named."}
  requestGapsListed: {value: 4, unit: entries, doc: "The entries of notChecked. The rest are counted."}
  pathSegmentsShown: {value: 6, unit: segments, doc: "The segments of a request's path that are shown. The rest become *."}
  pathSegmentBytes: {value: 32, unit: bytes, doc: "A longer segment of a path is shown as :id."}
  pathSegmentWords: {value: 4, unit: words, doc: "A segment of more words is shown as :id."}
  pathWordLetters: {value: 18, unit: letters, doc: "A segment with a longer word is shown as :id."}
