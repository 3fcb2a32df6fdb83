# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: The MCP proxy
limits:
  mcpProxyRequests: {value: 1024, unit: requests, doc: "How many of a client's requests may be unanswered. One more is refused."}
  mcpProxyMessageBytes: {value: 64, unit: MiB, doc: "The longest message. A longer one ends the connection, since it can be neither scanned nor skipped."}
  mcpProxyDrain: {value: 30, unit: s, doc: "How long running requests may take after the client's input has ended."}
  mcpProxyLastOutput: {value: 1, unit: s, doc: "How long the proxy waits for the last output of a server that it has stopped."}
  mcpProxyStopGrace: {value: 1, unit: s, doc: "How long the server has to end before SIGTERM, and again before SIGKILL."}
  mcpProxyListTimeout: {value: 10, unit: s, doc: "How long the proxy waits for the server's list of tools. A tool that is not listed counts as one that changes things."}
  mcpProxyToolsPerPage: {value: 10000, unit: tools, doc: "How many tools are read from one page of the server's list."}
