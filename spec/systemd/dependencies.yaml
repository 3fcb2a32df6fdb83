# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: systemd_dependencies
title: Unit dependencies
description: The units that a systemd unit pulls in, and those that pull it in.
effect: read
deadline: status
relays: It lists what systemd has recorded.
input:
  unit: {type: UnitName}
  direction: {type: enum, default: both, doc: Which way., values: {requires: What it pulls in., wanted_by: What pulls it in., both: Both.}}
  scope: {type: Scope, default: system}
output:
  unit: {type: string, doc: Its own name.}
  requires: {type: list of string, optional: true, doc: "The first 200 of its Requires, Requisite, Wants, BindsTo, Upholds and ConsistsOf."}
  wanted_by: {type: list of string, optional: true, doc: The first 200 of the reverse of those.}
  omitted: {type: integer, doc: How many more there are.}
limitations:
  - Direct dependencies only. Ask again about one of them to go deeper.
