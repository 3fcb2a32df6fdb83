# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: list_runs
title: Runs
description: Supervised runs, newest first.
effect: read
deadline: status
relays: It lists the runs that the supervisor has recorded.
input:
  limit: {type: integer, min: 1, max: 500, default: 50, doc: How many.}
output:
  runs: {type: list of RunSummary, doc: Those that have not ended come first.}
text: runs
