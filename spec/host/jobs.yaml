# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_jobs
title: Jobs and backups
description: Did cron jobs, timers and backups run? Last runs, failures, backup ages and sizes.
details: |
  It reads `/etc/crontab`, `/etc/cron.d`, the periodic directories, users' crontabs, cron's log, the system's timers, and the backups
  in `triage.backups` of the [config](../files/config.md). [Jobs and backups](../../questions.md#jobs-and-backups) explains each verdict.
effect: read
deadline: query
evidence: [clock, jobs, upkeep]
input:
  filter: {type: Text, optional: true, doc: List only jobs with this text; packaged too.}
statuses:
  WARNING: A job failed, was missed or cannot run, or a backup is old, missing or too small.
  UNKNOWN: Nothing is known to be wrong, but something could not be read or is not on record.
  HEALTHY: No fault was found. A cron job is known only to have started.
thresholds:
  backupSizePercent: {within: HEALTHY, crossed: WARNING}
  backupArchiveBytes: {within: HEALTHY, crossed: WARNING}
  jobRunningHours:
    doc: How long a timer's job has been running, in hours.
    above: 24
    within: HEALTHY
    crossed: WARNING
    probe: {jobs: {jobs: [{name: a.timer, service: a.service, running: true, oneshot: true, lastRun: $days(-x / 24)}]}}
output:
  backups: {type: list of BackupReport, doc: In the config's order.}
  jobs:
    type: list of object
    doc: Those in trouble, and then the operator's own. At most 15.
    fields:
      name: {type: string, doc: "The timer, or the file and line."}
      state: {type: JobState}
      problem: {type: string, optional: true, doc: What is wrong or not known.}
      said: {type: string, optional: true, doc: The last line of a timer's run that failed.}
      schedule: {type: string, doc: As it is written. Cron goes by the host's time zone.}
      user: {type: string, optional: true, doc: "Whom it runs as, if that is not root."}
      command: {type: string, optional: true, doc: "Redacted, and cut at 140 bytes."}
      lastRun: {type: Time, optional: true, doc: Its latest start that is on record.}
      nextRun: {type: Time, optional: true, doc: Its next start.}
  omitted: {type: Count, optional: true, doc: Jobs left off for their number.}
  packaged: {type: Count, doc: "The jobs that packages brought, and that are not listed."}
  notChecked: {type: list of Unchecked, doc: What could not be read.}
limitations:
  - Cron records that a job started, and seldom how it ended. No backup is opened or restored.
examples:
  - it: says that no backup is configured
    then: {status: HEALTHY, jobs: [], packaged: 0}
    says: {summary: triage.backups}
  - it: never takes a start for a success, and sums up the packaged jobs
    given:
      jobs:
        jobs:
          - {name: logrotate.timer, service: logrotate.service, packaged: true, result: success}
          - &dump {name: "/etc/cron.d/dump:1", schedule: 0 3 * * *, command: dump, recorded: true,
              dueAt: 2026-03-01T03:00:00.000Z, lastRun: 2026-03-01T03:00:01.000Z}
    then: {status: HEALTHY, jobs: [{name: "/etc/cron.d/dump:1", state: started}], packaged: 1}
    says: {summary: does not record how}
  - it: finds a run that was missed
    given: {jobs: {jobs: [{<<: *dump, lastRun: 2026-02-28T03:00:01.000Z}]}}
    then: {status: WARNING, jobs: [{state: missed}]}
    says: {summary: 6h ago}
  - it: does not call a run missed that the log would not show
    given: {jobs: {jobs: [{<<: *dump, lastRun: null, recorded: false}]}}
    then: {status: UNKNOWN, jobs: [{state: unknown}]}
  - it: lets a new job wait
    given: {jobs: {jobs: [{<<: *dump, lastRun: null, dueAt: null}]}}
    then: {status: HEALTHY, jobs: [{state: waiting}]}
  - it: says that cron is not running
    given: {jobs: {cronRuns: false, jobs: [*dump]}}
    then: {status: WARNING, jobs: [{state: broken}]}
    says: {summary: cron is not running}
  - it: needs no cron for what packages have left in its directories
    given: {jobs: {cronRuns: false, jobs: [{<<: *dump, packaged: true, lastRun: null}]}}
    then: {status: HEALTHY, jobs: [], packaged: 1}
  - it: names a file that cron ignores
    given: {jobs: {jobs: [{name: "/etc/cron.d/dump.sh:1", fault: name}]}}
    then: {status: WARNING, jobs: [{state: broken}]}
    says: {summary: ignores}
  - it: puts a packaged job first once it fails
    given: {jobs: {jobs: [*dump, {name: fstrim.timer, service: fstrim.service, packaged: true, result: exit-code, exitCode: 64}]}}
    then: {status: WARNING, jobs: [{name: fstrim.timer, state: failed}, {state: started}], packaged: 0}
    says: {summary: status 64}
  - it: mentions a timer that is turned off
    given: {jobs: {jobs: [{name: dump.timer, service: dump.service, timer: {loadState: loaded, activeState: inactive}}]}}
    then: {status: HEALTHY, jobs: [{state: disabled}]}
    says: {summary: dump.timer is turned off}
  - it: finds a timer that is enabled and has stopped
    given:
      jobs:
        jobs:
          - &timer {name: dump.timer, service: dump.service, schedule: "*-*-* 03:00:00", recorded: true,
              timer: &stopped {loadState: loaded, activeState: inactive, enabled: true}}
    then: {status: WARNING, jobs: [{state: broken}]}
    says: {summary: the timer has stopped}
  - it: finds a timer whose file systemd cannot use
    given: {jobs: {jobs: [{<<: *timer, timer: {loadState: bad-setting, activeState: inactive}}]}}
    then: {status: WARNING, jobs: [{state: broken}]}
  - it: accepts a timer that its own condition kept from starting
    given: {jobs: {jobs: [{<<: *timer, timer: {<<: *stopped, conditionFailed: true}}]}}
    then: {status: HEALTHY, jobs: [{state: skipped}]}
  - it: finds a service that stays active, so that its timer cannot start it again
    given: {jobs: {jobs: [{<<: *timer, timer: &exited {loadState: loaded, activeState: active, serviceExited: true}}]}}
    then: {status: WARNING, jobs: [{state: broken}]}
    says: {summary: RemainAfterExit}
  - it: lets a service stay active whose timer fires only once
    given: {jobs: {jobs: [{<<: *timer, schedule: OnBootSec=5min, result: success, timer: *exited}]}}
    then: {status: HEALTHY, jobs: [{state: succeeded}]}
  - it: finds a timer that is an hour late
    given: {jobs: {jobs: [{<<: *timer, nextRun: &hourAgo 2026-03-01T08:00:00.000Z, timer: &waiting {loadState: loaded, activeState: active}}]}}
    then: {status: WARNING, jobs: [{state: missed}]}
  - it: gives a timer a moment to fire
    given: {jobs: {jobs: [{<<: *timer, nextRun: 2026-03-01T08:59:00.000Z, timer: *waiting}]}}
    then: {status: HEALTHY, jobs: [{state: waiting}]}
  - it: lets a timer be as late as its accuracy allows
    given: {jobs: {jobs: [{<<: *timer, nextRun: *hourAgo, timer: {<<: *waiting, accuracySeconds: 7200}}]}}
    then: {status: HEALTHY, jobs: [{state: waiting}]}
  - it: lists a packaged job that is asked for
    given: {input: {filter: TRIM}, jobs: {jobs: [*dump, {name: fstrim.timer, service: fstrim.service, packaged: true, result: success}]}}
    then: {status: HEALTHY, jobs: [{name: fstrim.timer, state: succeeded}]}
  - it: is unknown when users' crontabs may not be read
    given: {jobs: {omissions: [{what: /var/spool/cron/crontabs, gap: DENIED}]}}
    then: {status: UNKNOWN, notChecked: [{what: /var/spool/cron/crontabs}]}
  - it: is unknown when cron's log may not be read
    given: {jobs: {logGap: DENIED, jobs: [{<<: *dump, lastRun: null, dueAt: null}]}}
    then: {status: UNKNOWN, notChecked: [{what: cron's log}]}
  - it: gives a failed dump's true size beside that of its forerunners
    given:
      jobs: {jobs: [*dump]}
      upkeep:
        backups:
          - path: /backup
            maxAgeSeconds: 93600
            copies:
              - {path: /backup/3.sql.gz, writtenAt: 2026-03-01T03:00:00.000Z, bytes: 20}
              - &good {path: /backup/2.sql.gz, writtenAt: 2026-02-28T08:00:00.000Z, bytes: 5000000}
    then: {status: WARNING, backups: [{state: too_small, newest: /backup/3.sql.gz, bytes: 20, usualBytes: 5000000}]}
  - it: waits for a copy that is being written
    given:
      upkeep:
        backups:
          - {path: /backup, maxAgeSeconds: 93600, copies: [&growing {path: /backup/3.sql.gz, writtenAt: 2026-03-01T08:59:50.000Z, bytes: 0}, *good]}
    then: {status: UNKNOWN, backups: [{state: writing, bytes: 0}]}
  - it: is healthy with a fresh backup
    given: {upkeep: {backups: [{path: /backup, maxAgeSeconds: 93600, copies: [*good]}]}}
    then: {status: HEALTHY, backups: [{state: ok, bytes: 5000000}]}
