# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Triage
limits:
  changeBeforeOutage: {value: 30, unit: min, doc: "How long before an outage a change to the failing node is still named with it."}
  redisMemoryRoom: {value: 6, unit: times, doc: "The edit that doubles a full Redis's `maxmemory` is offered only if the host's free memory, and the server's own limit, are this many times the present value."}
