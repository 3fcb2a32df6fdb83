# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: PROCESS_EXIT
meaning: A process crashed or exited abnormally.
suggestedCheck: Read the lines that the process wrote just before it ended, and look up its exit status or signal.
codes: [PROCESS_EXIT, CRASHED, EXITED]
hints:
  - 'process (\S+ )?(has )?(exited|died)|exit(ed|ing) (with|on signal|abnormally|unexpectedly)'
  - 'exit[ _-]?(code|status)|exit signal|exited \([1-9]\d*|non-zero (exit|code|status)'
  - 'code=(killed|dumped|exited)'
  - 'failed with result ''(signal|core-dump|start-limit-hit)|start request repeated too quickly'
  - 'segfault|segmentation (fault|violation)|general protection( fault)?|bus error|illegal instruction|trap (invalid opcode|divide error)'
  - 'core dumped|dumped core'
  - 'sig(segv|abrt|bus|ill|fpe|kill)'
  - '(killed|terminated|died|aborted) (by|with|on|from|due to) signal|got signal (4|6|7|8|11)'
  - 'crashed|crashloopbackoff|crash loop'
  - '(died|terminated|stopped|quit|ended) (unexpectedly|abnormally)|abnormal (exit|termination)|unexpectedly (exited|died|terminated)'
  - '(worker|child|daemon) (\S+ ){0,3}died'
  - '^(panic|fatal error): \w+|panicked at|kernel panic'
  - 'entered fatal state|worker failed to boot'
examples:
  - 'shop-api-1 exited with code 1'
  - "mailer.service: Failed with result 'exit-code'."
  - 'mailer.service: Main process exited, code=killed, status=9/KILL'
  - 'worker[5531]: segfault at 0 ip 000055d1c3a1 sp 00007ffd error 4 in worker[55d1c3a0+2000]'
  - 'server process (PID 991) was terminated by signal 6: Aborted'
  - 'exited: queue (exit status 2; not expected)'
  - 'panic: runtime error: index out of range [3] with length 3'
  - '[nodemon] app crashed - waiting for file changes before starting...'
  - 'mailer.service: Start request repeated too quickly.'
