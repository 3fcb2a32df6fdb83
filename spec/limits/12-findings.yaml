# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Fixed thresholds of findings
limits:
  highLoadWaitingPercent: {value: 20, unit: "%", doc: "`HIGH_LOAD` needs tasks to wait for a CPU, memory or a disk for more of the time than this, where the kernel measures it."}
  cpuHogLeastPercent: {value: 80, unit: "%", doc: "`CPU_HOG` needs a workload to use this much of one CPU."}
  cpuHogLastingPercent: {value: 70, unit: "%", doc: "It also needs the workload's lifetime average, or the load, to be this share of its present use."}
  cpuRiseSamples: {value: 4, unit: samples, doc: "`CPU_RISING` compares the first and the last of this many samples."}
  leastDescriptorLimit: {value: 8, unit: descriptors, doc: "A process whose limit is lower has lowered it on purpose, and gets no `DESCRIPTOR_LIMIT`."}
  leastTaskLimit: {value: 50, unit: tasks, doc: "A workload whose limit is lower gets `TASK_LIMIT` only once a fork has been refused."}
  kernelTableRefusingPercent: {value: 50, unit: "%", doc: "A table that the kernel has lately logged as full is a critical `KERNEL_LIMIT` while more of it than this is in use."}
  kernelTableFullPercent: {value: 98, unit: "%", doc: "A kernel table that is fuller than this is critical in any case."}
  memoryHighNearPercent: {value: 90, unit: "%", doc: "A workload that waits for memory is `THROTTLED` above this share of its `MemoryHigh`."}
  memoryHighOverPercent: {value: 105, unit: "%", doc: "Where the kernel does not measure waiting, it is `THROTTLED` above this share."}
  throttledPeriodsPercent: {value: 25, unit: "%", doc: "A workload is at its CPU quota if more of its periods than this were throttled."}
  cpuQuotaUsedPercent: {value: 70, unit: "%", doc: "It is also at its quota if it now uses more of the quota than this."}
  swapInPages: {value: 100, unit: pages a second, doc: "`SWAP_THRASHING` needs more than this to be read back from swap."}
  cpuStolenPercent: {value: 30, unit: "%", doc: "`CPU_STOLEN` needs the hypervisor to take more of the CPU time than this."}
  diskFullFreeBytes: {value: 1, unit: GiB, doc: "A disk with this much free is not `DISK_FULL`, however large it is."}
  diskFillerFilePercent: {value: 25, unit: "%", doc: "A full disk's finding names a file that takes more of the used space than this."}
  diskFillerDirectories: {value: 3, unit: parts, doc: "Failing that, it names the deepest directory that takes more than one in this many parts of it."}
  clockSettling: {value: 10, unit: min, doc: "`CLOCK_UNSYNCED` is not reported for this long after a boot."}
  slowUnitStart: {value: 5, unit: min, doc: "A unit that has been starting for longer is a `START_TIMEOUT`. Before that, it is one only if something fails on it."}
  idleUnitRun: {value: 1, unit: min, doc: "A packaged unit that ended by itself sooner than this had nothing to do, and is not `UNIT_STOPPED`."}
  fatalKillWindow: {value: 10, unit: s, doc: "A kill for memory explains the end of a workload if the two are this close."}
  denialWindow: {value: 5, unit: s, doc: "A denial by AppArmor or SELinux explains an error that does not name its object if the two are this close."}
  fatalErrorWindow: {value: 1, unit: min, doc: "How long before a workload's end an error in its log can be the cause."}
  earlierRunsWindow: {value: 1, unit: min, doc: "How far before the latest start of a container or a program its log counts as the present series of crashes."}
  standingErrorRecords: {value: 30, unit: records, doc: "How much of the end of a running workload's log is searched for faults that still hold."}
  recurringErrorGap: {value: 10, unit: min, doc: "Two errors of one kind that are further apart than this belong to different outages."}
  recurringErrorInterruptions: {value: 3, unit: times, doc: "So do two between which other things were logged more often than this."}
  sameLogOccasion: {value: 200, unit: ms, doc: "Records that are closer than this count as one occasion."}
  innerLoopErrors: {value: 3, unit: errors, doc: "How often the same error must come before a program is taken to be looping inside a container that stays up."}
  adjacentErrorRecords: {value: 3, unit: records, doc: "How far from a finding's error the errors just before and just after it are looked for."}
  adjacentErrorWindow: {value: 1, unit: s, doc: "How close in time those must be."}
  forecastHistory: {value: 6, unit: h, doc: "The most history that `DISK_FILLING` and `MEMORY_LEAK` are read from."}
  forecastMiddleHistory: {value: 1, unit: h, doc: "The history that they try next, if the growth was not steady over all of that."}
  forecastShortHistory: {value: 15, unit: min, doc: "The history that they try last."}
  forecastLeastHistory: {value: 10, unit: min, doc: "The least history that they need."}
  forecastReach: {value: 12, unit: times, doc: "A forecast looks no further ahead than this many times as far as it has looked back."}
  forecastStretches: {value: 5, unit: stretches, doc: "Growth is steady if the least value rises across each of this many equal stretches of the history."}
  forecastStepPercent: {value: 25, unit: "%", doc: "Each of those rises must be more than this share of their average."}

  # When a site counts as failing
  probedRoutes: {value: 8, unit: routes, doc: "The routes of one site that get a request. `notChecked` names a site that has more."}
  explainedRequests: {value: 50, unit: requests, doc: "The failed requests to one proxy whose reason is looked up in its log."}
  requestLogLead: {value: 100, unit: ms, doc: "How long before a request a log line still counts as being about it."}
  requestLogLag: {value: 1100, unit: ms, doc: "How long after the request it does."}
  refusalStreak: {value: 3, unit: requests, doc: "A 400 or a 403 on a page that used to work is a fault once visitors have met it this often. For a 404, once is enough."}
  failureStreak: {value: 3, unit: requests, doc: "A page that has worked, or that a gateway fails, counts as failing after this many failures in a row in the access log."}
  unprovenFailureStreak: {value: 8, unit: requests, doc: "A page that is not known to have worked needs this many server errors in a row."}
  failingPages: {value: 5, unit: pages, doc: "The failing pages that are taken from one proxy's access logs."}
  burstRequests: {value: 30, unit: requests, doc: "The latest requests for a page that are looked at to see whether it fails now and then."}
  burstFailures: {value: 5, unit: requests, doc: "How many of those must have failed."}
  burstFailedPercent: {value: 40, unit: "%", doc: "The share that must have failed, counted from the first failure."}
