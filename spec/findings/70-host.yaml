# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  CPU_HOG:
    meaning: One service, container or process keeps a large share of the CPUs busy.
    details: |
      It must also use 80% of one CPU in a quarter-second sample, and either its average since it started or the load average
      must show that this is no blip. The sample is taken only when some process looks busy.
    subjects: [unit, container, process]
    severities: [WARNING]
    causes: [HIGH_LOAD]
    over: [hosts]
    thresholds:
      cpuHogPercent:
        doc: One service's share of all CPUs, in percent.
        above: 35
        max: 100
        within: HEALTHY
        crossed: WARNING
        probe: {processes: {processes: [{pid: 7, process: a, cpuPercent: $(4 * x), ageSeconds: 100, cpuSeconds: 140}]}}
    examples:
      - it: adds up a service's processes, and is the cause of the load
        given:
          host: {loadAverage1m: 12}
          processes: {processes: [&spin {pid: 7, process: a, unit: a.service, cpuPercent: 90, ageSeconds: 100, cpuSeconds: 1}, {<<: *spin, pid: 8}]}
        then: {findings: [{kind: CPU_HOG, subject: {name: a.service}, effects: [{kind: HIGH_LOAD}]}]}
      - it: lets a blip be
        given: {processes: {processes: [*spin, {<<: *spin, pid: 8}]}}
        then: {status: HEALTHY}

  MEMORY_LOW:
    meaning: The machine's memory is nearly used up. The page cache counts as free.
    subjects: [host]
    severities: [WARNING]
    thresholds:
      memoryUsedPercent: {within: HEALTHY, crossed: WARNING}
    examples:
      - it: names the largest process
        given: {host: {memoryFreeBytes: 1000}}
        then: {findings: [{kind: MEMORY_LOW}]}
        says: {findings: systemd (pid 1)}

  HIGH_LOAD:
    meaning: Far more tasks want to run than there are CPUs.
    details: |
      The load average lags. Where the kernel counts pressure, tasks must also have waited for a fifth of the last 10 seconds.
    subjects: [host]
    severities: [WARNING]
    thresholds:
      loadPerCpu: {within: HEALTHY, crossed: WARNING}
    examples:
      - it: says what tasks wait for
        given: {host: {loadAverage1m: 12}, processes: {pressure: {cpu: 1, memory: 0, io: 70}}}
        then: {findings: [{kind: HIGH_LOAD}]}
        says: {findings: a disk 70%}
      - it: lets a load be that has passed
        given: {host: {loadAverage1m: 12}, processes: {pressure: {cpu: 1, memory: 0, io: 0}}}
        then: {status: HEALTHY}

  BACKUP_STALE:
    meaning: A configured backup is too old, empty or missing.
    details: |
      List backups under `triage.backups` in the [config](../files/config.md).
    subjects: [file]
    severities: [WARNING]
    examples:
      - it: warns of one that is past its age
        given:
          upkeep:
            backups:
              - &nightly {path: /backup, maxAgeSeconds: 86400, copies: [&old {path: /backup/1.sql, writtenAt: 2026-02-27T03:00:00.000Z, bytes: 900000}]}
        then: {findings: [{kind: BACKUP_STALE, since: 2026-02-28T03:00:00Z, next: {tool: host_jobs}}]}
      - it: lets a fresh one be
        given: {upkeep: {backups: [{<<: *nightly, copies: [&fresh {<<: *old, path: /backup/2.sql, writtenAt: 2026-03-01T03:00:00.000Z}]}]}}
        then: {status: HEALTHY}
      - it: does not take an empty file that has just been opened for a fresh one
        given: {upkeep: {backups: [{<<: *nightly, copies: [&opened {path: /backup/3.sql, writtenAt: 2026-03-01T08:59:00.000Z, bytes: 0}, *old]}]}}
        then: {findings: [{kind: BACKUP_STALE}]}
      - it: warns of one that is missing
        given: {upkeep: {backups: [{<<: *nightly, gap: MISSING, copies: []}]}}
        then: {findings: [{kind: BACKUP_STALE}]}
      - it: is unknown when it may not look
        given: {upkeep: {backups: [{<<: *nightly, gap: DENIED, copies: []}]}}
        then: {status: UNKNOWN}

  BACKUP_TOO_SMALL:
    meaning: The newest copy of a configured backup is empty, or far smaller than its forerunners.
    details: |
      A dump that fails often leaves a fresh file with nothing in it. [Jobs and backups](../../questions.md#backups) says how copies are compared.
    subjects: [file]
    severities: [WARNING]
    thresholds:
      backupSizePercent:
        doc: The size of a backup's newest copy, in percent of the median of its forerunners.
        below: 50
        max: 100
        within: HEALTHY
        crossed: WARNING
        probe:
          upkeep:
            backups:
              - path: /backup
                maxAgeSeconds: 86400
                copies: [{path: /backup/2.sql, writtenAt: $days(-0.25), bytes: $(x * 10000)}, {path: /backup/1.sql, writtenAt: $days(-1.25), bytes: 1000000}]
      backupArchiveBytes:
        doc: The length of a compressed backup, in bytes. An empty gzip file has 20.
        below: 64
        step: 1
        within: HEALTHY
        crossed: WARNING
        probe: {upkeep: {backups: [{path: /db.gz, maxAgeSeconds: 86400, copies: [{path: /db.gz, writtenAt: $days(-0.25), bytes: $(x)}]}]}}
    examples:
      - it: warns at once of an archive that was closed with nothing in it
        given: {upkeep: {backups: [{<<: *nightly, copies: [{<<: *opened, path: /backup/3.sql.gz, bytes: 20}, *fresh]}]}}
        then: {status: WARNING, findings: [{kind: BACKUP_TOO_SMALL, next: {tool: host_jobs}}]}
        says: {summary: 20 B}
      - it: warns of an empty newest file beside a fresh one
        given: {upkeep: {backups: [{<<: *nightly, copies: [{<<: *opened, writtenAt: 2026-03-01T08:00:00.000Z}, *fresh]}]}}
        then: {findings: [{kind: BACKUP_TOO_SMALL}]}
      - it: lets one be that is being written
        given: {upkeep: {backups: [{<<: *nightly, copies: [*opened, *fresh]}]}}
        then: {status: HEALTHY}
      - it: judges the copy before one that is being written
        given: {upkeep: {backups: [{<<: *nightly, copies: [*opened, &stub {<<: *fresh, bytes: 400}, *old]}]}}
        then: {findings: [{kind: BACKUP_TOO_SMALL}]}
      - it: does not get used to dumps that keep failing
        given: {upkeep: {backups: [{<<: *nightly, copies: [*stub, *stub, *stub, *stub, *old]}]}}
        then: {findings: [{kind: BACKUP_TOO_SMALL}]}
      - it: holds each database against its own dumps, and lets an empty marker be
        given:
          upkeep:
            backups:
              - <<: *nightly
                copies: [{<<: *fresh, path: /backup/done, series: done, bytes: 0}, {<<: *stub, series: blog}, *fresh, {<<: *old, series: blog, bytes: 390}]
        then: {status: HEALTHY}
      - it: sees a failed dump beside another that worked
        given: {upkeep: {backups: [{<<: *nightly, copies: [{<<: *fresh, series: blog}, *stub, *old]}]}}
        then: {findings: [{kind: BACKUP_TOO_SMALL}]}
      - it: sees an empty archive in a dated directory of the usual size
        given: {upkeep: {backups: [{<<: *nightly, copies: [{<<: *fresh, path: /backup/2, smallest: [{path: /backup/2/db.gz, bytes: 20}]}, *old]}]}}
        then: {findings: [{kind: BACKUP_TOO_SMALL}]}
        says: {summary: /backup/2/db.gz}

  CLOCK_UNSYNCED:
    meaning: No time service keeps the clock right.
    details: |
      It is the kernel's own flag, which `timedatectl` shows too. It is judged from ten minutes after the boot, on a host that
      runs systemd and is no container.
    subjects: [host]
    severities: [WARNING]
    examples:
      - it: warns
        given: {upkeep: {clockInSync: false}}
        then: {findings: [{kind: CLOCK_UNSYNCED}]}
      - it: gives the time service a moment after the boot
        given: {upkeep: {clockInSync: false}, host: {uptimeSeconds: 30}}
        then: {status: HEALTHY}

  REBOOT_PENDING:
    meaning: An upgrade takes effect only after a reboot.
    details: |
      It reads `/run/reboot-required`, which Debian and Ubuntu write. On Fedora and RHEL it looks in dnf's log for a change since the boot to
      the kernel, glibc, systemd, D-Bus or firmware.
    subjects: [host]
    severities: [WARNING]
    examples:
      - it: names the packages
        given: {upkeep: {rebootAskedAt: 2026-03-01T06:00:00.000Z, rebootFor: [libc6]}}
        then: {findings: [{kind: REBOOT_PENDING, since: 2026-03-01T06:00:00Z}]}
        says: {findings: libc6}
      - it: goes by dnf's log
        given: {upkeep: {rpmChanges: [&kernel {time: 2026-03-01T06:00:00.000Z, kind: package, subject: kernel-core, what: installed 6.12}]}}
        then: {findings: [{kind: REBOOT_PENDING, since: 2026-03-01T06:00:00Z}]}
        says: {findings: kernel-core}
      - it: lets be an upgrade from before the boot, and one of another package
        given: {upkeep: {rpmChanges: [{<<: *kernel, time: 2026-02-01T06:00:00.000Z}, {<<: *kernel, subject: jq}]}}
        then: {status: HEALTHY}
