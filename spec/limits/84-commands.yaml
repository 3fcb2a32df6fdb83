# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The command line, the config file and MCP
limits:
  configFileBytes: {value: 1, unit: MiB, doc: "The largest config file that Guardian reads."}
  documentNesting: {value: 32, unit: levels, doc: "How deeply the objects and lists of a JSON or YAML file may nest."}
  yamlExpandedValues: {value: 100000, unit: values, doc: "The most values that a YAML file may have once its aliases are expanded."}
  yamlExpandedBytes: {value: 4, unit: MiB, doc: "The most text that it may have then."}
  longestDuration: {value: 36525, unit: days, doc: "The longest duration that an argument or a setting can stand for: 100 years."}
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
  mcpMessageBytes: {value: 1, unit: MiB, doc: "The largest MCP message, and the largest body of an HTTP request. A larger one is answered with an error."}
  mcpRequestsInFlight: {value: 64, unit: requests, doc: "How many MCP requests run at once on standard input. Further input waits."}
  mcpPromptArgumentCharacters: {value: 2000, unit: characters, doc: "How much of the argument of an MCP prompt is used."}
