# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Verdicts of host_requests
limits:
  requestsRecent: {value: 5, unit: min, doc: "How long ago something may have last happened and still be going on."}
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
