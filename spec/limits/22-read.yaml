# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Reading configs and logs
limits:
  shownConfigBytes:
    value: 1
    unit: MiB
    doc: "The largest config that can be shown."
  packedLogBytes:
    value: 8
    unit: MiB
    doc: "The largest gzipped or UTF-16 log that can be shown, by its size on disk."
  unpackedLogBytes:
    value: 256
    unit: MiB
    doc: "The most text that is unpacked from a gzipped log. A log that holds more is too large to show."
  environmentLikeLogBytes:
    value: 64
    unit: KiB
    doc: "Up to this size, a log that starts with NAME=value lines is taken for an environment file and is not shown."
  logPageTailBytes:
    value: 256
    unit: KiB
    doc: "How much of a log file one call reads without grep. The next page goes further back."
  logSearchBytes:
    value: 2
    unit: MiB
    doc: "How much of a log file one call searches with grep. The next page goes further back."
  numberedLogBytes:
    value: 8
    unit: MiB
    doc: "How far into a log file a line can be asked for by its number."
  shownFileLineBytes:
    value: 2000
    unit: bytes
    doc: "The longest line of a config or log that is shown whole. A longer one is shortened."
  redactedFileLineBytes:
    value: 16000
    unit: bytes
    doc: "How much of a log's line is kept for redaction, before it is shortened to be shown."
  filePageLines:
    value: 500
    unit: lines
    doc: "The most lines on a page when a range of lines is asked for."
  shortFilePageLines:
    value: 60
    unit: lines
    doc: "The most lines on a page when the call names no number or range of lines."
  shortFilePageBytes:
    value: 2200
    unit: bytes
    doc: "The size at which a page ends when the call names no number or range of lines."
  configLinksResolved:
    value: 500
    unit: configs
    doc: "How many configs have their links followed when a path is asked for that is not on the list itself."
  logRotationsListed:
    value: 400
    unit: files
    doc: "How many matches or rotations of one log are listed. Of more, the first and last by name are listed."
  fileCheckWait:
    value: 3
    unit: s
    doc: "How long Guardian waits to learn whether a file can be shown. The file may be on a dead mount."

  # Answers of host_read
  linesAroundLine: {value: 21, unit: lines, doc: "What is shown around a line that is asked for by its number, unless lines is given."}
  streamPageLines: {value: 60, unit: lines, doc: "What is read for a page of a unit's or container's log, unless lines or grep is given."}
  streamSearchLines: {value: 5000, unit: lines, doc: "The lines of a journal or a container's log that one call searches."}
  unitLogFilesRead: {value: 8, unit: files, doc: "The log files of a unit that are joined with its journal."}
  rotationsListed: {value: 5, unit: files, doc: "The rotated copies of a log that are named."}
  logsOfPatternListed: {value: 5, unit: files, doc: "The newest files of a log whose name is a pattern that are listed."}
  unreadFilesListed: {value: 5, unit: files, doc: "The files that could not be read which are named."}
  filesSearchedAtOnce: {value: 16, unit: files, doc: "How many files a list or a search reads at the same time."}
