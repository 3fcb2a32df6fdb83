# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Scheduled jobs
limits:
  cronStartGrace: {value: 2, unit: min, doc: "How long after its minute a cron job may take to show in the log. A changed crontab gets as long to be noticed."}
  cronFilesPerDirectory: {value: 200, unit: files, doc: "How many crontabs or scripts are read in one directory. The rest are reported as omitted."}
  cronJobsPerFile: {value: 500, unit: jobs, doc: "How many jobs are read from one crontab. The rest are reported as omitted."}
  crontabsAtOnce: {value: 16, unit: files, doc: "How many crontabs are read at a time."}
  cronLogLines: {value: 3000, unit: lines, doc: "How many of cron's latest journal lines are read."}
  cronLogBytes: {value: 2, unit: MiB, doc: "How much of the end of syslog's file is read where the journal has nothing of cron."}
  cronLookBacks: {value: 8, unit: queries, doc: "How many more journal queries look for starts that frequent jobs have pushed out of those lines."}
  cronLookBacksAtOnce: {value: 2, unit: queries, doc: "How many of those queries run at a time."}
  cronPackageListBytes: {value: 16, unit: MiB, doc: "How much of dpkg's status file is read to tell the cron files of packages from the operator's."}
  anacronGrace: {value: 1, unit: days, doc: "How long after its period an anacron job becomes due, since anacron picks its own hour."}
  cronDueSearch: {value: 732, unit: days, doc: "The search for a cron job's last due time doubles its span while that is shorter than this, so it reaches back a little under two years."}
  timersRead: {value: 200, unit: timers, doc: "How many systemd timers are read. The rest are reported as omitted."}
  timerJobsAtOnce: {value: 8, unit: timers, doc: "How many timers, each with its service, are read at a time."}
  timerStartGrace: {value: 5, unit: min, doc: "How long after its time, and its own AccuracySec, a timer may take to fire before it counts as due."}
