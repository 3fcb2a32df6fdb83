# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  OOM_KILLED:
    meaning: A process was killed for using too much memory, or could not get any.
    details: |
      The kernel's log of the last 15 minutes says whose process it was, whether the host or a limit ran out, and who had the memory.
      A kill that the workload outlived is a warning for that long. A SIGKILL alone is no such kill, but on cgroup v1 systemd records
      nothing more, so there a service with a memory limit is "most likely" one. Docker's flag `OOMKilled` counts only if the kill
      came just before the container's end.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [start, rollback]
    causes: &dependents [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, UPSTREAM_DOWN, DOCKER_DOWN]
    over: &needs [serves, listens, connects, requires, runs, checks]
    precedes: [NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, CONTAINER_UNHEALTHY, PROGRAM_FAILED]
    logCategories: [OUT_OF_MEMORY]
    examples:
      - it: takes systemd's word
        given: {services: {units: [{<<: &failed {name: a.service, loadState: loaded, activeState: failed, hasRun: true}, result: oom-kill, signal: 9}]}}
        then: {findings: [{kind: OOM_KILLED, severity: critical, subject: {type: unit, name: a.service}}]}
      - it: takes the runtime's word
        given: {containers: {containers: [{name: web, state: exited, exitCode: 137, oomKilled: true}]}}
        then: {findings: [{kind: OOM_KILLED, subject: {type: container, name: web}}]}
      - it: takes the kernel's word
        given: {kernel: {kills: [&kill {time: 2026-03-01T08:58:00.000Z, pid: 812, process: java}]}}
        then: {status: WARNING, findings: [{kind: OOM_KILLED, subject: {type: process, name: java}}]}
      - it: says that the host ran out, and who had the memory
        given:
          services: {units: [{<<: *failed, result: oom-kill, signal: 9, changedAt: 2026-03-01T08:58:01.000Z}]}
          kernel: {kills: [{<<: *kill, unit: a.service, ranOut: host, largest: {pid: 9, process: report, bytes: 300000000}}]}
        then: {findings: [{kind: OOM_KILLED, severity: critical, subject: {name: a.service}}]}
        says: {findings: report (pid 9)}
      - it: names a container that stays up
        given:
          containers: {containers: [{name: queue, state: running}]}
          kernel: {kills: [{<<: *kill, container: queue, ranOut: limit, limitBytes: 16777216}]}
        then: {status: WARNING, findings: [{kind: OOM_KILLED, subject: {type: container, name: queue}}]}
        says: {findings: limit of 16}
      - it: is not a SIGKILL that systemd would have known the reason of
        given: {services: {units: [{<<: *failed, signal: 9, memoryLimitBytes: 1000000, killsRecorded: true}]}}
        then: {findings: [{kind: UNIT_FAILED}]}

  DESCRIPTOR_LIMIT:
    meaning: A process has used up its file descriptors, or nearly.
    details: |
      It is a warning near the limit, and critical once that is reached.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [start, restart]
    causes: *dependents
    over: *needs
    precedes: &symptoms [NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    logCategories: [FD_EXHAUSTION]
    thresholds:
      limitUsedPercent:
        doc: Descriptors or tasks in use, in percent of their limit.
        above: 90
        max: 100
        within: HEALTHY
        crossed: WARNING
        probe: {processes: {processes: [{pid: 7, process: a, descriptors: $(10000 * x), descriptorLimit: 1000000}]}}
    examples:
      - it: is the cause when the process can accept no connection
        given:
          processes: {processes: [{pid: 7, process: a, unit: a.service, descriptors: 64, descriptorLimit: 64}]}
          ports: {listeners: [{protocol: tcp, port: 80, waiting: 3, stalled: true, owner: {pid: 7, unit: a.service}}]}
        then: {findings: [{kind: DESCRIPTOR_LIMIT, severity: critical, effects: [{kind: NOT_ANSWERING}]}]}
      - it: lets a process be that has sandboxed itself
        given: {processes: {processes: [{pid: 7, process: sshd, descriptors: 5, descriptorLimit: 1}]}}
        then: {status: HEALTHY}
      - it: reads it from the log of a service that has failed
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [{message: "accept: Too many open files"}]}]}}
        then: {findings: [{kind: DESCRIPTOR_LIMIT}]}

  TASK_LIMIT:
    meaning: A service or container may start no more processes or threads.
    details: |
      A limit under 50 that is reached and has refused nothing is taken to be by design.

      It is a warning near the limit, and critical once a fork has been refused.
    subjects: [unit, container, program]
    severities: [CRITICAL, WARNING]
    remedies: [start, restart]
    causes: *dependents
    over: *needs
    precedes: *symptoms
    logPatterns:
      - '(can.?t|can ?not|unable to|failed to|could ?n.t) v?fork'
      - '(v?fork|clone|spawn|pthread_create)\W.{0,80}(resource temporarily unavailable|eagain)'
      - '(can.?t|can ?not|unable to|failed to) (create|start|spawn) (a |new |native |os )*thread'
      - 'fork rejected by pids controller'
    examples:
      - it: names a service whose limit has refused a fork
        given: {processes: {tasks: [&tight {unit: a.service, current: 5, limit: 5, refused: 2}]}}
        then: {findings: [{kind: TASK_LIMIT, severity: critical}]}
      - it: lets a service be that is held to the tasks it needs
        given: {processes: {tasks: [{<<: *tight, refused: 0}]}}
        then: {status: HEALTHY}
      - it: reads it from the log of a service that has failed
        given: {services: {units: [{<<: *failed, exitCode: 2, log: [{message: "/bin/sh: 1: Cannot fork"}]}]}}
        then: {findings: [{kind: TASK_LIMIT}]}

  BAD_UNIT_FILE:
    meaning: systemd cannot use a unit's file.
    details: |
      It is a warning while the unit still runs.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    causes: *dependents
    over: *needs
    examples:
      - it: names a unit that cannot be loaded
        given: {services: {units: [&bad {name: a.service, loadState: bad-setting, activeState: inactive}]}}
        then: {status: CRITICAL, findings: [{kind: BAD_UNIT_FILE, next: {command: systemd-analyze verify a.service}}]}
      - it: warns of one that still runs
        given: {services: {units: [{<<: *bad, activeState: active}]}}
        then: {status: WARNING, findings: [{kind: BAD_UNIT_FILE}]}

  PROGRAM_MISSING:
    meaning: A service's program does not exist, or cannot be run.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [rollback]
    causes: *dependents
    over: *needs
    examples:
      - it: names the program
        given: {services: {units: [{<<: *failed, exitCode: 203, program: /opt/a/run}]}}
        then: {findings: [{kind: PROGRAM_MISSING}]}
        says: {findings: /opt/a/run}
      - it: says why a program that is there cannot be run
        given:
          services: {units: [{<<: *failed, exitCode: 203, program: /opt/a/run}]}
          stack: {inspections: [{of: {type: unit, name: a.service}, path: /opt/a/run, crlf: true, steps: [{path: /opt/a/run, mode: 493}]}]}
        then: {findings: [{kind: PROGRAM_MISSING}]}
        says: {findings: Windows line endings}
      - it: covers a command that a shell cannot find
        given: {services: {units: [{<<: *failed, exitCode: 127}]}}
        then: {findings: [{kind: PROGRAM_MISSING}]}

  USER_MISSING:
    meaning: A service's user or group does not exist.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    causes: *dependents
    over: *needs
    examples:
      - it: names the user
        given: {services: {units: [{<<: *failed, exitCode: 217, user: deploy}]}}
        then: {findings: [{kind: USER_MISSING, facts: [User=deploy]}]}

  PATH_MISSING:
    meaning: A directory or file that a service needs, or a site's document root, is not there.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [rollback]
    causes: *dependents
    over: *needs
    logCategories: [FILE_NOT_FOUND]
    examples:
      - it: names a working directory
        given: {services: {units: [{<<: *failed, exitCode: 200, directory: /srv/a}]}}
        then: {findings: [{kind: PATH_MISSING, facts: [WorkingDirectory=/srv/a]}]}
      - it: names an environment file
        given:
          services:
            units: [{<<: *failed, result: resources, environmentFiles: [/etc/a.env], log: [{identifier: systemd, message: "a.service: Failed to load environment files: No such file or directory"}]}]
        then: {findings: [{kind: PATH_MISSING, facts: [EnvironmentFile=/etc/a.env]}]}

  CONFIG_ERROR:
    meaning: A service refuses its configuration.
    details: |
      After a reload that failed, the service still runs on its old configuration and will not survive a restart: a warning.

      For a MySQL or MariaDB that does not know a tuning option, the fix comments that line out. There is none for an option that says
      where the data is or how it is protected, since it may only be misspelt.
    subjects: [unit, container]
    severities: [CRITICAL, WARNING]
    remedies: [edit, rollback]
    causes: *dependents
    over: *needs
    logCategories: [CONFIG_ERROR]
    examples:
      - it: quotes the line from the service's own log file
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [&typo {ownFile: true, identifier: error.log, message: 'unknown directive "lisen"'}]}]}}
        then: {findings: [{kind: CONFIG_ERROR, log: 'error.log: unknown directive "lisen"'}]}
      - it: warns after a reload that failed
        given: {services: {units: [{<<: *failed, activeState: active, reloadFailed: true, log: [*typo]}]}}
        then: {status: WARNING, findings: [{kind: CONFIG_ERROR}]}
      - it: offers to comment out a tuning option that MySQL no longer has
        given:
          services:
            units:
              - &mysql
                <<: *failed
                exitCode: 1
                engine: mysql
                log: [{message: "[ERROR] [MY-000067] [Server] unknown variable 'query-cache-size=16M'."}]
                options:
                  - {name: query_cache_size, source: "/etc/mysql/my.cnf:12"}
                  - {name: bind_adress, source: "/etc/mysql/my.cnf:13"}
                  - {name: innodb_encrypt_tables, source: "/etc/mysql/my.cnf:14"}
        then:
          findings:
            - fix: {tool: config_edit, arguments: {path: "/etc/mysql/my.cnf:12", old: query-cache-size, new: "# query-cache-size"}}
      - it: offers no edit of an option that is not for tuning
        given: {services: {units: [{<<: *mysql, log: [{message: "[ERROR] unknown variable 'bind-adress=127.0.0.1'"}]}]}}
        then: {findings: [{kind: CONFIG_ERROR, fix: null}]}
      - it: offers no edit of an option that protects the data
        given: {services: {units: [{<<: *mysql, log: [{message: "[ERROR] unknown variable 'innodb_encrypt_tables=ON'"}]}]}}
        then: {findings: [{kind: CONFIG_ERROR, fix: null}]}

  PERMISSION_DENIED:
    meaning: A service may not open something that it needs.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [rollback]
    causes: *dependents
    over: *needs
    logCategories: [PERMISSION_FAILURE]
    examples:
      - it: reads it from the log
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [{message: "open /srv/db: permission denied"}]}]}}
        then: {findings: [{kind: PERMISSION_DENIED}]}
      - it: is not a taken port when a bind is refused
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [{message: "bind() to 0.0.0.0:22 failed (13: Permission denied)"}, {message: "still could not bind()"}]}]}}
        then: {findings: [{kind: PERMISSION_DENIED}]}

  DNS_FAILURE:
    meaning: A name that a service needs does not resolve.
    details: |
      It is critical if it has ended a service, and a warning for one that runs.
    subjects: [unit, container, program]
    severities: [CRITICAL, WARNING]
    causes: *dependents
    over: *needs
    logCategories: [DNS_FAILURE]
    examples:
      - it: reads it from the log
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [{message: 'nginx: [emerg] host not found in upstream "api.internal" in /etc/nginx/a.conf:3'}]}]}}
        then: {findings: [{kind: DNS_FAILURE}]}

  START_TIMEOUT:
    meaning: A service did not finish starting in time.
    details: |
      It is critical once systemd has given up, and a warning while the unit is still starting.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [rollback]
    causes: *dependents
    over: *needs
    examples:
      - it: takes systemd's word
        given: {services: {units: [{<<: *failed, result: timeout, signal: 15}]}}
        then: {findings: [{kind: START_TIMEOUT}]}
      - it: warns of a service that has been starting for over five minutes
        given: {services: {units: [&starting {<<: *failed, type: notify, activeState: activating, subState: start, attemptedAt: 2026-03-01T08:50:00.000Z}]}}
        then: {status: WARNING, findings: [{kind: START_TIMEOUT}]}
      - it: lets a job take its time
        given: {services: {units: [{<<: *starting, type: oneshot}]}}
        then: {status: HEALTHY}

  WATCHDOG:
    meaning: A service stopped answering its watchdog, and was killed.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [start]
    causes: *dependents
    over: *needs
    examples:
      - it: takes systemd's word
        given: {services: {units: [{<<: *failed, result: watchdog, signal: 6}]}}
        then: {findings: [{kind: WATCHDOG}]}

  START_LIMIT:
    meaning: A service failed so often that systemd has given up on it, and nothing shows why.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [start, edit, rollback]
    causes: *dependents
    over: *needs
    examples:
      - it: reads it from systemd's log
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [&limit {identifier: systemd, message: "a.service: Start request repeated too quickly."}]}]}}
        then: {findings: [{kind: START_LIMIT}]}
      - it: gives way to a cause that is known
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [*typo, *limit]}]}}
        then: {findings: [{kind: CONFIG_ERROR}]}
        says: {summary: given up}

  CRASH_LOOP:
    meaning: A service keeps crashing and being restarted, and nothing shows why.
    details: |
      It counts as recovered once it has run twice as long as its longest crashed run.

      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [edit, rollback]
    causes: *dependents
    over: *needs
    thresholds:
      restartLoopSeconds: {within: HEALTHY, crossed: CRITICAL}
    examples:
      - it: catches one that is waiting for its restart
        given: {services: {units: [{<<: *failed, activeState: activating, subState: auto-restart, result: exit-code, exitCode: 1, restarts: 4}]}}
        then: {findings: [{kind: CRASH_LOOP}]}
      - it: catches one that is starting again
        given: {services: {units: [{<<: *failed, activeState: activating, subState: start, result: success, restarts: 1}]}}
        then: {status: CRITICAL, findings: [{kind: CRASH_LOOP}]}
      - it: names the filter behind a bad system call
        given:
          services: {units: [{<<: *failed, name: api.service, activeState: activating, subState: auto-restart, result: signal, signal: 31, restarts: 4}]}
          stack: {sandboxes: [{unit: api.service, filtersCalls: true}]}
        then: {findings: [{kind: CRASH_LOOP}]}
        says: {findings: SystemCallFilter}
      - it: catches one in the moment that it runs
        given:
          services:
            units:
              - &loop
                <<: *failed
                activeState: active
                restarts: 2
                upSeconds: 3
                log:
                  - {time: 2026-03-01T08:59:00.000Z, identifier: systemd, message: Started a.service.}
                  - {time: 2026-03-01T08:59:05.000Z, identifier: systemd, message: "a.service: Failed with result 'exit-code'."}
        then: {findings: [{kind: CRASH_LOOP}]}
      - it: lets one be that has outlived its crashes
        given: {services: {units: [{<<: *loop, upSeconds: 20}]}}
        then: {status: HEALTHY}

  UNIT_FAILED:
    meaning: A unit has failed, for a cause that another finding names or that nothing shows.
    details: |
      A job that failed is a warning. Units that serve one connection or one login are not judged.

      For an nginx or HAProxy that has one line with a public address which the host no longer has, the fix has it listen at every
      address. There is none for a private address, or where keepalived or Pacemaker may be moving it.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [start, edit, rollback]
    causes: *dependents
    over: *needs
    examples:
      - it: says that it cannot tell why, and quotes the last line
        given: {services: {units: [{<<: *failed, result: core-dump, signal: 11, log: [{identifier: a, message: loading plugins}]}]}}
        then: {findings: [{kind: UNIT_FAILED, log: "a: loading plugins", next: {tool: systemd_diagnose, arguments: {unit: a.service}}}]}
        says: {summary: names no known fault}
      - it: quotes an error that no rule knows, and does not say that there is none
        given: {services: {units: [{<<: *failed, exitCode: 1, log: [{message: "KeyError: 'SHOP_CURRENCY'", trace: true}, {message: "Worker exiting (pid: 7)"}]}]}}
        then: {summary: a.service exited with status 1., findings: [{kind: UNIT_FAILED, log: "KeyError: 'SHOP_CURRENCY'"}]}
      - it: offers a start once the port that it could not reach is open again
        given:
          services: {units: [{<<: *failed, exitCode: 1, log: [{message: "connect ECONNREFUSED 127.0.0.1:5432"}]}]}
          ports: {listeners: [{protocol: tcp, port: 5432, owner: {pid: 7, unit: pg.service}}]}
        then: {findings: [{kind: UNIT_FAILED, fix: {tool: systemd_start}, next: {command: sudo systemctl start a.service}}]}
      - it: offers a start after an error that ended a long run
        given:
          services:
            units:
              - {<<: *failed, exitCode: 1, attemptedAt: 2026-03-01T06:00:00.000Z, changedAt: 2026-03-01T08:00:00.000Z, log: [{message: KeyError, trace: true}]}
        then: {findings: [{kind: UNIT_FAILED, fix: {tool: systemd_start}}]}
      - it: offers every address in place of a public one that is gone
        given:
          services:
            units:
              - &unbound
                <<: *failed
                exitCode: 1
                engine: haproxy
                log: [{message: "[ALERT] cannot bind socket (Cannot assign requested address) for [203.0.113.7:443]"}]
                proxy: {sites: [{listens: [{host: 203.0.113.7, port: 443, wire: https, source: "/etc/haproxy/haproxy.cfg:30"}]}]}
        then: {findings: [{fix: {tool: config_edit, arguments: {path: "/etc/haproxy/haproxy.cfg:30", old: 203.0.113.7, new: 0.0.0.0}}}]}
      - it: does not open a site on a VPN's address to the internet
        given:
          services:
            units:
              - <<: *unbound
                log: [{message: "[ALERT] cannot bind socket (Cannot assign requested address) for [100.64.0.7:443]"}]
                proxy: {sites: [{listens: [{host: 100.64.0.7, port: 443, wire: https, source: "/etc/haproxy/haproxy.cfg:30"}]}]}
        then: {findings: [{kind: UNIT_FAILED, fix: null}]}
      - it: offers no edit of an address that keepalived moves between hosts
        given: {services: {units: [*unbound, {name: keepalived.service, loadState: loaded, activeState: active}]}}
        then: {findings: [{kind: UNIT_FAILED, fix: null}]}
      - it: does not blame an earlier run's error
        given: {services: {units: [{<<: *failed, exitCode: 1, attemptedAt: 2026-03-01T08:00:00.000Z, log: [{time: 2026-03-01T07:00:00.000Z, message: out of memory}]}]}}
        then: {findings: [{kind: UNIT_FAILED}]}
      - it: does not blame an error that the service outlived by minutes
        given:
          services: {units: [{<<: *failed, signal: 11, changedAt: 2026-03-01T08:30:00.000Z, log: [{time: 2026-03-01T08:10:00.000Z, message: "open /a/b: permission denied"}]}]}
        then: {findings: [{kind: UNIT_FAILED}]}
      - it: passes over the unit of one SSH connection
        given: {services: {units: [{<<: *failed, name: "sshd@7-192.0.2.1:22-198.51.100.7:50122.service", exitCode: 255}]}}
        then: {status: HEALTHY}

  TIMER_JOB_FAILED:
    meaning: The latest run of a timer's job failed.
    subjects: [unit]
    severities: [WARNING]
    causes: [DEPENDENCY_FAILED]
    over: [requires]
    examples:
      - it: names the timer
        given: {services: {units: [{<<: *failed, type: oneshot, exitCode: 2, triggeredBy: [a.timer]}]}}
        then: {status: WARNING, findings: [{kind: TIMER_JOB_FAILED}]}
        says: {findings: a.timer}

  UNIT_MASKED:
    meaning: A unit that is enabled, or that another requires, is masked.
    details: |
      It is critical if the unit has run since the boot.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    causes: *dependents
    over: *needs
    examples:
      - it: names one that is enabled
        given: {services: {units: [&masked {name: a.service, loadState: masked, activeState: inactive, wanted: true}]}}
        then: {findings: [{kind: UNIT_MASKED}]}
      - it: lets one be that was disabled as well
        given: {services: {units: [{<<: *masked, wanted: false}]}}
        then: {status: HEALTHY}

  UNIT_STOPPED:
    meaning: A service or timer is enabled and is not running, and it did not fail.
    details: |
      A service that has run since the boot is critical. These are not stopped: a finished job, a service that waits for its
      socket, one whose condition is false, and a package's service that exited by itself within a minute.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    remedies: [start]
    causes: *dependents
    over: *needs
    examples:
      - it: names a service that was stopped
        given: {services: {units: [&stopped {<<: *failed, activeState: inactive, wanted: true, file: /lib/systemd/system/a.service}]}}
        then: {status: CRITICAL, findings: [{kind: UNIT_STOPPED, next: {command: sudo systemctl start a.service}, fix: {tool: systemd_start}}]}
      - it: lets a finished job be
        given: {services: {units: [{<<: *stopped, type: oneshot}]}}
        then: {status: HEALTHY}
      - it: lets a package's service be that had nothing to do
        given: {services: {units: [&brief {<<: *stopped, endedItself: true, attemptedAt: 2026-03-01T08:00:00.000Z, changedAt: 2026-03-01T08:00:01.000Z}]}}
        then: {status: HEALTHY}
      - it: names the operator's own service that exited at once
        given: {services: {units: [{<<: *brief, file: /etc/systemd/system/a.service}]}}
        then: {findings: [{kind: UNIT_STOPPED}]}

  DEPENDENCY_FAILED:
    meaning: A unit is not running, because one that it requires is not.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit]
    severities: [CRITICAL, WARNING]
    causes: *dependents
    over: *needs
    examples:
      - it: hangs under the unit that failed, through one that is not enabled
        given:
          services:
            units:
              - {<<: *stopped, dependencies: [{unit: b.service, load: loaded, active: inactive}]}
              - {name: b.service, loadState: loaded, activeState: inactive, dependencies: [{unit: c.service, load: loaded, active: failed}]}
              - {<<: *failed, name: c.service, type: oneshot, exitCode: 203}
        then:
          findings:
            - {kind: PROGRAM_MISSING, severity: critical, effects: [{subject: {name: b.service}}, {kind: DEPENDENCY_FAILED, causedBy: b.service}]}
      - it: hangs under a required unit that is masked
        given: {services: {units: [{<<: *stopped, dependencies: [{unit: b.service, load: masked, active: inactive}]}, {<<: *masked, name: b.service, wanted: false}]}}
        then: {findings: [{kind: UNIT_MASKED, effects: [{kind: DEPENDENCY_FAILED}]}]}
      - it: stands alone when the required unit does not exist
        given: {services: {units: [{<<: *stopped, dependencies: [{unit: b.service, load: not-found, active: inactive}]}]}}
        then: {findings: [{kind: DEPENDENCY_FAILED}]}
        says: {summary: b.service}
      - it: makes no circle of two units that require each other
        given:
          services:
            units:
              - {<<: *stopped, dependencies: [{unit: b.service, load: loaded, active: inactive}]}
              - {<<: *stopped, name: b.service, dependencies: [{unit: a.service, load: loaded, active: inactive}]}
        then: {findings: [{kind: UNIT_STOPPED, effects: [{kind: DEPENDENCY_FAILED}]}]}
