# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The command line, the config file and MCP
limits:
  configFileBytes: {value: 1, unit: MiB, doc: "The largest config file that Guardian reads."}
  configPathCharacters: {value: 4096, unit: characters, doc: "The longest path that a flag or a variable may give."}
  configShortestHostTimeout: {value: 100, unit: ms, doc: "The least that `fleet.hostTimeout` may be."}
  configShortestPrometheusAge: {value: 1, unit: s, doc: "The least that `fleet.prometheus.maxAge` may be."}
  configShortestWatchInterval: {value: 10, unit: ms, doc: "The least that `watch.interval` may be."}
  configLongestWatchInterval: {value: 1, unit: h, doc: "The most that `watch.interval` may be."}
  configShortestWatchKeep: {value: 1, unit: days, doc: "The least that `watch.keep` may be."}
  configShortestHeartbeat: {value: 100, unit: ms, doc: "The least that `alerts.heartbeat.interval` may be."}
  connectTokenFileBytes: {value: 4, unit: KiB, doc: "The largest file that `--token-file` reads."}
  connectGreetingTime: {value: 10, unit: s, doc: "How long `guardian mcp --connect` waits at its start for the server to accept the token."}
  connectAnswerTime: {value: 10, unit: min, doc: "How long a command with `--connect` waits for the server to begin its answer."}
  connectAnswerBytes: {value: 64, unit: MiB, doc: "The largest answer that a command with `--connect` reads."}
  postMortemReadTime: {value: 30, unit: s, doc: "How long `guardian postmortem` may take to find an incident in the store."}
  doctorModelLookBack: {value: 7, unit: days, doc: "How far back `guardian doctor` looks for an incident in which the agent had to do without its model."}
  mcpMessageBytes: {value: 1, unit: MiB, doc: "The largest MCP message. A larger one is answered with an error."}
  mcpRequestsInFlight: {value: 64, unit: requests, doc: "How many MCP requests run at once on standard input. Further input waits."}
  mcpPromptArgumentCharacters: {value: 2000, unit: characters, doc: "How much of the argument of an MCP prompt is used."}
