# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
# The ways in which a unit fails, in the order in which classify.failureOf tries them.
unitFailures:
  outOfMemory:
    when: Its result is oom-kill.
    result: oom-kill
    diagnosis: OUT_OF_MEMORY
    confidence: high
    finding: OOM_KILLED
    words: was killed for using too much memory
  watchdog:
    when: Its result is watchdog.
    result: watchdog
    diagnosis: WATCHDOG
    confidence: high
    finding: WATCHDOG
    words: stopped answering its watchdog, and was killed
  timeout:
    when: Its result is timeout.
    result: timeout
    diagnosis: TIMEOUT
    confidence: high
    finding: START_TIMEOUT
    words: ran past a time limit of its unit file
  resources:
    when: Its result is resources.
    result: resources
    diagnosis: SETUP_FAILED
    confidence: low
    words: could not be set up, as happens when an environment file is missing
  killedAtMemoryLimit:
    when: It has a memory limit and got SIGKILL, on cgroup v1, where systemd records no more than that.
    diagnosis: OUT_OF_MEMORY
    confidence: medium
    finding: OOM_KILLED
    words: was killed by SIGKILL, most likely at its memory limit of {detail}
  killed:
    when: A signal ended it, and its result is not start-limit-hit.
    diagnosis: KILLED
    confidence: low
    words: was killed by {detail}
  exec:
    when: Its exit status is 203/EXEC.
    statuses: [203]
    diagnosis: EXEC_FAILED
    confidence: high
    finding: PROGRAM_MISSING
    words: &setup failed with {detail}, before its program ran
  user:
    when: Its exit status is 216/GROUP or 217/USER.
    statuses: [216, 217]
    diagnosis: USER_MISSING
    confidence: high
    finding: USER_MISSING
    words: *setup
  directory:
    when: Its exit status is 200/CHDIR.
    statuses: [200]
    diagnosis: DIRECTORY_MISSING
    confidence: high
    finding: PATH_MISSING
    words: *setup
  setup:
    when: Its exit status is another of systemd's own.
    diagnosis: SETUP_FAILED
    confidence: high
    words: *setup
  exited:
    when: Its exit status is any other but 0.
    result: exit-code
    diagnosis: EXITED
    confidence: low
    words: exited with status {detail}
    jobWords: failed in its latest run, with status {detail}
  startLimit:
    when: Its result is start-limit-hit.
    result: start-limit-hit
    diagnosis: START_LIMIT
    confidence: high
    words: was started too often, and systemd has given up on it
  other:
    when: It has failed in any other way.
    diagnosis: FAILED
    confidence: low
    words: failed with the result {detail}
    jobWords: failed in its latest run, with the result {detail}
