# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The store
limits:
  storeLockWait: {value: 2, unit: s, doc: "How long a write other than to the audit log waits for another process to unlock the store."}
  storeOpenTries: {value: 40, unit: tries, doc: "How often a process tries to set up a store that another process has locked."}
  storedSeriesPerDay: {value: 120, unit: series, doc: "How many series of history one host may write to in a day. Further subjects get no history."}
  storedSubjectsListed: {value: 50, unit: subjects, doc: "How many subjects of one metric a query of history names."}
  storedSamplesKept: {value: 3, unit: h, doc: "How long each single sample is kept."}
  storedSamplesPeriod: {value: 1, unit: h, doc: "The longest period that is answered from single samples."}
  storedMinutesKept: {value: 2, unit: days, doc: "How long history is kept by the minute."}
  storedMinutesPeriod: {value: 12, unit: h, doc: "The longest period that is answered by the minute."}
  storedFiveMinutesKept: {value: 14, unit: days, doc: "How long history is kept by five minutes."}
  storedFiveMinutesPeriod: {value: 3, unit: days, doc: "The longest period that is answered by five minutes."}
  storedHoursKept: {value: 400, unit: days, doc: "How long history is kept by the hour. Older history is kept by the day, for as long as `watch.keep` says."}
  storedHoursPeriod: {value: 40, unit: days, doc: "The longest period that is answered by the hour."}
  storedTrendDetailTime: {value: 20, unit: min, doc: "How far back a trend of disk or memory use is read by the minute. Before that it is read by five minutes."}
  storedWatchGapTime: {value: 1, unit: min, doc: "How long a gap between polls may be, on top of two intervals, before the host counts as not watched."}
  storedIncidents: {value: 5000, unit: incidents, doc: "How many closed incidents are kept for a host. Warnings are forgotten first."}
  storedCopyBytes: {value: 256, unit: KiB, doc: "The largest config of which a copy is kept."}
  storedCopiesPerName: {value: 20, unit: copies, doc: "How many copies of one config, link or image name are kept."}
  storedCopiesBytes: {value: 8, unit: MiB, doc: "How much space the copies of one host may take. Those unseen for longest are forgotten first."}
  storedCopiesKept: {value: 30, unit: days, doc: "How long a copy is kept after it was last seen to be current."}
  storedRuns: {value: 500, unit: runs, doc: "How many supervised runs that have ended or gone silent are kept."}
  storedRunSteps: {value: 10000, unit: steps, doc: "How many of the latest steps of each run are kept."}
  storedSourceReadsKept: {value: 7, unit: days, doc: "How long the timing of each read of a source is kept."}
  storedSourceProbesKept: {value: 1, unit: days, doc: "How long the timing of each background probe of a source is kept."}
