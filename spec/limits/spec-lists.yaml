# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Lists in answers
limits:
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
  unwatchedSpansListed: {value: 5, unit: spans, doc: "The longest times without a poll that host_history and host_incidents list."}
  unwatchedSpanIgnored: {value: 1, unit: min, doc: "A time without a poll that host_history and host_incidents overlook, as they do a restart. In a short period it is a tenth of that."}
  unwatchedSpansOnPage: {value: 200, unit: spans, doc: "The latest times without a poll on a page of incidents over HTTP."}
  hostsInToolSchema: {value: 12, unit: hosts, doc: "The hosts that a tool's schema names. With more, it names only the default."}
  coreToolsListed: {value: 24, unit: tools, doc: "The tools that the core toolset lists."}
  actionTargetLength: {value: 255, unit: characters, doc: "The name of an action's target as it is recorded. One that is longer is refused."}
