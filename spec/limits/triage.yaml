# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Triage
limits:
  changeBeforeOutage: {value: 30, unit: min, doc: "How long before an outage a change to the failing node is still named with it."}
