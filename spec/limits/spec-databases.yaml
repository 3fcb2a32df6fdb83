# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Answers of host_databases
limits:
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
