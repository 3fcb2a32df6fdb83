# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: When a site counts as failing
limits:
  probedRoutes: {value: 8, unit: routes, doc: "The routes of one site that get a request. `notChecked` names a site that has more."}
  explainedRequests: {value: 50, unit: requests, doc: "The failed requests to one proxy whose reason is looked up in its log."}
  requestLogLead: {value: 100, unit: ms, doc: "How long before a request a log line still counts as being about it."}
  requestLogLag: {value: 1100, unit: ms, doc: "How long after the request it does."}
  refusalStreak: {value: 3, unit: requests, doc: "A 400 or a 403 on a page that used to work is a fault once visitors have met it this often. For a 404, once is enough."}
  failureStreak: {value: 3, unit: requests, doc: "A page that has worked, or that a gateway fails, counts as failing after this many failures in a row in the access log."}
  unprovenFailureStreak: {value: 8, unit: requests, doc: "A page that is not known to have worked needs this many server errors in a row."}
  failingPages: {value: 5, unit: pages, doc: "The failing pages that are taken from one proxy's access logs."}
  burstRequests: {value: 30, unit: requests, doc: "The latest requests for a page that are looked at to see whether it fails now and then."}
  burstFailures: {value: 5, unit: requests, doc: "How many of those must have failed."}
  burstFailedPercent: {value: 40, unit: "%", doc: "The share that must have failed, counted from the first failure."}
