# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: SSH and fleets
limits:
  # SSH
  sshConnectWait: {value: 4, unit: s, doc: "How long a call waits for a new connection when no other wait is set. The attempt goes on after that, for the next call."}
  sshConnectTimeout: {value: 15, unit: s, doc: "The ConnectTimeout that ssh is given, for jump hosts too."}
  sshAliveInterval: {value: 15, unit: s, doc: "How often ssh checks that an idle connection is alive."}
  sshAliveChecks: {value: 3, unit: checks, doc: "How many of those checks may go unanswered before ssh hangs up."}
  sshLoginTimeout: {value: 20, unit: s, doc: "How long ssh may take to log in and start the remote shell, unless callers wait longer for a connection."}
  sshRetryAfterRefusal: {value: 30, unit: s, doc: "How long Guardian waits after a refused login before it tries again, so that the host does not ban it."}
  sshRetryAfterFailure: {value: 2, unit: s, doc: "How long Guardian waits after any other failure to connect before it tries again."}
  sshControlTimeout: {value: 5, unit: s, doc: "How long ssh may take to answer or accept a message on its control socket."}
  sshAnswerBytes: {value: 64, unit: MiB, doc: "The most that a host may send in one answer, or ahead of its reader. More is an error."}
  sshKernelTableBytes: {value: 16, unit: MiB, doc: "The most that is read of a remote host's table of mounts or of Unix sockets."}
  sshReadsAhead: {value: 300, unit: reads, doc: "How many reads of the previous triage are sent at once at the start of the next."}
  sshDirectoriesAtOnce: {value: 256, unit: directories, doc: "How many directories one round trip lists during a search of a remote disk."}
  sshClockRefresh: {value: 1, unit: min, doc: "How often a remote host's clock is read again while its connection is in use."}
  sshClockLag: {value: 1500, unit: ms, doc: "A remote clock that seems behind by less than this counts as right, since rounding and the network explain that much."}
  sshClockSyncCache: {value: 1, unit: h, doc: "How long a remote host's answer that its clock is synchronised is believed. Asking starts a service on the host."}
  sshClockSyncTimeout: {value: 2, unit: s, doc: "How long a remote host may take to say whether its clock is synchronised."}
  sshPipeWait: {value: 200, unit: ms, doc: "How long Guardian waits for the output of ssh to close after ssh has ended."}
  sshAccessLogBytes: {value: 128, unit: MiB, doc: "How much text of access logs one call fetches over SSH. It travels compressed, at about an eighth of that."}

  # Answers of fleet_triage
  fleetAnswerBytes: {value: 4000, unit: bytes, doc: "The whole answer as JSON. What does not fit is left off, and counted."}
  fleetLeadingFindings: {value: 3, unit: findings, doc: "The first findings, which get their room before the rest do."}
  fleetUncheckedBytes: {value: 700, unit: bytes, doc: "The room that notChecked gets before the findings take theirs."}
  fleetHostsOfFinding: {value: 5, unit: hosts, doc: "The hosts that one finding names. All are counted."}
  fleetHostsOfGap: {value: 2, unit: hosts, doc: "The hosts that one entry of notChecked names. All are counted."}
  fleetHostNamesBytes: {value: 120, unit: bytes, doc: "No more hosts are named in one entry once their names take this much."}
  fleetNameBytes: {value: 100, unit: bytes, doc: "One name. A longer one is cut."}
  fleetEffectsNamed: {value: 3, unit: subjects, doc: "What one finding names as affected."}
  fleetGroupsNamed: {value: 30, unit: groups, doc: "The groups that are named when an unknown one is asked for."}
  fleetQuotedSummaryLength: {value: 160, unit: characters, doc: "How much of the first finding the summary of fleet_triage quotes."}
  fleetAnswerReserve: {value: 1, unit: s, doc: "The part of the deadline that is kept for judging and answering, and at most a tenth of it."}
  fleetDeadlineShares: {value: 4, unit: shares, doc: "While other hosts wait their turn, a host gets an equal share of the time that is left, of at most so many."}

  # A fleet from Prometheus
  prometheusAnswerBytes: {value: 256, unit: MiB, doc: "The largest answer that is read from Prometheus, after decompression. With a larger one the fleet is not read."}
  prometheusTargets: {value: 200000, unit: targets, doc: "The most targets that are read from Prometheus. With more the fleet is not read."}
  prometheusFindingsPerHost: {value: 200, unit: findings, doc: "How many findings of one host are kept, and how many things that it could not check."}
  prometheusMountsPerHost: {value: 1000, unit: mounts, doc: "How many mounts of one node_exporter are kept."}
  prometheusWarnings: {value: 3, unit: warnings, doc: "How many warnings about one reading of Prometheus are kept."}
  prometheusLookBack: {value: 30, unit: days, doc: "How far back Prometheus's index is searched to tell whether a target that gives no series now is a host."}
