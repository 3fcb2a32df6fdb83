# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Answers of host_read
limits:
  linesAroundLine: {value: 21, unit: lines, doc: "What is shown around a line that is asked for by its number, unless lines is given."}
  streamPageLines: {value: 60, unit: lines, doc: "What is read for a page of a unit's or container's log, unless lines or grep is given."}
  streamSearchLines: {value: 5000, unit: lines, doc: "The lines of a journal or a container's log that one call searches."}
  unitLogFilesRead: {value: 8, unit: files, doc: "The log files of a unit that are joined with its journal."}
  rotationsListed: {value: 5, unit: files, doc: "The rotated copies of a log that are named."}
  logsOfPatternListed: {value: 5, unit: files, doc: "The newest files of a log whose name is a pattern that are listed."}
  unreadFilesListed: {value: 5, unit: files, doc: "The files that could not be read which are named."}
  filesSearchedAtOnce: {value: 16, unit: files, doc: "How many files a list or a search reads at the same time."}
