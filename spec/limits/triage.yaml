# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Triage and the map
limits:
  triageRoots: {value: 10, unit: findings, doc: "The root causes in a result of `host_triage`. The rest are counted in `omitted`."}
  triageEffects: {value: 8, unit: findings, doc: "The effects that are listed under one root cause."}
  findingFacts: {value: 5, unit: facts, doc: "The facts that one finding shows."}
  findingQuoteBytes: {value: 300, unit: bytes, doc: "The length of a fact or a log line in a finding. A longer one loses its middle."}
  findingPathFacts: {value: 2, unit: facts, doc: "The facts about the paths that one error names."}
  findingBackendFacts: {value: 2, unit: facts, doc: "The backends that a proxy's finding names as working."}
  changeBeforeOutage: {value: 30, unit: min, doc: "How long before an outage a change to the failing node is still named with it."}
  inspectedPaths: {value: 64, unit: paths, doc: "The files and directories whose owner and mode one triage reads."}
  inspectedPathsPerError: {value: 3, unit: paths, doc: "How many of those one error can name."}
  inspectedSandboxes: {value: 8, unit: units, doc: "The failing servers whose sandbox settings are read, besides those with an error about a path."}
  undecidedFirewallLinks: {value: 3, unit: links, doc: "The connections that `notChecked` names when the firewall's rules are too complex to decide."}
  unlistedContainerAge: {value: 10, unit: s, doc: "How old a process must be before a container that no runtime lists is named in `notChecked`."}
  mapSites: {value: 40, unit: sites, doc: "The sites in a result of `host_map`. The rest are counted in `omitted`."}
  mapWorkloads: {value: 80, unit: workloads, doc: "The workloads in a result of `host_map`."}
  mapItems: {value: 20, unit: items, doc: "The routes that the map shows of a site, and the listeners, pools and connections of a workload."}
  mapSiteNames: {value: 5, unit: names, doc: "The names that the map shows of a site."}
  drawnSites: {value: 100, unit: sites, doc: "The sites that the dashboard lists and draws."}
  drawnWorkloads: {value: 200, unit: workloads, doc: "The workloads that the dashboard draws. Those with a finding come first."}
  inventoryServices: {value: 300, unit: services, doc: "The units and containers that the dashboard lists, worst first."}
  sampledSites: {value: 30, unit: sites, doc: "The sites whose uptime and response time are recorded: the first by name."}
  sampledMounts: {value: 32, unit: mounts, doc: "The mounts whose use is recorded."}
  sampledWorkloads: {value: 20, unit: workloads, doc: "The workloads whose memory is recorded: the largest."}
  sampledWorkloadMemory: {value: 16, unit: MiB, doc: "The least memory that a workload must hold to be recorded."}
