# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Databases
limits:
  # Reading databases
  databaseReplyBytes: {value: 16, unit: MiB, doc: "The most that is read from a database over one login."}
  databaseSizesTimeout: {value: 2, unit: s, doc: "How long a database may take to report the sizes of its databases and tables. The rest of the report does not wait for them."}
  databaseStatementTimeout: {value: 3, unit: s, doc: "How long the server lets one of Guardian's own statements run. psql gets as long to connect."}
  databaseLockTimeout: {value: 1, unit: s, doc: "How long the server lets one of Guardian's own statements wait for a lock."}
  databaseSessionsRead: {value: 2000, unit: sessions, doc: "How many sessions, and how many open transactions, are read from a server."}
  databaseStatementRead: {value: 1024, unit: characters, doc: "How much of a session's statement is read."}
  mysqlLockPairs: {value: 20000, unit: pairs, doc: "How many pairs of a waiting and a blocking session are read from MySQL or MariaDB."}
  mysqlSchemaSizes: {value: 100, unit: schemas, doc: "How many of the largest schemas' sizes are read from MySQL or MariaDB."}
  redisClientsListed: {value: 5000, unit: clients, doc: "With more clients than this, Redis is not asked to list them, since that would keep it busy."}
  databasesAtOnce: {value: 16, unit: servers, doc: "How many database servers are read at a time."}
  databaseReadPercent: {value: 150, unit: percent, doc: "How long one database server may take, as a share of the time for one log, which is a third of the query deadline."}
  databasePasswordBytes: {value: 4, unit: KiB, doc: "The largest password file that is read."}
  refusedLoginPause: {value: 1, unit: h, doc: "How long a triage does not log in to a database that has refused its login."}
  triageLoginsAtOnce: {value: 8, unit: servers, doc: "How many databases a triage logs in to at a time."}
  triageLoginDivisor: {value: 3, unit: parts, doc: "A triage's login to a database gets one of this many parts of the time for one log, which is a third of the query deadline."}
  lockWaitConfirmTime: {value: 1, unit: s, doc: "How long a PostgreSQL process must go on waiting for a lock before a triage counts it, unless a request hangs."}

  # Answers of host_databases
  databaseServersListed: {value: 12, unit: servers, doc: "The servers that are listed, worst first. The rest are counted."}
  databaseServersInFull: {value: 3, unit: servers, doc: "With more servers than this, the healthy ones are shown in brief."}
  databaseProblemsListed: {value: 6, unit: problems, doc: "The problems of one server."}
  databaseWorkloadsListed: {value: 3, unit: workloads, doc: "The workloads with the most connections to one server."}
  databaseClientsListed: {value: 5, unit: clients, doc: "The logins and addresses with the most sessions on one server."}
  databaseLockQueuesListed: {value: 3, unit: queues, doc: "The longest queues for locks on one server."}
  databaseTransactionsListed: {value: 3, unit: transactions, doc: "The oldest open transactions on one server."}
  databaseTransactionShownAfter: {value: 5, unit: s, doc: "How long a transaction or statement must have run to be listed."}
  databaseReplicasListed: {value: 5, unit: links, doc: "The replication links of one server, those that are down first."}
  databaseSizesListed: {value: 4, unit: databases, doc: "The largest databases of one server."}
  databaseTextLength: {value: 160, unit: characters, doc: "A statement, an application's name or a server's reply. A longer one is cut."}
  postgresReservedConnections: {value: 3, unit: connections, doc: "How many of PostgreSQL's connections are taken to be reserved when Guardian cannot log in to ask."}
