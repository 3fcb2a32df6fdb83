# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  WRITES_REFUSED:
    meaning: A database refuses writes, because it is a replica or is out of memory.
    details: |
      A replica may be one by design, so it is named only when a client fails on it. A Redis that is at its `maxmemory` and
      evicts nothing is a warning by itself.

      A fix is offered only for a Redis that a client fails on, and that saves its data, since each restarts it. One that a command has
      made the replica of a primary which it cannot reach is restarted. One that is full gets twice the `maxmemory`, if there is room.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [restart, edit]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: &ways [listens, connects]
    precedes: &symptoms [NOT_ANSWERING, SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    logPatterns:
      - 'against a read.?only (replica|slave)'
      - 'not allowed when used memory'
      - 'in a read.?only transaction'
      - 'running with the --(super-)?read-only option'
    examples:
      - it: is the cause when a client fails to write to a replica
        given:
          services:
            units:
              - &writer {name: app.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "READONLY You can't write against a read only replica."}]}
              - &redis {name: redis.service, loadState: loaded, activeState: active, engine: redis}
          ports: &port {listeners: [{protocol: tcp, port: 6379, wire: redis, owner: {pid: 7, unit: redis.service}}]}
          stack: &replica {probes: [&ping {wire: redis, address: "127.0.0.1:6379", outcome: answered, refusal: replica, primary: "10.0.0.2:6379"}]}
        then: {findings: [{kind: WRITES_REFUSED, subject: {name: redis.service}, effects: [{subject: {name: app.service}}]}]}
      - it: lets a replica be that nothing fails on
        given: {services: {units: [*redis]}, ports: *port, stack: *replica}
        then: {status: HEALTHY, summary: No problem was found. 1 database answers.}
      - it: warns of a Redis that is full
        given: {services: {units: [*redis]}, ports: *port, stack: {probes: [{<<: *ping, refusal: memory, usedBytes: 2000000, maxBytes: 2000000}]}}
        then: {status: WARNING, findings: [{kind: WRITES_REFUSED, fix: null}]}
      - it: offers the restart of a replica that its settings do not make one
        given: {services: &saving {units: [*writer, {<<: *redis, options: [&saves {name: save, value: 3600 1}]}]}, ports: *port, stack: *replica}
        then: {findings: [{fix: {tool: systemd_restart, arguments: {units: [redis.service]}}}]}
      - it: offers none for a replica that follows its primary, as after a failover
        given: {services: *saving, ports: *port, stack: {probes: [{<<: *ping, primaryUp: true}]}}
        then: &unmended {findings: [{kind: WRITES_REFUSED, fix: null}]}
      - it: offers none for one that is set to be a replica
        given:
          services: {units: [*writer, {<<: *redis, options: [*saves, {name: replicaof, value: 10.0.0.2 6379}]}]}
          ports: *port
          stack: *replica
        then: *unmended
      - it: offers none for one whose data a restart would lose
        given: {services: {units: [*writer, {<<: *redis, options: [{name: save, value: ""}]}]}, ports: *port, stack: *replica}
        then: *unmended
      - it: offers twice the memory to a Redis that is full
        given:
          services:
            units:
              - &starved {<<: *writer, log: [{message: "redis: OOM command not allowed when used memory > 'maxmemory'."}]}
              - &capped {<<: *redis, options: [*saves, {name: maxmemory, value: 64mb, source: "/etc/redis/redis.conf:40"}]}
          ports: *port
          host: &roomy {memoryTotalBytes: 4000000000, memoryFreeBytes: 2000000000}
          stack: &full {probes: [{<<: *ping, refusal: memory, usedBytes: 67108864, maxBytes: 67108864}]}
        then: {findings: [{fix: {tool: config_edit, arguments: {path: "/etc/redis/redis.conf:40", old: 64mb, new: 128mb}}}]}
      - it: offers none where its unit's own limit leaves no room
        given: {services: {units: [*starved, {<<: *capped, memoryLimitBytes: 200000000}]}, host: *roomy, ports: *port, stack: *full}
        then: *unmended
      - it: offers none where the host has too little memory free
        given: {services: {units: [*starved, *capped]}, host: {memoryTotalBytes: 1000000000, memoryFreeBytes: 300000000}, ports: *port, stack: *full}
        then: *unmended
      - it: offers none where the limit in force is not the config's
        given:
          services: {units: [*starved, *capped]}
          host: *roomy
          ports: *port
          stack: {probes: [{<<: *ping, refusal: memory, usedBytes: 2000000, maxBytes: 2000000}]}
        then: *unmended

  CLIENT_REFUSED:
    meaning: A database turns a client away for its address or its account.
    details: |
      The client's own error shows it: its host is blocked, `pg_hba.conf` has no line for it, or its account is locked or over its quota.
      A wrong password is the client's fault, and is not this.
    subjects: [unit, container, program, process]
    severities: [CRITICAL]
    causes: *clients
    over: *ways
    precedes: *symptoms
    logPatterns:
      - 'is blocked because of many connection errors'
      - 'is not allowed to connect to this (mysql|mariadb) server'
      - 'no pg_hba\S* entry|pg_hba\S* rejects connection'
      - 'has exceeded the .max_(questions|updates|\w+_per_hour). resource'
      - 'account is locked|role \S+ is not permitted to log in'
    examples:
      - it: names the database that has blocked a host
        given:
          services:
            units:
              - &blocked {name: app.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "SQLSTATE[HY000] [1129] Host '10.0.0.5' is blocked because of many connection errors"}]}
              - &mariadb {name: mariadb.service, loadState: loaded, activeState: active, engine: mysql}
        then: {findings: [{kind: CLIENT_REFUSED, subject: {name: mariadb.service}, effects: [{kind: UNIT_FAILED}]}]}
      - it: leaves a wrong password with the client
        given: {services: {units: [{<<: *blocked, log: [{message: "SQLSTATE[HY000] [1045] Access denied for user 'app'@'localhost' (using password: YES)"}]}, *mariadb]}}
        then: {findings: [{subject: {name: app.service}}]}

  LOCK_WAIT:
    meaning: Sessions of a database wait for a lock that another holds.
    details: |
      PostgreSQL's come from the titles of its processes, at two looks a second apart. Those of MySQL and MariaDB come from a
      [login](../../questions.md#database-logins), when a request fails that has the server behind it. Where a login sees the session at the head of the
      queue, `blocker` holds its identity. Without one, the blocker in the facts is only the likeliest.

      It is critical if a request that leads to the database fails.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [cancel]
    causes: *clients
    over: *ways
    precedes: *symptoms
    examples:
      - it: names the session that is idle in a transaction
        given:
          services: &postgres {units: [&pg {name: postgresql.service, loadState: loaded, activeState: active, engine: postgres}]}
          processes: &sessions
            processes:
              - {pid: 8, unit: postgresql.service, ageSeconds: 600, title: "postgres: 15/main: alice shop [local] idle in transaction"}
              - {pid: 9, unit: postgresql.service, ageSeconds: 20, title: "postgres: 15/main: shop shop 127.0.0.1(4242) SELECT waiting"}
          stack: {lockWaiters: [9]}
        then: {findings: [{kind: LOCK_WAIT}]}
        says: {findings: session 8 of alice}
      - it: carries the identity of the blocker that a login has seen, which need not be the oldest
        given:
          services: *postgres
          processes: *sessions
          stack:
            lockWaiters: [9]
            databases:
              - type: unit
                name: postgresql.service
                report:
                  sessions:
                    - {id: 7, identity: 7-170, user: bob, state: idle_in_transaction, stateSeconds: 30}
                    - {id: 8, identity: 8-160, user: alice, state: idle_in_transaction, stateSeconds: 600}
                    - {id: 9, identity: 9-180, user: shop, state: active, waitsFor: relation, waitSeconds: 20, blockedBy: [7]}
        then:
          findings:
            - blocker: {session: 7-170, idle: true, proven: true}
              next: {tool: host_databases, arguments: {database: postgresql.service}, command: "sudo -u postgres psql -c 'SELECT pg_terminate_backend(7)'"}
              fix: {tool: database_cancel, arguments: {database: postgresql.service, session: 7-170, end: true}}
        says: {findings: The blocker is session 7 of bob}
      - it: lets a wait be that was over at the second look
        given: {services: *postgres, processes: *sessions}
        then: {status: HEALTHY}

  ARCHIVE_FAILING:
    meaning: PostgreSQL cannot archive its WAL, which piles up until the disk is full.
    subjects: [unit, container, program, process]
    severities: [WARNING]
    examples:
      - it: goes by the archiver's title, and quotes the log
        given:
          services: {units: [{<<: *pg, log: [&archive {time: 2026-03-01T08:59:00.000Z, message: "LOG:  archive command failed with exit code 1"}]}]}
          processes: {processes: [{pid: 8, unit: postgresql.service, title: "postgres: 15/main: archiver failed on 000000010000000000000001"}]}
        then: {status: WARNING, findings: [{kind: ARCHIVE_FAILING, log: "LOG: archive command failed with exit code 1"}]}
      - it: is over once the archiver has succeeded
        given:
          services: {units: [{<<: *pg, log: [*archive]}]}
          processes: {processes: [{pid: 8, unit: postgresql.service, title: "postgres: 15/main: archiver last was 000000010000000000000001"}]}
        then: {status: HEALTHY}

  DATA_CORRUPT:
    meaning: A table or a data file is damaged.
    details: |
      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    causes: [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, UPSTREAM_DOWN]
    over: [listens, connects, requires, checks]
    precedes: *symptoms
    logPatterns:
      - 'is marked as crashed'
      - 'could not locate (a valid|required) checkpoint record'
      - 'invalid (primary checkpoint record|page in block)'
      - 'bad file format reading the append only file'
      - 'short read or _'
      - 'wrong (rdb checksum|signature trying to load)'
      - '(database|page|table|index|file|data|log) .{0,60}(is corrupt|corruption|is malformed)'
    examples:
      - it: does not blame memory for a dump that is cut short
        given:
          services: {units: [{<<: *redis, activeState: failed, exitCode: 1, log: [{message: "Short read or OOM loading DB. Unrecoverable error, aborting now."}]}]}
        then: {findings: [{kind: DATA_CORRUPT, subject: {name: redis.service}}]}
      - it: names a crashed table of a server that runs
        given:
          services:
            units:
              - name: mariadb.service
                loadState: loaded
                activeState: active
                engine: mysql
                log:
                  - &crashed {time: 2026-03-01T08:59:45.000Z, level: error, message: "[ERROR] mariadbd: Table './shop/orders' is marked as crashed and should be repaired"}
                  - {<<: *crashed, time: 2026-03-01T08:59:55.000Z}
          ports: {listeners: [{protocol: tcp, port: 3306, owner: {pid: 7, unit: mariadb.service}}]}
        then: {findings: [{kind: DATA_CORRUPT}]}
      - it: leaves a database that runs and listens nowhere to that finding, with its error
        given:
          services: {units: [{name: mariadb.service, loadState: loaded, activeState: active, engine: mysql, log: [*crashed]}]}
        then: {findings: [{kind: NOT_LISTENING}]}
        says: {findings: marked as crashed}
