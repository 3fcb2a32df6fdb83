# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The HTTP server
limits:
  serveConnections: {value: 1024, unit: connections, doc: "How many connections guardian serve accepts at once. Others wait."}
  serveEventStreams: {value: 768, unit: streams, doc: "How many event streams may be open, which leaves connections for everything else. One more gets 503."}
  serveRequests: {value: 64, unit: requests, doc: "How many requests of viewers and agents run at once, besides streams and steps. One more gets 429. Supervisors are not counted."}
  serveWriteTimeout: {value: 15, unit: s, doc: "How long a client may take nothing of an answer before it is dropped."}
  serveHeaderTimeout: {value: 5, unit: s, doc: "How long a client may take to send a request's headers."}
  serveReadTimeout: {value: 15, unit: s, doc: "How long a client may take to send a whole request."}
  serveIdleTimeout: {value: 30, unit: s, doc: "How long an idle connection is kept open."}
  serveHeaderBytes: {value: 16, unit: KiB, doc: "The largest headers of a request."}
  serveStoreTimeout: {value: 10, unit: s, doc: "How long the store may take over a request for uptime or incidents."}
  serveTokenReadTimeout: {value: 3, unit: s, doc: "How long a request waits for the tokens to be read. After that, those that were read last are used."}
  eventStreamBacklog: {value: 32, unit: events, doc: "How many events a stream may fall behind before it is closed."}
  eventStreamLogLines: {value: 200, unit: lines, doc: "How many lines of the journal a new event stream starts with."}
  eventStreamKeepAlive: {value: 15, unit: s, doc: "How often a comment is sent on an event stream, so that proxies keep it open."}
  eventStreamTokenCheck: {value: 2, unit: s, doc: "How often open streams are checked for a revoked token."}
  fleetSummaryHosts: {value: 5, unit: hosts, doc: "How many hosts each sentence of the dashboard's summary of a fleet names."}
