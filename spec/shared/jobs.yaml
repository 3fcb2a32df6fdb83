# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  BackupCopy:
    type: object
    doc: One file or directory that a backup has left.
    fields:
      path: {type: string, doc: Its path.}
      series: {type: string, default: "", doc: "Its name without dates and numbers, which it shares with its forerunners."}
      writtenAt: {type: Time}
      bytes: {type: integer, doc: "Its length, or that of all the files in it."}
      partial: {type: boolean, default: false, doc: It holds more files than were counted.}
      smallest: {type: list of SizedPath, default: [], doc: The shortest files at the top of a dated directory.}
  Backup:
    type: object
    doc: A configured backup.
    fields:
      path: {type: string, doc: As configured.}
      gap: {type: Gap or null}
      maxAgeSeconds: {type: number, doc: As configured.}
      copies: {type: list of BackupCopy, default: [], doc: Newest first.}
  BackupReport:
    type: object
    doc: How a configured backup stands.
    fields:
      path: {type: string, doc: As configured.}
      state:
        type: enum
        doc: The verdict.
        values:
          ok: It is fresh, and has a likely size.
          writing: Its newest copy is small, and was written to in the last 5 minutes.
          too_small: Its newest copy is empty, or far smaller than its forerunners.
          stale: It is too old.
          missing: It has no copy that holds anything.
          unknown: It could not be read.
      problem: {type: string, optional: true, doc: "Why it is not ok."}
      newest: {type: string, optional: true, doc: The copy that was judged.}
      writtenAt: {type: Time, optional: true, doc: When that was last written to.}
      bytes: {type: integer, optional: true, doc: "Its length, or that of all the files in it."}
      partial: {type: boolean, optional: true, doc: It holds more files than were counted.}
      usualBytes: {type: integer, optional: true, doc: The median of its forerunners.}

  JobFault:
    type: enum
    doc: What keeps a job from running as it is written.
    values:
      name: cron ignores a file with such a name; use only letters, digits, - and _
      owner: cron ignores the file because of its owner
      mode: cron ignores the file because of its permissions
      encoding: cron ignores the file, which has a byte order mark or is UTF-16
      last_line: cron ignores the file, whose last line has no line break
      syntax: cron cannot read the line
      no_user: its user does not exist, or the line names none
      other_line: cron ignores the whole file because of another line in it
      line_ends: the file has Windows line ends, which cron takes for part of the command
      percent: cron cuts the command at a % that has no backslash before it
      not_executable: the script is not executable
      no_runner: no working crontab line runs its directory
      timer_stopped: the timer has stopped or could not be started
      stays_active: its service stays active because of RemainAfterExit, so the timer never starts it again
  TimerState:
    type: object
    doc: What systemd says of a timer.
    fields:
      loadState: {type: string, default: loaded, doc: Such as loaded or bad-setting.}
      activeState: {type: string, default: active, doc: "Such as active, inactive or failed."}
      enabled: {type: boolean, default: false, doc: It is set to start with the host.}
      conditionFailed: {type: boolean, default: false, doc: A condition of the timer itself was checked and not met.}
      accuracySeconds: {type: number, default: 0, doc: How late it may fire.}
      serviceExited: {type: boolean, default: false, doc: Its service has ended and still counts as active.}
  ScheduledJob:
    type: object
    doc: A line of a crontab, a script in one of cron's directories, or a timer.
    fields:
      name: {type: string, doc: "The timer, or the file and line."}
      service: {type: string, default: "", doc: The unit that a timer starts. Empty for cron.}
      user: {type: string, default: "", doc: Whom it runs as.}
      schedule: {type: string, default: "", doc: As it is written.}
      command: {type: string, default: "", doc: What it runs.}
      packaged: {type: boolean, default: false, doc: A package brought it.}
      timer: {type: TimerState or null, doc: "Null for cron. A timer's fault, disabled and dueAt are worked out from it."}
      fault: {type: JobFault, doc: Empty if there is none.}
      disabled: {type: boolean, default: false, doc: "A timer that is neither enabled nor started, or a packaged cron job that gives way to systemd."}
      byAnacron: {type: boolean, default: false, doc: anacron starts it.}
      lastRun: {type: Time or null, doc: Its latest start that is on record.}
      nextRun: {type: Time or null}
      dueAt: {type: Time or null, doc: "The latest moment at which it had to start, since its file was last changed."}
      recorded: {type: boolean, default: false, doc: A start at that moment would be on record.}
      running: {type: boolean, default: false, doc: Its service has not ended yet.}
      oneshot: {type: boolean, default: false, doc: Its service is meant to end.}
      skipped: {type: boolean, default: false, doc: A condition kept its service from starting.}
      result: {type: string, default: "", doc: "How its latest run ended, in systemd's words. Empty if that is not on record."}
      exitCode: {type: integer, default: 0, doc: Of that run.}
      said: {type: string, default: "", doc: The last line of a run that failed.}
  JobState:
    type: enum
    doc: How a job stands.
    values:
      failed: Its latest run failed.
      broken: It cannot run as it is set up.
      missed: It did not start when it was due.
      stuck: It has been running for too long.
      unknown: No record shows whether it started.
      disabled: It is turned off.
      running: It is running now.
      succeeded: Its latest run ended well.
      started: It started. How it ended is not on record.
      skipped: A condition kept it from running.
      waiting: No run is on record, and none is known to have been due.
  Jobs:
    type: object
    doc: What runs on a schedule.
    fields:
      jobs: {type: list of ScheduledJob, default: [], doc: Cron's and then the timers.}
      cronRuns: {type: boolean or null, doc: Null if that could not be seen.}
      logGap: {type: Gap or null, doc: Why cron's log was not read.}
      omissions: {type: list of Omission, default: [], doc: Where there may be more jobs.}

  RenewalTool:
    type: enum
    doc: What renews a certificate.
    values:
      certbot: certbot.
      acme_sh: acme.sh.
      caddy: Caddy itself.
      traefik: Traefik itself.
      nothing: Nothing that Guardian knows.
      unknown: It could not be told.
  RenewalOutcome:
    type: enum
    doc: How a try to renew went.
    values: {renewed: It got a new certificate., not_due: It was too early to renew., failed: It failed.}
  RenewalAttempt:
    type: object
    doc: The latest try to renew a certificate that is on record.
    fields:
      at: {type: Time}
      outcome: {type: RenewalOutcome}
      error: {type: string, optional: true, doc: The tool's own words.}
  Renewer:
    type: object
    doc: What certbot or acme.sh has on file for one certificate.
    fields:
      tool: {type: RenewalTool}
      config: {type: string, doc: The file.}
      gap: {type: Gap or null}
      paths: {type: list of string, default: [], doc: The files and directories that it writes the certificate to.}
      byHand: {type: boolean, default: false, doc: "The config turns renewal off, or needs a person."}
      jobs: {type: list of string, default: [], doc: The names of the jobs that run the tool.}
      container: {type: string, default: "", doc: A running container of the tool.}
      dueAt: {type: Time or null, doc: When the tool means to renew it.}
      last: {type: RenewalAttempt or null}
      logGap: {type: Gap or null, doc: Why the tool's log was not read.}
  TLSSite:
    type: object
    doc: A site that speaks TLS, and what its handshake gave.
    fields:
      endpoint: {type: string, doc: Its name and port.}
      host: {type: string, default: "", doc: The name that was asked for. Empty for a catch-all.}
      server: {type: Subject}
      engine: {type: Engine}
      files: {type: list of string, default: [], doc: The certificates that its config names.}
      gap: {type: Gap or null, doc: Why its probe was not sent.}
      unplanned: {type: boolean, default: false, doc: The map plans no request for it.}
      certificate: {type: ServedCertificate or null}
      failure: {type: RenewalAttempt or null, doc: What Caddy or Traefik has lately logged of a failure to get its certificate.}
  Renewals:
    type: object
    doc: What sites serve, and what renews certificates.
    fields:
      sites: {type: list of TLSSite, default: [], doc: In the map's order.}
      renewers: {type: list of Renewer, default: [], doc: One for each certificate of a tool.}
      otherJob: {type: string, default: "", doc: A job that runs an ACME client whose files Guardian does not read.}
      omissions: {type: list of Omission, default: [], doc: Where there may be more renewers.}
      unseenSites: {type: list of Omission, default: [], doc: Where there may be more sites.}
  Renewal:
    type: object
    doc: What renews a certificate, and how that last went.
    fields:
      by: {type: RenewalTool}
      config: {type: string, optional: true, doc: The tool's file for it.}
      job: {type: string, optional: true, doc: "The timer, cron job or container that runs the tool."}
      jobState: {type: JobState, optional: true}
      last: {type: RenewalAttempt, optional: true}
      note: {type: string, optional: true, doc: "What is wrong, or is not known."}

evidence:
  jobs:
    type: Jobs
    typical: {cronRuns: true}
  renewals:
    type: Renewals
    typical: {}
