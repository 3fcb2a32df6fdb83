# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: What changed
limits:
  # Reading the records of changes
  unitEventsRead: {value: 10000, unit: entries, doc: "How many of systemd's messages about starts, stops, reloads and failures are read for a history."}
  packageLogBytes: {value: 1, unit: MiB, doc: "How much of the end of each package manager's log is read."}

  # Answers of host_changes
  changesJoinedWithin: {value: 5, unit: min, doc: "Events of one unit, or of the package manager, that are this close are one change. So are a boot and the starts before it."}
  changeDiffBytes: {value: 600, unit: bytes, doc: "One diff. It is cut at a whole line."}
  changeDiffsBytes: {value: 1500, unit: bytes, doc: "All diffs of one answer."}
  pathDiffBytes: {value: 20000, unit: bytes, doc: "One diff, when a path is asked for."}
  pathDiffsBytes: {value: 40000, unit: bytes, doc: "All diffs, when a path is asked for."}
  packagesInChange: {value: 12, unit: packages, doc: "The packages that one change names. The rest are counted."}
  configsCopied: {value: 500, unit: files, doc: "The configs of one host that are dated, and that guardian serve keeps copies of."}
  configCopiesTidied: {value: 1, unit: h, doc: "How often guardian serve removes old copies of configs while nothing changes."}
  configDateSlack: {value: 1, unit: min, doc: "A changed config that is dated more than this before the last poll was moved or copied in, and is dated by when it was seen."}
  incidentChangesKept: {value: 20, unit: changes, doc: "The changes that are kept with an incident."}
