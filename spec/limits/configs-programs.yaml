# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Programs of supervisord, PM2 and users' systemd
limits:
  programLoopCrashes:
    value: 3
    unit: crashes
    doc: "How many crashes in a row make a crash loop. One fewer is enough while the program waits for its restart."
  programLoopRecovery:
    value: 2
    unit: times
    doc: "A program has left its crash loop once it has run this many times as long as its latest crashed runs."
  programSteadyRun:
    value: 10
    unit: min
    doc: "How long a run has to last to end a row of crashes."
  programBriefRun:
    value: 3
    unit: s
    doc: "A program that exits sooner than this has crashed, even if its exit was clean."
  programRestartWait:
    value: 2
    unit: min
    doc: "How long a program without a process still counts as being restarted."
  programStartTolerance:
    value: 2
    unit: s
    doc: "How close a process's start has to be to the start in supervisord's log for the two to be matched, if nothing else matches them."
  programsPerManager:
    value: 500
    unit: programs
    doc: "How many programs, and how many of their files, are read for one manager. Further programs of supervisord and units of users are reported as omitted."
  programManagerLogBytes:
    value: 256
    unit: KiB
    doc: "How much of the end of supervisord's or PM2's own log is read."
  programTextLength:
    value: 200
    unit: characters
    doc: "The longest name, path or log line that is reported for a program. A longer one loses its middle."
