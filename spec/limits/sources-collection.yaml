# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: What a triage reads
limits:
  trendCpuPolls: {value: 4, unit: polls, doc: "How many of serve's latest CPU readings a triage takes into account."}
  trendCpuIntervals: {value: 5, unit: intervals, doc: "How many polling intervals old those readings may be. An interval counts as at least a second."}
  workerUserTries: {value: 4, unit: processes, doc: "How many of a workload's youngest processes are read to find the user that its workers run as."}
  workloadsAtOnce: {value: 16, unit: workloads, doc: "How many workloads' settings, logs or sockets are read at a time."}
  proxyKeyFiles: {value: 200, unit: files, doc: "How many of a workload's private key files are barred from being shown by their names. A key is known by its content too."}
  inspectionsAtOnce: {value: 8, unit: paths, doc: "How many of the paths that errors name are inspected at a time."}
  programHeadBytes: {value: 4, unit: KiB, doc: "How much of the start of a program that could not be run is read, to find its interpreter or its architecture."}
  recentLogTime: {value: 15, unit: min, doc: "How far back a triage reads the journal and log files."}
  recentJournalLines: {value: 200, unit: lines, doc: "How many of the journal's latest lines a triage reads for all units together."}
  troubledUnitLines: {value: 150, unit: lines, doc: "How many journal lines a triage keeps for one unit."}
  suspectLogLines: {value: 400, unit: lines, doc: "How many lines are read for a workload behind a failed request, or for a container that has stopped."}
  crowdedOutSpan: {value: 5, unit: min, doc: "If one unit wrote most of the latest lines and they cover less than this, the journal is read again without that unit."}
  crowdedOutUnits: {value: 200, unit: units, doc: "How many of the other units that second read asks for."}
  crowdedOutLines: {value: 1000, unit: lines, doc: "How many lines that second read takes."}
  kernelLogLines: {value: 3000, unit: lines, doc: "How many of the kernel's latest lines a triage reads. That is enough for several reports of a kill for memory, each with a line for every process."}
  containerLogLines: {value: 100, unit: lines, doc: "How many lines a triage reads of a running container that no failed request points to."}
  suspectJournals: {value: 24, unit: workloads, doc: "How many of the workloads behind failed requests have their journals read again after the probes."}
  proxySiteLogs: {value: 50, unit: files, doc: "How many error logs, and how many access logs, of one proxy a triage reads, besides those of its sites that fail. The rest are reported as omitted."}
  logWritePause: {value: 50, unit: ms, doc: "How long a workload gets to log a probe that it has already answered."}
  workloadOpenLogs: {value: 8, unit: files, doc: "How many of the log files that an application holds open are read."}
  logFilesAtOnce: {value: 8, unit: files, doc: "How many of one workload's log files are read at a time."}
  containerSettleTime: {value: 5, unit: s, doc: "A container that keeps restarting has its own files read only once it has been up this long."}
  workloadTitles: {value: 20, unit: command lines, doc: "How many different command lines of one workload's processes are used to recognise it."}
  logBeforeLastStart: {value: 1, unit: min, doc: "How long before its last attempt to start the log files of a workload that is down are read from."}
  probeReuseTime: {value: 30, unit: s, doc: "While serve polls, a request to a site is not repeated within this time."}
  mapMemoryTime: {value: 24, unit: h, doc: "How long a running Guardian remembers which pages answered, where workloads listened, and secrets that have since been replaced."}
  hostsFileNames: {value: 1000, unit: names, doc: "How many names are read from /etc/hosts. A list that blocks advertisers has far more, none of which is a backend."}
  probesPerTriage: {value: 2000, unit: probes, doc: "How many probes one triage sends. The rest are reported as not checked."}
  probesAtOnce: {value: 32, unit: probes, doc: "How many probes are started at a time."}
  probeSlotTime: {value: 200, unit: ms, doc: "After this long, a probe that has no answer yet no longer holds up the next."}
  probeBackendAfter: {value: 400, unit: ms, doc: "If a site has not answered by then, its backend is probed too."}
  probeLastStart: {value: 1800, unit: ms, doc: "No probe starts later than this after the first."}
  probeLastEnd: {value: 3400, unit: ms, doc: "No probe goes on later than this after the first one started."}
  probePageTimeout: {value: 3, unit: s, doc: "How long a site may take to answer a probe."}
  probeGreetingTimeout: {value: 1500, unit: ms, doc: "How long a database, a cache or a FastCGI server may take to answer a probe."}
  accessLogsAtOnce: {value: 4, unit: logs, doc: "How many access logs host_requests counts at a time."}
  accessLogTimePercent: {value: 200, unit: percent, doc: "How long host_requests counts for, as a share of the time for one log, which is a third of the query deadline."}
  accessLogCallPercent: {value: 75, unit: percent, doc: "The most of its call's remaining time that host_requests counts for. The rest is for saying how far it got."}
  secretsClockError: {value: 1, unit: s, doc: "Workloads' secrets are read again for text that was logged later than this before their last read, since a remote host's clock is known only so well."}
  secretFilesPerWorkload: {value: 20, unit: files, doc: "How many of a workload's files of secrets are read, so that their values can be hidden."}
  secretFileBytes: {value: 16, unit: KiB, doc: "The largest file of secrets whose value is hidden. The text of a larger one is hidden only by its shape."}
  quietUnitsDescribed: {value: 100, unit: units, doc: "How many of the operator's own running units have their settings read though they use no socket."}
