# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Commands and settings of workloads
limits:
  workloadConfigFiles:
    value: 500
    unit: files
    doc: "How many configs and scripts are read for one workload. The rest are reported as omitted."
  workloadScriptsFollowed:
    value: 4
    unit: files
    doc: "How many wrapper scripts, package files and entry scripts are followed to find where an application listens."
  workloadScriptBytes:
    value: 256
    unit: KiB
    doc: "The largest script that is searched for an address. A larger one is likely a bundle, in which any library may hold the word listen."
  workloadScriptStatements:
    value: 500
    unit: statements
    doc: "How many statements of one shell script are read."
  workloadWrapperDepth:
    value: 12
    unit: levels
    doc: "How many wrappers, such as env, sudo and sh -c, are looked through to find the program that a command runs."
  workloadProcessTitles:
    value: 64
    unit: titles
    doc: "How many different command lines of one workload's processes are read."
  workloadExpandedBytes:
    value: 64
    unit: KiB
    doc: "How much text variables may add to one statement. Beyond that they count as not set."
  workloadAddressMatches:
    value: 16
    unit: matches
    doc: "How many matches of each way to write an address are tried in one script or config."
  workloadConfiguredLogs:
    value: 4
    unit: logs
    doc: "How many error logs are taken from one config of an application server."
  connectionStringPairs:
    value: 32
    unit: pairs
    doc: "How many key=value pairs of a connection string are searched for its host and port."
