# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Jobs, backups, certificates and updates
limits:
  # Scheduled jobs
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

  # Backups and updates
  staleProcessesPerService: {value: 4, unit: processes, doc: "How many of a service's oldest processes are checked for programs and libraries that an update has replaced."}
  staleProcessesAtOnce: {value: 8, unit: processes, doc: "How many processes are checked for those at a time."}
  staleMapBytes: {value: 4, unit: MiB, doc: "How much of a process's memory map is read for that check."}
  staleFilesNamed: {value: 3, unit: files, doc: "How many replaced files are named for one service."}
  updateListBytes: {value: 4, unit: MiB, doc: "The longest list of pending updates that is read from apt or dnf."}
  updatesNamed: {value: 10, unit: packages, doc: "How many of the packages with a pending security update are named."}
  backupSeries: {value: 64, unit: series, doc: "How many series of copies, such as one for each database, are read for one backup."}
  backupFileCopies: {value: 30, unit: copies, doc: "How many of the newest copies are read in a series of files."}
  backupDirectoryCopies: {value: 5, unit: copies, doc: "How many of the newest copies are read in a series of directories."}
  backupDirectoryEntries: {value: 1000, unit: entries, doc: "How many entries are measured in a copy that is a directory."}
  backupSmallestFiles: {value: 8, unit: files, doc: "How many of the smallest files of such a copy are noted."}
  backupsAtOnce: {value: 16, unit: backups, doc: "How many configured backups are read at a time."}
  backupCopiesAtOnce: {value: 8, unit: copies, doc: "How many copies of one backup are measured at a time."}

  # Certificates
  certificatesAtOnce: {value: 32, unit: certificates, doc: "How many certificates are read at a time."}
  certificateNames: {value: 5, unit: names, doc: "How many of a certificate's names are shown."}
  certificateHandshakeTimeout: {value: 3, unit: s, doc: "How long an endpoint may take to connect and present its certificate."}
  renewalConfigs: {value: 200, unit: certificates, doc: "How many renewal configs are read from one directory of certbot or acme.sh. The rest are reported as omitted."}
  renewalReadsAtOnce: {value: 16, unit: files, doc: "How many renewal configs, or jobs' scripts, are read at a time."}
  certbotLogBytes: {value: 1, unit: MiB, doc: "How much of the end of each of certbot's four latest logs is read."}
  renewalScriptsPerJob: {value: 3, unit: scripts, doc: "How many of the scripts that a scheduled job names are searched for a renewal command."}
  renewalScriptBytes: {value: 32, unit: KiB, doc: "How much of each such script is read."}

  # Backups and certificates
  backupWritingTime: {value: 5, unit: min, doc: "How long after its last write a small backup may still be growing, and so is not yet called too small."}
  backupComparedFrom: {value: 256, unit: bytes, doc: "Backups that are usually smaller are markers, and their size is not compared."}
  backupCopiesCompared: {value: 7, unit: copies, doc: "The latest earlier copies, whose median is a backup's usual size."}
  backupStubBytes: {value: 4, unit: KiB, doc: "An earlier copy counts as failed, and is left out of the usual size, if it is under this and under the next share."}
  backupStubPercent: {value: 1, unit: "%", doc: "That share, of the largest earlier copy."}
  certificateLifeLeftPercent: {value: 25, unit: "%", doc: "A certificate that is renewed automatically is overdue with less than this share of its life left. ACME clients renew at a third."}
  renewalOverdue: {value: 48, unit: h, doc: "How long after a renewal was due host_certificates warns, so that a daily job has had its turn."}
  renewalErrorLength: {value: 300, unit: characters, doc: "The error of a failed renewal in host_certificates. A longer one is cut."}
