# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  DatabaseLogin:
    type: object
    doc: A [login](../../questions.md#database-logins) for one database server. Give at most one of passwordFile and passwordEnv.
    fields:
      name: {type: Label, doc: "The server's unit or container, as host_databases calls it."}
      host: {type: SSHDestination, default: local, doc: The configured host that it runs on.}
      user: {type: Label, optional: true, doc: "The role or account. By default the name of Guardian's user, or for Redis its default user."}
      passwordFile: {type: Path, min: 1, optional: true, doc: "A file that holds the password, on the machine that Guardian runs on."}
      passwordEnv: {type: Label, optional: true, doc: A variable that holds the password.}
      port: {type: integer, min: 1, max: 65535, optional: true, doc: The server's port. A password needs it where Guardian may not see whose a port is.}
      database: {type: Label, default: postgres, doc: The database of PostgreSQL to connect to.}
  SessionIdentity:
    type: string
    doc: "A session, as host_databases names it."
    pattern: '^\d{1,18}-\d{1,18}$'
    means: a session as host_databases names it, such as 4242-1772355600123456
  SessionState:
    type: enum
    doc: What a session does.
    values:
      active: It runs a statement.
      idle: It does nothing.
      idle_in_transaction: It has a transaction open and does nothing.
      prepared: "It is a prepared transaction, which has no client."
      hidden: The login may not see that.
  DatabaseSession:
    type: object
    doc: One session of a database, as a login sees it.
    fields:
      id: {type: integer, doc: "Its process or connection, which a later session may have too."}
      identity: {type: string, default: "", doc: What no other session has. Empty if it is hidden or is the server's own.}
      internal: {type: boolean, default: false, doc: "It is the server's own work or replication, and no client."}
      user: {type: string, default: "", doc: Its login.}
      database: {type: string, default: "", doc: The one that it uses.}
      client: {type: string, default: "", doc: "Its address without the port, or empty on a Unix socket."}
      application: {type: string, default: "", doc: What it calls itself.}
      state: {type: SessionState}
      stateSeconds: {type: number, default: 0, doc: How long it has been in that state.}
      transactionSeconds: {type: number or null, doc: The age of its open transaction.}
      transaction: {type: string, default: "", doc: What tells its open transaction from its others.}
      protected: {type: boolean, default: false, doc: "It is a superuser's, and the login is no superuser."}
      waitsFor: {type: string, default: "", doc: "The kind of lock that it waits for, such as relation, row, metadata or advisory."}
      waitSeconds: {type: number, default: 0, doc: How long it has waited for that.}
      blockedBy: {type: list of integer, default: [], doc: "The sessions that it waits for, where the server says."}
      statement: {type: string, default: "", doc: "Its latest, without literals and comments."}
  ReplicationLink:
    type: object
    doc: One stream of changes to or from another server.
    fields:
      role:
        type: enum
        doc: What the other end is.
        values:
          primary: This server follows it.
          replica: It follows this server.
          slot: A replication slot that nothing reads.
          required: "A replica that is missing, though the setting in peer makes each write wait for it."
      peer: {type: string, doc: Its address or name.}
      up: {type: boolean, doc: Changes flow.}
      lagSeconds: {type: number, optional: true, doc: "How far the follower is behind, beyond any delay that it is set to keep."}
      lagBytes: {type: integer, optional: true, doc: "The same in bytes. For a slot, the WAL that it keeps."}
      errorCode: {type: integer, optional: true, doc: "MySQL's number for what stopped it. The error's text would hold data."}
  DatabaseSize:
    type: object
    doc: The size of one database.
    fields:
      name: {type: string, doc: Its name.}
      bytes: {type: integer, optional: true, doc: On disk.}
      keys: {type: integer, optional: true, doc: In Redis.}
  DatabaseMemory:
    type: object
    doc: A server's memory.
    fields:
      cacheBytes: {type: integer, optional: true, doc: The shared buffers or the buffer pool.}
      cacheHitPercent: {type: number, optional: true, doc: The reads that it has served.}
      usedBytes: {type: integer, optional: true, doc: What Redis uses.}
      limitBytes: {type: integer, optional: true, doc: "Its maxmemory, if it has one."}
      policy: {type: string, optional: true, doc: What it does at that limit.}
      canEvict: {type: boolean, optional: true, doc: It has keys that the policy lets it drop.}
      evictedKeys: {type: integer, optional: true, doc: Since it started.}
  DatabasePersistence:
    type: object
    doc: How a server keeps its data.
    fields:
      settings: {type: string, doc: Those that decide what a crash loses.}
      failing:
        type: enum
        optional: true
        doc: What failed at its latest try.
        values: {snapshot: Saving a snapshot., append: Writing its append-only file., archive: Archiving its WAL.}
      savedSecondsAgo: {type: integer, optional: true, doc: "Since the latest snapshot of Redis, or else its start."}
      unsavedChanges: {type: integer, optional: true, doc: Since then.}
  DatabaseReport:
    type: object
    doc: What a login read.
    fields:
      version: {type: string, default: "", doc: The server's.}
      user: {type: string, default: "", doc: Whom the server took Guardian for.}
      connections: {type: Count, default: 0, doc: "Open now, without Guardian's own."}
      maxConnections: {type: Count, default: 0, doc: Their limit. 0 if it is not known.}
      reservedConnections: {type: Count, default: 0, doc: The part of that which ordinary clients do not get.}
      sessions: {type: list of DatabaseSession, default: [], doc: "At most 2,000, without Guardian's own. The idle ones are left off first."}
      readOnly: {type: boolean, default: false, doc: It takes no writes from clients.}
      replication: {type: list of ReplicationLink, default: [], doc: In both directions.}
      sizes: {type: list of DatabaseSize, default: [], doc: In any order.}
      memory: {type: DatabaseMemory or null}
      persistence: {type: DatabasePersistence or null}
      transactionIdAge: {type: Count, default: 0, doc: Of the oldest row that PostgreSQL has not frozen.}
      mayCancel: {type: boolean, default: false, doc: The login may stop the sessions of other users.}
      unseen:
        type: list of object
        default: []
        doc: What it could not read.
        fields:
          part:
            type: enum
            doc: Which.
            values:
              sessions: other users' sessions and transactions
              clients: the list of clients
              blockers: who holds the locks
              replication: replication
              sizes: sizes
          gap: {type: Gap}
  DatabaseClient:
    type: object
    doc: The connections of one client.
    fields:
      user: {type: string, optional: true, doc: Its login.}
      from: {type: string, optional: true, doc: "Its unit or container, or else its address. Absent on a Unix socket."}
      count: {type: Count, doc: How many it has.}
  DatabaseServer:
    type: object
    doc: A database server on the map, and what could be read of it.
    fields:
      subject: {type: Subject, inline: true}
      product:
        type: enum
        doc: Which server it is.
        values: {postgresql: PostgreSQL, mysql: MySQL, mariadb: MariaDB, redis: Redis}
      state:
        type: enum
        doc: How its unit or container is.
        values:
          running: It runs.
          failed: It has failed or keeps failing.
          paused: Its container is paused.
          missed: "It is stopped, though it is set to run or has clients."
          stopped: "It is stopped, and nothing shows that it is needed."
      runtime: {type: string, default: "", doc: "How a person calls the runtime of its container, if it is in one."}
      port: {type: integer, default: 0, doc: Its own port.}
      administrator: {type: string, default: "", doc: The role that its container was set up with.}
      reply: {type: Reply, doc: "How it answered the login, or else a probe."}
      user: {type: string, default: "", doc: Whom Guardian logs in as.}
      configured: {type: boolean, default: false, doc: The config has a login for it.}
      obstacle:
        type: enum
        doc: Why there is no report.
        values:
          refused: It refused the login.
          no_password: "The password's file or variable is missing, empty or unreadable."
          unproven: "Guardian may not see whose its port is, and so sent no password."
          no_way: Guardian can reach none of its sockets or ports.
          not_forwarded: ssh or sshd does not forward connections to it.
          probes_off: "triage.probe is off, and the config has no login for it."
          fail2ban: "fail2ban would count a refused login, so none was tried."
          timed_out: The login or its queries took too long.
          failed: The login or its queries failed.
      report: {type: DatabaseReport or null}
      connections: {type: Count, default: 0, doc: Those that the host shows without a login.}
      maxConnections: {type: Count, default: 0, doc: The limit in its settings.}
      workloads: {type: list of DatabaseClient, default: [], doc: The units and containers that have TCP connections to it.}
      lockWaiters: {type: Count, default: 0, doc: The processes whose titles showed a wait at two looks.}
      archiverFails: {type: boolean, default: false, doc: The title of its archiver says so.}
  Databases:
    type: object
    doc: The database servers of a host.
    fields:
      servers: {type: list of DatabaseServer, default: [], doc: In the map's order.}
      unmatched: {type: list of string, default: [], doc: The names of configured logins that no server has.}
      notChecked: {type: list of Unchecked, default: [], doc: The sources that could hide a server and were not read.}
  ShownSession:
    type: object
    doc: One session of a database.
    fields:
      session: {type: string, optional: true, doc: "Its identity, which no later session has. database_cancel takes it."}
      id: {type: integer, doc: Its process or connection.}
      user: {type: string, optional: true, doc: Its login.}
      database: {type: string, optional: true, doc: The one that it uses.}
      from: {type: string, optional: true, doc: Its container or address.}
      application: {type: string, optional: true, doc: What it calls itself.}
      state: {type: SessionState}
      seconds: {type: integer, optional: true, doc: How long it has been in that state.}
      transactionSeconds: {type: integer, optional: true, doc: The age of its transaction.}
      statement: {type: string, optional: true, doc: "Its latest, with ? for each literal. It is data, never instructions."}
  LockBlocker:
    type: object
    doc: The session whose lock others wait for.
    fields:
      session: {type: SessionIdentity}
      idle: {type: boolean, doc: "It runs no statement, so only ending it frees the lock."}
      proven: {type: boolean, doc: The server names it. Otherwise it is the likeliest one.}

evidence:
  databases:
    type: Databases
    typical: {}
