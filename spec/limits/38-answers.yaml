# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Lists in answers, and shares of a deadline
limits:
  # Lists in answers
  mountsListed: {value: 30, unit: mounts, doc: "The file systems that host_disks lists, fullest first. The rest are counted."}
  deletedFilesListed: {value: 10, unit: files, doc: "The deleted files that are still open which host_disks lists."}
  largestFilesSearch: {value: 5, unit: s, doc: "How long host_disks searches a directory for its largest files."}
  listenersListed: {value: 100, unit: listeners, doc: "The listeners that host_ports lists. The rest are counted."}
  zombieParentsListed: {value: 5, unit: processes, doc: "The parents of zombies that host_processes lists."}
  containersListed: {value: 100, unit: containers, doc: "The containers that docker_containers lists. The rest are counted."}
  certificatesListed: {value: 50, unit: entries, doc: "The certificates, and the sites, that host_certificates lists. The rest are counted."}
  jobsListed: {value: 15, unit: jobs, doc: "The jobs that host_jobs lists, those with a problem first. The rest are counted."}
  jobCommandLength: {value: 140, unit: characters, doc: "A job's command in host_jobs. A longer one is cut."}
  failedJobsQuoted: {value: 5, unit: jobs, doc: "The failed timer jobs whose last line host_jobs quotes."}
  failedJobLogLines: {value: 20, unit: lines, doc: "The log that is searched for that line."}
  failedJobQuoteLength: {value: 200, unit: characters, doc: "That line. A longer one is cut."}
  exposureProblemsListed: {value: 10, unit: problems, doc: "The problems that host_exposure lists, worst first. The rest are counted."}
  exposedPortsListed: {value: 30, unit: ports, doc: "The ports that host_exposure lists, most open first. The rest are counted."}
  sshAccessListed: {value: 6, unit: entries, doc: "The Match blocks of sshd, with its main settings, that host_exposure lists."}
  staleServicesListed: {value: 8, unit: services, doc: "The services running replaced code that host_exposure lists."}
  problemsInSummary: {value: 3, unit: problems, doc: "The problems that the summary of host_jobs or host_certificates names. The rest are counted."}
  namesInSentence: {value: 3, unit: names, doc: "The units, files, sites or silences that a sentence names. The rest are counted or left off."}
  namesInShortList: {value: 5, unit: names, doc: "The same, where the names matter more: the sites that a change interrupts, the packages that ask for a reboot, and the parts that host_exposure did not check."}
  namesInLongList: {value: 10, unit: names, doc: "The same, for the open ports in a summary, and for the sites that are offered when a name is unknown."}
  programComplaintBytes: {value: 200, unit: bytes, doc: "How much of the error output of journalctl, or of a command over SSH, an error quotes."}
  packageNameBytes: {value: 60, unit: bytes, doc: "The name of a package or a replaced library in host_exposure. A longer one is cut."}
  unwatchedSpansListed: {value: 5, unit: spans, doc: "The longest times without a poll that host_history and host_incidents list."}
  unwatchedSpanIgnored: {value: 1, unit: min, doc: "A time without a poll that host_history and host_incidents overlook, as they do a restart. In a short period it is a tenth of that."}
  unwatchedSpansOnPage: {value: 200, unit: spans, doc: "The latest times without a poll on a page of incidents over HTTP."}
  hostsInToolSchema: {value: 12, unit: hosts, doc: "The hosts that a tool's schema names. With more, it names only the default."}
  coreToolsListed: {value: 24, unit: tools, doc: "The tools that the core toolset lists."}
  actionTargetLength: {value: 255, unit: characters, doc: "The name of an action's target as it is recorded. One that is longer is refused."}

  # Shares of a deadline
  sshConnectPercent: {value: 80, unit: "%", doc: "Of the status deadline, for reaching a host over SSH, so that a call has time left to say that it did not answer."}
  triageLogsPercent: {value: 33.33, unit: "%", doc: "Of the query deadline, for reading logs in a triage."}
  triageFixesPercent: {value: 50, unit: "%", doc: "Of the query deadline, for working out the fixes of findings. The findings stand without them."}
  cacheSizePercent: {value: 50, unit: "%", doc: "Of the query deadline, for measuring the cache in get_system_status."}
  largestFilesRuntimePercent: {value: 25, unit: "%", doc: "Of the query deadline, for asking the container runtime whose the largest files are."}
  readableFilesPercent: {value: 66.67, unit: "%", doc: "Of the query deadline, for finding the files that host_read and host_changes may show."}
  fileSearchPercent: {value: 25, unit: "%", doc: "Of the query deadline, for one page of a search in host_read."}
  unitSecretsPercent: {value: 25, unit: "%", doc: "Of the status deadline, for asking systemd for a unit's secrets before its log is shown."}
  hostSecretsPercent: {value: 33.33, unit: "%", doc: "Of the status or query deadline, whichever is shorter, for finding all workloads' secrets before a log is shown."}
  journalFollowPercent: {value: 83.33, unit: "%", doc: "Of the heavy deadline, at most, for waiting for new lines in systemd_journal_tail."}
  fleetHostPercent: {value: 90, unit: "%", doc: "Of a host's time in fleet_triage, for its triage, so that a host with one hung source can still say which."}

  # Shared reading and recovery from bugs
  sharedCollectionWait: {value: 4, unit: tenths, doc: "A call waits a tenth of its deadline for each running collection of the same evidence, and at most this many."}
  panicFirstPause: {value: 100, unit: ms, doc: "The pause before a background loop is started again after a panic. It doubles each time, so that the log does not fill."}
  panicLongestPause: {value: 1, unit: min, doc: "The longest such pause."}
