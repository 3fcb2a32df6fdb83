# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Actions
limits:
  actionChecksTime: {value: 1, unit: min, doc: "How long the checks of one request may take. Beyond it the request is refused."}
  actionVerifyTime: {value: 10, unit: s, doc: "How long the verification of an action may take, on top of `permissions.settle`."}
  actionObserveTime: {value: 15, unit: s, doc: "How long one triage before or after an action may take. If the one afterwards is cut short, the outcome is unknown."}
  actionReviewTime: {value: 10, unit: s, doc: "How long Guardian may take to find out what became of an action that was interrupted or that outlasted its deadline."}
  actionUnitsFollowed: {value: 2000, unit: units, doc: "How many units Guardian follows to see what a job brings with it. A request that reaches more is refused."}
  lateJobFollowTime: {value: 24, unit: h, doc: "How long Guardian keeps asking after a job that outlasted its action. `action_status` asks however old it is."}
  configTestTime: {value: 20, unit: s, doc: "How long a program's own config test may take. Beyond it the config counts as untested."}
  configTestErrorLines: {value: 6, unit: lines, doc: "How many lines of a failed config test are shown."}
  configTestErrorCharacters: {value: 800, unit: characters, doc: "How much of a failed config test's text is shown."}
  editedFileBytes: {value: 1, unit: MiB, doc: "The largest file that `config_edit` changes, before and after the edit."}
  editMatchesCounted: {value: 10000, unit: matches, doc: "How many places of the old text `config_edit` looks for."}
  editHiddenWordCharacters: {value: 6, unit: characters, doc: "The shortest word of a config's secret that is hidden when a program's error quotes it."}
  cleanDefaultAge: {value: 7, unit: days, doc: "How old a file in a directory must be for `files_clean` to delete it, if `olderThan` is not given."}
  cleanFilesListed: {value: 100000, unit: files, doc: "How many files one `files_clean` deletes. The rest take another call."}
  cleanFilesShown: {value: 10, unit: files, doc: "How many of the largest files the person who approves a `files_clean` is shown."}
  cleanDirectoriesChecked: {value: 200, unit: directories, doc: "How many directories `files_clean` tests for the right to write, before it begins."}
  emptiedDirectoryDepth: {value: 256, unit: levels, doc: "How deep a fix goes when it empties a directory. What lies deeper is left, and the fix fails."}
  fixCommandDefaultTime: {value: 2, unit: min, doc: "How long a fix's command may run, if the fix has no `timeout`."}
  fixCommandLongestTime: {value: 30, unit: min, doc: "The longest `timeout` that a fix may have."}
  fixCommandKillTime: {value: 10, unit: s, doc: "How long after its timeout Guardian waits for a fix's command to be killed."}
  fixOutputLines: {value: 20, unit: lines, doc: "How many of the last lines of a fix's output are shown."}
  fixOutputLineCharacters: {value: 200, unit: characters, doc: "How much of each of those lines is shown."}
  programOutputBytes: {value: 64, unit: KiB, doc: "How much is read from the end of the output of a fix's command or a config test."}
  cleaningLookTime: {value: 3, unit: s, doc: "How long a directory is looked through before it is emptied, and how long its disk is measured after a clean-up."}
  editMatchesNamed: {value: 5, unit: lines, doc: "The lines that are named when the text to replace is in a config more than once."}
  editContextLines: {value: 2, unit: lines, doc: "The unchanged lines on each side of an edit's diff."}
  editContextLineBytes: {value: 200, unit: bytes, doc: "How much of such a line is shown. A changed line is never cut."}
  containersStartedAtOnce: {value: 100, unit: containers, doc: "How many containers one `docker_start` may start. A larger request is refused."}
  containerAwaitTime: {value: 1, unit: min, doc: "How much longer than `action_timeout_ms` a `docker_start` may take for each container that others wait for."}
  containersAwaited: {value: 5, unit: containers, doc: "For how many containers that extra time is given."}
  databaseCancelLoginTime: {value: 10, unit: s, doc: "How long `database_cancel` may take to log in, find the session and stop it."}
  databaseCancelVerifyTime: {value: 8, unit: s, doc: "How long `database_cancel` waits for the blocked sessions to go on. Beyond it the action has failed."}
  rollbackRecognitionTime: {value: 10, unit: min, doc: "How long before a release changed a rollback may have begun and still count as that change. No second rollback is then offered."}
  fixDecisionReuseTime: {value: 5, unit: min, doc: "How long polls reuse the decision on whether a costly fix can be offered. The gate decides anew when the fix is asked for."}
  rootHelperRequestTime: {value: 10, unit: s, doc: "How long the root helper waits for its caller to send the request, and to take the answer."}
  rootHelperOperationTime: {value: 1, unit: h, doc: "How long one operation of the root helper may take."}
  rootHelperMessageBytes: {value: 32, unit: MiB, doc: "The largest request to the root helper, and the largest answer."}
  polkitUnitsTriedInFull: {value: 10, unit: units, doc: "For how many units `guardian doctor` asks polkit about every verb. For the rest it asks about one."}
