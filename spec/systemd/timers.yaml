# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_timers
title: Timers
description: Active systemd timers, with their last and next run.
effect: read
deadline: query
relays: It lists what systemd has recorded; host_jobs judges timers.
input:
  pattern: {type: UnitPattern, optional: true, doc: "Part of the name, or a glob."}
  scope: {type: Scope, default: system}
output:
  timers:
    type: list of object
    doc: The first 100 by name.
    fields:
      timer: {type: string, doc: Its name.}
      service: {type: string, doc: The unit that it starts.}
      last_run: {type: Time or null, doc: Null if it has never run.}
      next_run: {type: Time or null, doc: Null if it will not run again.}
      schedule: {type: string, doc: "Its calendar expressions and intervals, separated by semicolons."}
      last_result: {type: string or null, doc: The result of the unit's latest run.}
  count: {type: integer, doc: "How many matched, those left off included."}
