# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_databases
title: Databases
description: "Are PostgreSQL, MySQL and Redis healthy? Connections, locks, replication, sizes."
details: |
  It logs in to each server on the map, reads its statistics and changes nothing. [Databases](../../questions.md#databases) says how it logs in,
  and what it still shows when it cannot.
effect: read
deadline: query
evidence: [databases]
input:
  database: {type: Label, optional: true, doc: Only this server's unit or container.}

statuses:
  CRITICAL: A server is down, turns clients or writes away, or has held sessions on a lock for long.
  WARNING: A server needs attention.
  UNKNOWN: Nothing wrong was seen, but something could not be read, or no server has the name.
  UNAVAILABLE: No server runs here.
  HEALTHY: Every server that runs was read, and is well.

thresholds:
  databaseConnectionsPercent:
    doc: A database's connections, in percent of those that clients may have.
    above: 85
    max: 99
    within: HEALTHY
    crossed: WARNING
    probe:
      databases:
        servers:
          - <<: &pg {type: unit, name: postgresql.service, product: postgresql, state: running, port: 5432, user: guardian, reply: {outcome: answered}}
            report: {connections: $(10000 * x), maxConnections: 1000000}
  lockWaitSeconds:
    doc: How long a session has waited for a lock, or its blocker has been idle.
    above: 5
    within: HEALTHY
    crossed: WARNING
    probe: &waiting {databases: {servers: [{<<: *pg, report: {sessions: [{id: 9, state: active, waitsFor: relation, waitSeconds: $(x)}]}}]}}
  lockOutageSeconds:
    doc: How long a session has waited for a lock that is not advisory, for that to be critical.
    above: 60
    within: WARNING
    crossed: CRITICAL
    probe: *waiting
  idleTransactionSeconds:
    doc: How long a session has been idle in a transaction.
    above: 120
    within: HEALTHY
    crossed: WARNING
    probe: {databases: {servers: [{<<: *pg, report: {sessions: [{id: 8, state: idle_in_transaction, stateSeconds: $(x), transactionSeconds: $(x)}]}}]}}
  longTransactionSeconds:
    doc: How long a transaction or a statement has run.
    above: 900
    within: HEALTHY
    crossed: WARNING
    probe: {databases: {servers: [{<<: *pg, report: {sessions: [{id: 8, state: active, transactionSeconds: $(x)}]}}]}}
  replicationLagSeconds:
    doc: How far a replica is behind.
    above: 30
    within: HEALTHY
    crossed: WARNING
    probe: {databases: {servers: [{<<: *pg, report: {replication: [{role: replica, peer: 10.0.0.3, up: true, lagSeconds: $(x)}]}}]}}
  redisMemoryPercent:
    doc: The memory of a Redis that can evict nothing, in percent of its maxmemory.
    above: 90
    max: 99
    within: HEALTHY
    crossed: WARNING
    probe:
      databases:
        servers:
          - <<: &redis {type: container, name: cache, product: redis, state: running, runtime: docker, reply: {outcome: answered}}
            report: {memory: {usedBytes: $(10000 * x), limitBytes: 1000000, canEvict: false}}
  wraparoundPercent:
    doc: PostgreSQL's transaction IDs in use, in percent of the 2 billion at which it stops taking writes.
    above: 75
    max: 100
    within: HEALTHY
    crossed: WARNING
    probe: {databases: {servers: [{<<: *pg, report: {transactionIdAge: $(20000000 * x)}}]}}

output:
  databases:
    type: list of object
    doc: The worst first. At most 12. Of more than 3, the healthy ones are brief.
    fields:
      name: {type: string, doc: Its unit or container.}
      server: {type: string, doc: Its product and version.}
      status: {type: status, statuses: [CRITICAL, WARNING, UNKNOWN, UNAVAILABLE, HEALTHY], doc: Its own verdict. UNAVAILABLE if it is stopped and not missed.}
      problems: {type: list of string, optional: true, doc: The worst first. At most 6.}
      login: {type: string, optional: true, doc: Whom Guardian was logged in as.}
      connections:
        type: object
        optional: true
        doc: Its clients.
        fields:
          used: {type: Count, doc: "Without Guardian's own. Without a login, those that the host shows."}
          limit: {type: Count, optional: true, doc: Absent if it is not known.}
          byClient: {type: list of DatabaseClient, optional: true, doc: The 5 logins and addresses that have the most.}
          byWorkload: {type: list of DatabaseClient, optional: true, doc: The 3 units and containers here that have the most over TCP.}
      lockWaits: {type: Count, optional: true, doc: The sessions that wait for a lock. Absent if that could not be seen.}
      locks:
        type: list of object
        optional: true
        doc: The 3 longest queues.
        fields:
          blocker: {type: ShownSession, optional: true, doc: The session at its head. Absent if it is not known.}
          guessed: {type: boolean, optional: true, doc: "The server does not name the blocker, and this is the likeliest."}
          waiting: {type: Count, doc: The sessions behind it.}
          waitSeconds: {type: integer, doc: The longest wait.}
          lock: {type: string, doc: The kind of lock in that wait.}
          longest: {type: ShownSession, doc: The session in that wait.}
      transactions: {type: list of ShownSession, optional: true, doc: The 3 oldest others that have been open for 5 seconds or more.}
      readOnly: {type: boolean, optional: true, doc: It takes no writes.}
      replication: {type: list of ReplicationLink, optional: true, doc: "At most 5, the broken ones first."}
      sizes: {type: list of DatabaseSize, optional: true, doc: The 4 largest databases.}
      memory: {type: DatabaseMemory, optional: true}
      persistence: {type: DatabasePersistence, optional: true}
  omitted: {type: Count, optional: true, doc: Servers left off.}
  notChecked: {type: list of Unchecked, doc: "What could not be read, and how to fix that."}

limitations:
  - One moment is seen. Slow queries that have ended, limits for one role and the state of a cluster are not.

examples:
  - it: says when no server runs
    then: {status: UNAVAILABLE, databases: []}
  - it: does not say so when it could not see the containers
    given: {databases: {notChecked: [{what: containers, why: It may not be read by this user.}]}}
    then: {status: UNKNOWN}
  - it: is healthy, and counts connections by client
    given:
      databases:
        servers:
          - &well
            <<: *pg
            report:
              version: "15.4"
              user: guardian
              connections: 3
              maxConnections: 100
              sessions: [{id: 1, user: blog, state: idle}, {id: 2, user: shop, client: web, state: idle}, {id: 3, user: shop, client: web, state: idle}]
              sizes: [{name: blog, bytes: 10}, {name: shop, bytes: 900}]
    then:
      status: HEALTHY
      databases:
        - server: PostgreSQL 15.4
          lockWaits: 0
          connections: {used: 3, limit: 100, byClient: [{user: shop, from: web, count: 2}, {user: blog, count: 1}]}
          sizes: [{name: shop}, {name: blog}]
  - it: follows a queue to the session at its head
    given:
      databases:
        servers:
          - <<: *pg
            report:
              sessions:
                - {id: 10, state: active, waitsFor: relation, waitSeconds: 200, blockedBy: [9]}
                - {id: 9, state: active, waitsFor: relation, waitSeconds: 300, blockedBy: [8], statement: alter table items add price int}
                - {id: 8, identity: 8-17, user: alice, state: idle_in_transaction, stateSeconds: 600, transactionSeconds: 600}
    then: {status: CRITICAL, databases: [{lockWaits: 2, locks: [{blocker: {session: 8-17}, waiting: 2, waitSeconds: 300, longest: {id: 9}}]}]}
    says: {summary: session 8 of alice}
  - it: warns of an idle blocker whose victims give up quickly
    given:
      databases:
        servers:
          - <<: *pg
            report:
              sessions:
                - {id: 9, state: active, waitsFor: tuple, waitSeconds: 1, blockedBy: [8]}
                - {id: 8, state: idle_in_transaction, stateSeconds: 40, transactionSeconds: 40}
    then: {status: WARNING}
  - it: only warns of a long wait for an advisory lock, which may be a standby worker's
    given: {databases: {servers: [{<<: *pg, report: {sessions: [{id: 9, state: active, waitsFor: advisory, waitSeconds: 9000}]}}]}}
    then: {status: WARNING}
  - it: says that a blocker is a guess where the server names none, and passes over a transaction younger than the wait
    given:
      databases:
        servers:
          - <<: &maria {type: unit, name: mariadb.service, product: mariadb, state: running, user: guardian, reply: {outcome: answered}}
            report:
              sessions:
                - {id: 7, state: idle_in_transaction, stateSeconds: 2, transactionSeconds: 2}
                - {id: 8, state: idle_in_transaction, stateSeconds: 50, transactionSeconds: 50}
                - {id: 9, state: active, waitsFor: metadata, waitSeconds: 20}
    then: {status: WARNING, databases: [{locks: [{blocker: {id: 8}, guessed: true}]}]}
  - it: does not take a login that sees only its own sessions for no lock waits
    given: {databases: {servers: [{<<: *maria, report: {user: guardian, unseen: [{part: sessions, gap: DENIED}]}}]}}
    then: {status: UNKNOWN}
    says: {notChecked: GRANT PROCESS}
  - it: gives the grant, and what needs no login, when the login is refused
    given: {databases: {servers: [&closed {<<: *pg, obstacle: refused, connections: 7, maxConnections: 100, workloads: [{from: shop.service, count: 7}]}]}}
    then: {status: UNKNOWN, databases: [{connections: {used: 7, limit: 100, byWorkload: [{from: shop.service}]}}]}
    says: {notChecked: pg_monitor}
  - it: warns without a login of the waits that the titles of processes show
    given: {databases: {servers: [{<<: *closed, lockWaiters: 2}]}}
    then: {status: WARNING, databases: [{lockWaits: 2}]}
  - it: is critical when only the reserved connections are left
    given: {databases: {servers: [{<<: *pg, report: {connections: 97, maxConnections: 100, reservedConnections: 3}}]}}
    then: {status: CRITICAL}
  - it: puts a server that does not answer first
    given: {databases: {servers: [*well, {<<: *redis, obstacle: timed_out, reply: {outcome: silent}}]}}
    then: {status: CRITICAL, databases: [{name: cache, status: CRITICAL}, {status: HEALTHY}]}
  - it: is critical for a stopped server that is missed
    given: {databases: {servers: [{<<: *redis, state: missed}]}}
    then: {status: CRITICAL}
  - it: names a stopped server that nothing needs, and stays healthy
    given: {databases: {servers: [*well, {<<: *redis, state: stopped}]}}
    then: {status: HEALTHY}
    says: {summary: cache}
  - it: lets a cache be that evicts at its limit
    given: {databases: {servers: [{<<: *redis, report: {memory: {usedBytes: 100, limitBytes: 100, canEvict: true}}}]}}
    then: {status: HEALTHY}
  - it: is critical for a Redis that cannot save and so refuses writes
    given: {databases: {servers: [{<<: *redis, reply: {outcome: answered, refusal: unsaved}, report: {persistence: {settings: appendonly no, failing: snapshot}}}]}}
    then: {status: CRITICAL}
  - it: warns of a replica that has lost its primary
    given: {databases: {servers: [{<<: *redis, report: {readOnly: true, replication: [{role: primary, peer: "10.0.0.2:6379", up: false}]}}]}}
    then: {status: WARNING}
    says: {summary: "10.0.0.2:6379"}
  - it: is critical when writes wait for a replica that has gone
    given: {databases: {servers: [{<<: *pg, report: {replication: [{role: required, peer: synchronous_standby_names, up: false}]}}]}}
    then: {status: CRITICAL}
  - it: warns of a server that is read-only and follows none
    given: {databases: {servers: [{<<: *maria, report: {readOnly: true}}]}}
    then: {status: WARNING}
  - it: says which servers there are when none has the name
    given: {input: {database: shop}, databases: {servers: [*well]}}
    then: {status: UNKNOWN, databases: []}
    says: {summary: postgresql.service}
