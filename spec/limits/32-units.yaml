# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Units and the journal
limits:
  # Reading systemd
  unitsAtOnce: {value: 16, unit: units, doc: "How many units' boot timings or timers are read at a time."}
  busCancelGrace: {value: 200, unit: ms, doc: "How long a cancelled call to systemd may take to return before its connection counts as hung and is closed."}
  busPropertiesAwaited: {value: 96, unit: properties, doc: "How many properties are asked of systemd before their answers arrive. It leaves room for other calls among the 128 that the bus lets a connection await."}
  unitFileBytes: {value: 64, unit: KiB, doc: "The most that is read of a unit file or an environment file, and shown of all of a unit's files together."}
  unitsExamined: {value: 40, unit: units, doc: "How many units that may be in trouble one triage reads in full. It bounds the time on a host with hundreds of failed units; the rest are counted as omitted."}
  unitsExaminedAtOnce: {value: 4, unit: units, doc: "How many units are read in full at a time."}
  unitRestartsExamined: {value: 2, unit: restarts, doc: "A running service is read in full once systemd has restarted it this often."}
  unitDependencyRounds: {value: 8, unit: rounds, doc: "How long a chain of inactive dependencies is followed from a unit that is down, the unit included."}
  dormantUnits: {value: 60, unit: units, doc: "How many disabled and stopped units are read in search of the owner of an address that nothing listens on."}

  # The journal
  journalEntryBytes: {value: 256, unit: KiB, doc: "The longest journal entry that is read. The journal allows hundreds of megabytes; a longer entry is shown as a note that it is too long."}
  journalMessageBytes: {value: 2000, unit: bytes, doc: "How much of one message is kept."}
  journalRedactedBytes: {value: 16000, unit: bytes, doc: "How much of one message is searched for secrets before it is shortened."}
  journalReadBytes: {value: 256, unit: KiB, doc: "The most text in all the messages of one read."}
  journalNameBytes: {value: 255, unit: bytes, doc: "How much of an entry's unit or program name is kept."}

  # Units and their logs
  restartLoopRestarts: {value: 2, unit: restarts, doc: "How often a running service or container must have restarted to count as in a restart loop."}
  failedUnitsListed: {value: 50, unit: units, doc: "The failed units that systemd_failed_units describes, and the restarting ones that it names. The rest are counted."}
  failedUnitLogLines: {value: 12, unit: lines, doc: "The log of each failed unit that systemd_failed_units searches for its last line."}
  diagnosisLogLines: {value: 50, unit: lines, doc: "The log that systemd_diagnose reads and shows."}
  diagnosisOwnLogLineLength: {value: 2000, unit: characters, doc: "One record of a unit's own log file in systemd_diagnose. A longer one is cut."}
  diagnosisModelWait: {value: 1, unit: min, doc: "How long systemd_diagnose waits for the fallback model."}
  diagnosisModelTextLength: {value: 2000, unit: characters, doc: "The analysis and the fix that the fallback model gives, each. A longer one is cut."}
  unitsReadAtOnce: {value: 4, unit: units, doc: "How many units, or their logs, one call reads at the same time."}
  timersListed: {value: 100, unit: timers, doc: "The timers that systemd_timers lists. The rest are counted."}
  dependenciesListed: {value: 200, unit: units, doc: "The units that systemd_dependencies lists in each direction. The rest are counted."}
  slowestUnitsListed: {value: 20, unit: units, doc: "The units in the blame list of systemd_analyze_boot."}
  stableMemoryPercent: {value: 5, unit: "%", doc: "A unit's memory is stable in systemd_sample_resources while its range is under this share of its mean."}
  probeTrendPoints: {value: 10, unit: percentage points, doc: "How far the share of answered probes in the last hour must be from the day's for systemd_health to call it a trend."}
  journalFollowPause: {value: 500, unit: ms, doc: "The pause between two reads while systemd_journal_tail follows a log."}
  errorBurst: {value: 1, unit: s, doc: "Errors that were logged this close to the last one are one burst, whose first is taken for the cause."}
  recentJournalHours: {value: 1, unit: hour, doc: "How far back engineering_logs_explain and read_environment_logs read the journal."}
  explainedErrorLines: {value: 200, unit: lines, doc: "The newest errors in the journal that engineering_logs_explain reads."}
  explainedLogLines: {value: 2000, unit: lines, doc: "The newest lines of any priority that engineering_logs_explain reads besides."}
  environmentLogLines: {value: 1000, unit: lines, doc: "The newest lines that read_environment_logs searches for trouble."}
  recentCpuReadings: {value: 4, unit: readings, doc: "The latest readings of the CPU that guardian serve judges between two full polls."}
  followedLogLines: {value: 200, unit: lines, doc: "The journal lines that guardian serve sends to the dashboard at once. With more waiting, it skips to the newest."}
  endingLogLines: {value: 20, unit: lines, doc: "The log of a unit that guardian serve reads to tell how an incident ended."}
