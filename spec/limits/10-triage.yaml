# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Triage and the map
limits:
  triageRoots: {value: 10, unit: findings, doc: "The root causes in a result of `host_triage`. The rest are counted in `omitted`."}
  triageEffects: {value: 8, unit: findings, doc: "The effects that are listed under one root cause."}
  findingFacts: {value: 5, unit: facts, doc: "The facts that one finding shows."}
  findingQuoteBytes: {value: 300, unit: bytes, doc: "The length of a fact or a log line in a finding. A longer one loses its middle."}
  findingPathFacts: {value: 2, unit: facts, doc: "The facts about the paths that one error names."}
  findingBackendFacts: {value: 2, unit: facts, doc: "The backends that a proxy's finding names as working."}
  changeBeforeOutage: {value: 30, unit: min, doc: "How long before an outage a change to the failing node is still named with it."}
  inspectedPaths: {value: 64, unit: paths, doc: "The files and directories whose owner and mode one triage reads."}
  inspectedPathsPerError: {value: 3, unit: paths, doc: "How many of those one error can name."}
  inspectedSandboxes: {value: 8, unit: units, doc: "The failing servers whose sandbox settings are read, besides those with an error about a path."}
  undecidedFirewallLinks: {value: 3, unit: links, doc: "The connections that `notChecked` names when the firewall's rules are too complex to decide."}
  unlistedContainerAge: {value: 10, unit: s, doc: "How old a process must be before a container that no runtime lists is named in `notChecked`."}
  mapSites: {value: 40, unit: sites, doc: "The sites in a result of `host_map`. The rest are counted in `omitted`."}
  mapWorkloads: {value: 80, unit: workloads, doc: "The workloads in a result of `host_map`."}
  mapItems: {value: 20, unit: items, doc: "The routes that the map shows of a site, and the listeners, pools and connections of a workload."}
  mapSiteNames: {value: 5, unit: names, doc: "The names that the map shows of a site."}
  drawnSites: {value: 100, unit: sites, doc: "The sites that the dashboard lists and draws."}
  drawnWorkloads: {value: 200, unit: workloads, doc: "The workloads that the dashboard draws. Those with a finding come first."}
  inventoryServices: {value: 300, unit: services, doc: "The units and containers that the dashboard lists, worst first."}
  sampledSites: {value: 30, unit: sites, doc: "The sites whose uptime and response time are recorded: the first by name."}
  sampledMounts: {value: 32, unit: mounts, doc: "The mounts whose use is recorded."}
  sampledWorkloads: {value: 20, unit: workloads, doc: "The workloads whose memory is recorded: the largest."}
  sampledWorkloadMemory: {value: 16, unit: MiB, doc: "The least memory that a workload must hold to be recorded."}

  # What a triage reads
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

  # Reading the host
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
  directoryWalkPercent: {value: 66, unit: "%", doc: "Of that time, for walking a directory, so that what was seen can still be handed back."}
  pathLateWakeup: {value: 20, unit: ms, doc: "If Guardian notices a path's deadline this late, it was short of CPU, and reads the path once more."}
  hostFileBytes: {value: 1, unit: MiB, doc: "The largest file, such as a config or a certificate, that is read whole. A larger one is reported as too large."}
  pathsStatedAtOnce: {value: 16, unit: paths, doc: "How many paths are looked up at a time."}
  linksInPath: {value: 20, unit: links, doc: "How many symbolic links are followed in a workload's path before it counts as a loop."}
  logPageBytes: {value: 40000, unit: bytes, doc: "The log text in one result. MCP clients refuse a much longer one, or cut out its middle."}
  evidenceFileBytes: {value: 64, unit: KiB, doc: "The largest release-state, Docker health or log evidence file. A larger one gives no evidence."}

  # Log files in triage
  logFileTailBytes:
    value: 64
    unit: KiB
    doc: "How much of the end of each log file triage reads."
  logFileRecords:
    value: 200
    unit: records
    doc: "How many of the newest records in each log file triage keeps."
  logFileMatches:
    value: 400
    unit: files
    doc: "How many files that match a log's pattern are compared to find the newest. Of more, the first and last by name are compared."
  logRecordDetailBytes:
    value: 1000
    unit: bytes
    doc: "How much detail a log record keeps beside its message. The rest is cut off between words."
  logRecordPause:
    value: 2
    unit: s
    doc: "The longest pause between two lines of one record, such as a stack trace. A later line starts a new record."
  logExceptionLines:
    value: 12
    unit: lines
    doc: "How many lines of an exception's text may come before its stack trace."
  logInterleavedLines:
    value: 20
    unit: lines
    doc: "How many lines from other workers may interrupt a stack trace before it counts as ended."
  logJsonDepth:
    value: 4
    unit: levels
    doc: "How deep in a line of JSON the fields are read. Deeper ones are ignored."

  # Proxy configs
  proxyConfigFiles:
    value: 20000
    unit: files
    doc: "How many files of one proxy's config are read. The rest are reported as omitted."
  proxyConfigBytes:
    value: 32
    unit: MiB
    doc: "How much of one proxy's config is read, in all its files. The rest is reported as omitted."
  proxyConfigDirectives:
    value: 500000
    unit: directives
    doc: "How many directives are read, counted each time that they are included. The rest are reported as omitted."
  proxyIncludeDepth:
    value: 16
    unit: levels
    doc: "How deep includes, snippets and macros are followed. Deeper ones are reported as omitted."
  proxyBlockDepth:
    value: 32
    unit: levels
    doc: "How deep blocks may be nested in one file. Deeper ones are reported as invalid."
  proxyConfigSites:
    value: 20000
    unit: sites
    doc: "How many sites of one proxy are kept. The rest are reported as omitted."
  proxyConfigOmissions:
    value: 100
    unit: omissions
    doc: "How many unread parts of one proxy's config are named. One more omission stands for the rest."
  proxyRuleAlternatives:
    value: 256
    unit: alternatives
    doc: "How many combinations of host and path one routing rule is split into. One pattern stands for the rest."
  proxyExpandedWordBytes:
    value: 8
    unit: KiB
    doc: "How long a word may grow when its variables are replaced. Beyond that they stay as they are written."
  nginxVariableSteps:
    value: 4
    unit: steps
    doc: "How many variables are followed, one to the next, to find a backend's address in nginx."
  nginxInternalRedirects:
    value: 4
    unit: redirects
    doc: "How many times a request is followed from one location of nginx to another."
  traefikRuleDepth:
    value: 32
    unit: levels
    doc: "How deep brackets and negations may be nested in a rule of Traefik. A deeper rule is reported as invalid."
  traefikKeyParts:
    value: 16
    unit: parts
    doc: "How many parts of a flag's or label's dotted name are told apart for Traefik."

  # Commands and settings of workloads
  workloadConfigFiles:
    value: 500
    unit: files
    doc: "How many configs and scripts are read for one workload. The rest are reported as omitted."
  workloadScriptsFollowed:
    value: 4
    unit: files
    doc: "How many wrapper scripts, package files and entry scripts are followed to find where an application listens."
  workloadScriptBytes:
    value: 256
    unit: KiB
    doc: "The largest script that is searched for an address. A larger one is likely a bundle, in which any library may hold the word listen."
  workloadScriptStatements:
    value: 500
    unit: statements
    doc: "How many statements of one shell script are read."
  workloadWrapperDepth:
    value: 12
    unit: levels
    doc: "How many wrappers, such as env, sudo and sh -c, are looked through to find the program that a command runs."
  workloadProcessTitles:
    value: 64
    unit: titles
    doc: "How many different command lines of one workload's processes are read."
  workloadExpandedBytes:
    value: 64
    unit: KiB
    doc: "How much text variables may add to one statement. Beyond that they count as not set."
  workloadAddressMatches:
    value: 16
    unit: matches
    doc: "How many matches of each way to write an address are tried in one script or config."
  workloadConfiguredLogs:
    value: 4
    unit: logs
    doc: "How many error logs are taken from one config of an application server."
  connectionStringPairs:
    value: 32
    unit: pairs
    doc: "How many key=value pairs of a connection string are searched for its host and port."

  # Programs of supervisord, PM2 and users' systemd
  programLoopCrashes:
    value: 3
    unit: crashes
    doc: "How many crashes in a row make a crash loop. One fewer is enough while the program waits for its restart."
  programLoopRecovery:
    value: 2
    unit: times
    doc: "A program has left its crash loop once it has run this many times as long as its latest crashed runs."
  programSteadyRun:
    value: 10
    unit: min
    doc: "How long a run has to last to end a row of crashes."
  programBriefRun:
    value: 3
    unit: s
    doc: "A program that exits sooner than this has crashed, even if its exit was clean."
  programRestartWait:
    value: 2
    unit: min
    doc: "How long a program without a process still counts as being restarted."
  programStartTolerance:
    value: 2
    unit: s
    doc: "How close a process's start has to be to the start in supervisord's log for the two to be matched, if nothing else matches them."
  programsPerManager:
    value: 500
    unit: programs
    doc: "How many programs, and how many of their files, are read for one manager. Further programs of supervisord and units of users are reported as omitted."
  programManagerLogBytes:
    value: 256
    unit: KiB
    doc: "How much of the end of supervisord's or PM2's own log is read."
  programTextLength:
    value: 200
    unit: characters
    doc: "The longest name, path or log line that is reported for a program. A longer one loses its middle."
