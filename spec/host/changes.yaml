# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_changes
title: Changes
description: Timeline of reboots, package upgrades, unit file edits, restarts, new containers and releases.
details: |
  It reads the journal, the logs of dpkg, dnf and pacman, the dates of the files in `/etc/systemd/system`, the container
  runtime and the release-state file. What a boot or a shutdown starts and stops is left out, and so are timers' jobs.
effect: read
deadline: query
evidence: [events]
input:
  since: {type: Since, default: 24h}
  limit: {type: integer, min: 1, max: 200, default: 30, doc: How many.}
output:
  changes:
    type: list of Event
    doc: Newest first. One run of a package manager is one change, and so is a series of restarts.
  omitted: {type: Count, doc: Older changes left off.}
  notChecked: {type: list of Unchecked, doc: Records that could not be read.}
limitations:
  - Only what the host recorded. Edits to other files, and removed containers, leave no trace.
examples:
  - it: makes one change of a run of the package manager
    given:
      events:
        events:
          - {time: 2026-03-01T06:00:00.000Z, kind: package, subject: libssl3, what: upgraded to 3.0.9}
          - {time: 2026-03-01T06:00:04.000Z, kind: package, subject: nginx, what: upgraded to 1.22.1}
          - {time: 2026-03-01T08:00:00.000Z, kind: package, subject: jq, what: installed 1.6}
    then: {changes: [{subject: jq, what: installed 1.6}, {subject: 2 packages, what: libssl3 upgraded to 3.0.9; nginx upgraded to 1.22.1}]}
  - it: reads a stop and a start as a restart, and counts a series of failures
    given:
      events:
        events:
          - {time: 2026-03-01T06:00:00.000Z, kind: unit, subject: web.service, what: stopped}
          - {time: 2026-03-01T06:00:01.000Z, kind: unit, subject: web.service, what: started}
          - {time: 2026-03-01T07:00:00.000Z, kind: unit, subject: web.service, what: failed}
          - {time: 2026-03-01T07:00:01.000Z, kind: unit, subject: web.service, what: started}
          - {time: 2026-03-01T07:00:02.000Z, kind: unit, subject: web.service, what: failed}
    then: {changes: [{what: "failed 2 times, then stayed down"}, {what: restarted}]}
  - it: leaves out what a reboot stops and starts
    given:
      input: {limit: 1}
      events:
        events:
          - {time: 2026-03-01T05:00:00.000Z, kind: unit_file, subject: web.service, what: edited}
          - {time: 2026-03-01T06:00:00.000Z, kind: unit, subject: web.service, what: stopped}
          - {time: 2026-03-01T06:00:30.000Z, kind: unit, subject: web.service, what: started}
          - {time: 2026-03-01T06:00:40.000Z, kind: reboot, subject: host, what: booted}
    then: {changes: [{kind: reboot}], omitted: 1}
  - it: names a record that it may not read
    given: {events: {gaps: [{what: restarts, gap: DENIED}]}}
    then: {notChecked: [{what: restarts}]}
