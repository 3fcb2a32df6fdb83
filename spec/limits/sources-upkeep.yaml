# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Backups and updates
limits:
  staleProcessesPerService: {value: 4, unit: processes, doc: "How many of a service's oldest processes are checked for programs and libraries that an update has replaced."}
  staleProcessesAtOnce: {value: 8, unit: processes, doc: "How many processes are checked for those at a time."}
  staleMapBytes: {value: 4, unit: MiB, doc: "How much of a process's memory map is read for that check."}
  staleFilesNamed: {value: 3, unit: files, doc: "How many replaced files are named for one service."}
  updateListBytes: {value: 4, unit: MiB, doc: "The longest list of pending updates that is read from apt or dnf."}
  updatesNamed: {value: 10, unit: packages, doc: "How many of the packages with a pending security update are named."}
  backupSeries: {value: 64, unit: series, doc: "How many series of copies, such as one for each database, are read for one backup."}
  backupFileCopies: {value: 30, unit: copies, doc: "How many of the newest copies are read in a series of files."}
  backupDirectoryCopies: {value: 5, unit: copies, doc: "How many of the newest copies are read in a series of directories."}
  backupDirectoryEntries: {value: 1000, unit: entries, doc: "How many entries are measured in a copy that is a directory."}
  backupSmallestFiles: {value: 8, unit: files, doc: "How many of the smallest files of such a copy are noted."}
  backupsAtOnce: {value: 16, unit: backups, doc: "How many configured backups are read at a time."}
  backupCopiesAtOnce: {value: 8, unit: copies, doc: "How many copies of one backup are measured at a time."}
