# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Shares of a deadline
limits:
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
