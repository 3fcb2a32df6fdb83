# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Log files in triage
limits:
  logFileTailBytes:
    value: 64
    unit: KiB
    doc: "How much of the end of each log file triage reads."
  logFileRecords:
    value: 200
    unit: records
    doc: "How many of the newest records in each log file triage keeps."
  logFileMatches:
    value: 400
    unit: files
    doc: "How many files that match a log's pattern are compared to find the newest. Of more, the first and last by name are compared."
  logRecordDetailBytes:
    value: 1000
    unit: bytes
    doc: "How much detail a log record keeps beside its message. The rest is cut off between words."
  logRecordPause:
    value: 2
    unit: s
    doc: "The longest pause between two lines of one record, such as a stack trace. A later line starts a new record."
  logExceptionLines:
    value: 12
    unit: lines
    doc: "How many lines of an exception's text may come before its stack trace."
  logInterleavedLines:
    value: 20
    unit: lines
    doc: "How many lines from other workers may interrupt a stack trace before it counts as ended."
  logJsonDepth:
    value: 4
    unit: levels
    doc: "How deep in a line of JSON the fields are read. Deeper ones are ignored."
