# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Reading the host
limits:
  deadlineSamples: {value: 100, unit: reads, doc: "How many of a source's latest successful reads its adaptive deadline is worked out from."}
  deadlineStretch: {value: 4, unit: times, doc: "The most that a deadline adapts to a slow source, as a multiple of the configured one. Without a cap, each slow success could double it for ever."}
  unsavedReads: {value: 1000, unit: reads, doc: "How many reads of a source are held in memory before their history is written to the store."}
  guardStoreTimeout: {value: 500, unit: ms, doc: "How long saving or loading a circuit breaker may take. A store that is locked or on a dead mount costs only persistence."}
  sourceReadsAtOnce: {value: 16, unit: reads, doc: "How many reads one source gets at a time. The rest wait their turn, and the wait does not count against the source."}
  journalReadsAtOnce: {value: 7, unit: reads, doc: "How many reads the journal gets at a time. It is one fewer than the programs that may run at once, because the background probe needs one."}
  crowdedReads: {value: 4, unit: reads, doc: "From this many reads of a source at once, one that times out while others are answered does not count against the source."}
  programsAtOnce: {value: 8, unit: programs, doc: "How many programs, such as journalctl, Guardian runs at a time on one host."}
  programStderrBytes: {value: 4, unit: KiB, doc: "How much of a program's error output is kept."}
  programPipeWait: {value: 1, unit: s, doc: "How long Guardian waits for a program's output to close after the program has ended."}
  lineNumberedBytes: {value: 64, unit: MiB, doc: "How far into a file lines are counted. A part that starts later is shown without line numbers."}
  fairReadDivisor: {value: 10, unit: parts, doc: "A timeout counts against a source only if the read had at least one of this many parts of the shorter of the status and query deadlines."}
  pathReadTimeout: {value: 1, unit: s, doc: "How long one read of a path may take. The path may be on a dead mount, which then costs only its own answer."}
  pathLateWakeup: {value: 20, unit: ms, doc: "If Guardian notices a path's deadline this late, it was short of CPU, and reads the path once more."}
  hostFileBytes: {value: 1, unit: MiB, doc: "The largest file, such as a config or a certificate, that is read whole. A larger one is reported as too large."}
  pathsStatedAtOnce: {value: 16, unit: paths, doc: "How many paths are looked up at a time."}
  linksInPath: {value: 20, unit: links, doc: "How many symbolic links are followed in a workload's path before it counts as a loop."}
  logPageBytes: {value: 40000, unit: bytes, doc: "The log text in one result. MCP clients refuse a much longer one, or cut out its middle."}
  evidenceFileBytes: {value: 64, unit: KiB, doc: "The largest release-state, Docker health or log evidence file. A larger one gives no evidence."}
