# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Reading the records of changes
limits:
  unitEventsRead: {value: 10000, unit: entries, doc: "How many of systemd's messages about starts, stops, reloads and failures are read for a history."}
  packageLogBytes: {value: 1, unit: MiB, doc: "How much of the end of each package manager's log is read."}
