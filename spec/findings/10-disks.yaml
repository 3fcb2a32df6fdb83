# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  MOUNT_HUNG:
    meaning: A mount does not answer, or answers only with errors.
    details: |
      Each mount has one second. One that is stuck holds one thread, however often it is asked, and costs no other finding.
    subjects: [mount]
    severities: [CRITICAL]
    examples:
      - it: names a mount that does not answer, and still judges the others
        given: {disks: {mounts: [{path: /nfs, type: nfs4, gap: TIMED_OUT}, {path: /, usedBytes: 95, freeBytes: 5}]}}
        then: {findings: [{kind: MOUNT_HUNG, subject: {type: mount, name: /nfs}}, {kind: DISK_NEARLY_FULL}]}
      - it: only lists a mount that this user may not read
        given: {disks: {mounts: [{path: /secret, gap: DENIED}]}}
        then: {status: HEALTHY, notChecked: [{what: mount /secret}]}

  DELETED_FILE_HELD:
    meaning: A disk is full, or nearly, because a process holds deleted files open.
    details: |
      `du` does not see the space. It comes back when the process closes the file, as it does on a restart.

      It is critical once the disk is full.
    subjects: [mount]
    severities: [CRITICAL, WARNING]
    remedies: [restart]
    causes: &anything [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [writes]
    thresholds:
      deletedPercent:
        doc: The space in deleted files, in percent of what a full or nearly full disk uses.
        above: 20
        max: 100
        decides: findings.0.kind
        within: DISK_FULL
        crossed: DELETED_FILE_HELD
        probe: {disks: {mounts: [&full {path: /var, usedBytes: 1000000, freeBytes: 0}], deleted: [{mount: /var, bytes: $(10000 * x)}]}}
    examples:
      - it: names the holder
        given: {disks: {mounts: [*full], deleted: [{path: /var/log/a.log, mount: /var, bytes: 900000, pid: 7, process: app, unit: app.service}]}}
        then: {findings: [{kind: DELETED_FILE_HELD, severity: critical, subject: {name: /var}, next: {command: sudo systemctl restart app.service}, fix: {arguments: {units: [app.service]}}}]}
        says: {findings: /var/log/a.log}

  DISK_FULL:
    meaning: A file system has no space left.
    details: |
      The percentage is that of `df`, which leaves out the blocks reserved for root. A disk with more than 1 GiB free is only
      nearly full. Images such as squashfs, and other read-only mounts, are not judged.
    subjects: [mount]
    severities: [CRITICAL]
    remedies: [space]
    causes: *anything
    over: [writes]
    logCategories: [DISK_FULL]
    thresholds:
      diskFullPercent:
        doc: Space in use, in percent.
        above: 99
        max: 100
        within: WARNING
        crossed: CRITICAL
        probe: &filled {disks: {mounts: [{path: /, usedBytes: $(10000 * x), freeBytes: $(1000000 - 10000 * x)}]}}
    examples:
      - it: is the cause of a Redis that cannot save, whose working directory is on it
        given:
          disks: {mounts: [{path: /srv, usedBytes: 5, freeBytes: 0}, *full]}
          processes: {processes: [{pid: 7, unit: redis.service, directory: /var/lib/redis}]}
          services:
            units: [{name: redis.service, loadState: loaded, activeState: active, log: [{time: 2026-03-01T08:55:00.000Z, message: "Write error saving DB on disk: No space left on device"}]}]
        then: {findings: [{kind: DISK_FULL, subject: {name: /var}, effects: [{kind: SERVICE_ERRORS, subject: {name: redis.service}}]}, {subject: {name: /srv}}]}
      - it: is not blamed for a failure to write somewhere else
        given:
          disks: {mounts: [{path: /, usedBytes: 1, freeBytes: 9}, *full]}
          services: {units: [{name: a.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "/home/a/x: No space left on device"}]}]}
        then: {findings: [{kind: DISK_FULL}, {kind: UNIT_FAILED}]}
      - it: names the file that fills it
        given: {disks: {mounts: [{<<: *full, largest: {files: [{path: /var/log/app.log, bytes: 900000}]}}]}}
        then: {findings: [{kind: DISK_FULL, facts: [/var/log/app.log takes 878.9 KB]}]}
      - it: offers to truncate the log that fills it
        given: {disks: {mounts: [{<<: *full, largest: {files: [{path: /var/www/debug.log, bytes: 900000}]}}]}}
        then:
          findings:
            - fix: {tool: files_clean, arguments: {path: /var/www/debug.log, truncate: true}}
              next: {tool: host_disks, command: sudo truncate -c -s 0 /var/www/debug.log}
      - it: offers to delete a log that has been rotated
        given: {disks: {mounts: [{<<: *full, largest: {files: [{path: /var/log/syslog.1, bytes: 900000}]}}]}}
        then: {findings: [{fix: {tool: files_clean}, next: {command: sudo rm /var/log/syslog.1}}]}
      - it: offers to delete the old files of a cache
        given: {disks: {mounts: [{<<: *full, largest: {directories: [{path: /var/cache/shop, bytes: 900000, oldBytes: 800000}]}}]}}
        then: {findings: [{fix: {tool: files_clean, arguments: {path: /var/cache/shop, olderThan: 7d}}}]}
      - it: names the container whose log fills it
        given:
          disks: {mounts: [{<<: *full, largest: {files: [{path: /var/lib/docker/containers/ab12/ab12-json.log, bytes: 900000}]}}]}
          containers: {containers: [{name: web, id: ab12, state: running}]}
        then: {findings: [{kind: DISK_FULL}]}
        says: {findings: Container web has 878.9 KB of log}
      - it: does not judge a read-only mount
        given: {disks: {mounts: [{<<: *full, readOnly: true}]}}
        then: {status: HEALTHY}
      - it: is only a warning on a large disk with gigabytes left
        given: {disks: {mounts: [{path: /, usedBytes: 4000000000000, freeBytes: 20000000000}]}}
        then: {status: WARNING}

  INODES_FULL:
    meaning: A file system has few inodes left or none, so no file can be made on it whatever space it has.
    details: |
      It is critical once no inode is left, or more than `diskFullPercent` of them are used.
    subjects: [mount]
    severities: [CRITICAL, WARNING]
    remedies: [space]
    causes: *anything
    over: [writes]
    thresholds:
      inodesUsedPercent:
        doc: Inodes in use, in percent. Past diskFullPercent it is critical.
        above: 90
        max: 100
        within: HEALTHY
        crossed: WARNING
        probe: {disks: {mounts: [{path: /, usedBytes: 1, freeBytes: 9, inodes: 1000000, freeInodes: $(1000000 - 10000 * x)}]}}
    examples:
      - it: offers to delete old sessions
        given:
          disks:
            mounts:
              - {path: /, usedBytes: 1, freeBytes: 9, inodes: 50, freeInodes: 0, largest: {directories: [{path: /srv/sessions, files: 45, oldFiles: 40}]}}
        then: {findings: [{kind: INODES_FULL, fix: {tool: files_clean, arguments: {path: /srv/sessions, olderThan: 7d}}}]}
      - it: is the cause of "no space" on a disk that has space
        given:
          disks: {mounts: [{path: /spool, usedBytes: 1, freeBytes: 9, inodes: 50, freeInodes: 0}]}
          services: {units: [{name: a.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "touch: No space left on device"}]}]}
        then: {findings: [{kind: INODES_FULL, severity: critical, effects: [{subject: {name: a.service}}]}]}

  MOUNT_READ_ONLY:
    meaning: A file system that should take writes is read-only.
    details: |
      It should if `/etc/fstab` says so, if the kernel made it read-only after an error, or if a service fails to write to it.
    subjects: [mount]
    severities: [CRITICAL]
    causes: *anything
    over: [writes]
    logPatterns: ['read-only file ?system', erofs]
    examples:
      - it: names one that has turned read-only
        given: {disks: {mounts: [{path: /, readOnly: true, turnedReadOnly: true}]}}
        then: {status: CRITICAL, findings: [{kind: MOUNT_READ_ONLY}]}
      - it: names one that a service fails to write to
        given:
          disks: {mounts: [{path: /}, {path: /data, readOnly: true}]}
          services: &writer {units: [{name: a.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "cannot create '/data/x': Read-only file system"}]}]}
        then: {findings: [{kind: MOUNT_READ_ONLY, subject: {name: /data}, effects: [{kind: UNIT_FAILED}]}]}
      - it: blames no mount when only the unit's own sandbox is read-only
        given: {services: *writer, stack: {sandboxes: [{unit: a.service, protectSystem: strict}]}}
        then: {findings: [{kind: UNIT_FAILED}]}
        says: {findings: ProtectSystem=strict}

  VOLUME_NOT_MOUNTED:
    meaning: A file system that `/etc/fstab` mounts at boot is not mounted.
    details: |
      It is a warning, until a workload or a site fails on a path below its mount point. Entries with `noauto` do not count.
    subjects: [mount]
    severities: [WARNING]
    causes: *anything
    over: [writes]
    examples:
      - it: warns
        given: {disks: {unmounted: [/mnt/data]}}
        then: {status: WARNING, findings: [{kind: VOLUME_NOT_MOUNTED, subject: {name: /mnt/data}}]}
      - it: is the cause when a service misses a file that is on it
        given:
          disks: {unmounted: [/mnt/data]}
          services: {units: [{name: a.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "open /mnt/data/db: No such file or directory"}]}]}
        then: {status: CRITICAL, findings: [{kind: VOLUME_NOT_MOUNTED, effects: [{subject: {name: a.service}}]}]}

  DISK_NEARLY_FULL:
    meaning: A file system will soon have no space left.
    subjects: [mount]
    severities: [WARNING]
    remedies: [space]
    causes: *anything
    over: [writes]
    thresholds:
      diskUsedPercent: {doc: "Space in use, in percent.", above: 90, max: 100, within: HEALTHY, crossed: WARNING, probe: *filled}
    examples:
      - it: warns once of a disk that is mounted twice
        given: {disks: {mounts: [&nearly {path: /, usedBytes: 95, freeBytes: 5}, {<<: *nearly, path: /srv, sameAs: /}]}}
        then: {findings: [{kind: DISK_NEARLY_FULL, next: {tool: host_disks, arguments: {largest: /}}}]}
