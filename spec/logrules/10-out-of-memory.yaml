# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: OUT_OF_MEMORY
meaning: An allocation failed, or a process was killed for using too much memory.
suggestedCheck: Compare the process's memory use with its limit and with what the server has, and look for a leak.
codes: [OOM, OUT_OF_MEMORY, OOM_KILLED, ENOMEM]
causes:
  - 'out of (shared |sort |heap |physical )?memory'
  - 'out[_-]of[_-]memory'
  - '\w*(outof(direct)?memory|memory(error|exhausted|limitexceeded))\w*'
  - 'enomem'
  - 'oom([ _-]?kill(s|ed|er)?)?'
  - 'oom_reaper: reaped'
  - '(cannot|can.?t|could ?n.t|unable to|failed to) (re)?allocate (\S+ ){0,4}(memory|bytes|[kmgt]i?b|heap|buffer pool)'
  - '(memory|page|heap) allocation (of \S+ bytes )?(failed|failure|error)'
  - '(malloc|calloc|realloc|mmap)(\(\S*\))?:? fail(ed|ure)'
  - '(insufficient|not enough|no more|ran out of) (free |available )?(memory|ram|heap)'
  - 'memory (size of \d+ bytes )?exhausted'
  - '(memory|heap) (limit|quota) (\S+ ){0,3}(exceeded|reached)'
  - '(exceed(s|ed|ing)|reached|hit) (\S+ ){0,2}(memory|heap) (limit|quota)'
  - 'exceeds max-memory-restart'
  - 'bad_alloc'
  - 'gc overhead limit exceeded'
  - 'could not reserve enough space for (\S+ )?object heap'
  - 'killed .{0,120}due to memory (pressure|used)'
  - 'low memory! at or below'
  - '(errno|errcode|(os|system) error( number)?)[:= ]+(12)'
  - 'taskoom'
  - '(malloc|calloc|realloc|mmap)\([^)]*\) failed'
examples:
  - 'Out of memory: Killed process 2210 (mysqld) total-vm:1843200kB, anon-rss:901220kB'
  - 'php-fpm8.2 invoked oom-killer: gfp_mask=0x140cca(GFP_HIGHUSER_MOVABLE), order=0'
  - "render.service: Failed with result 'oom-kill'."
  - 'PHP Fatal error:  Allowed memory size of 134217728 bytes exhausted (tried to allocate 20480 bytes)'
  - "OOM command not allowed when used memory > 'maxmemory'."
  - "terminate called after throwing an instance of 'std::bad_alloc'"
  - 'memory allocation of 8589934592 bytes failed'
  - 'Worker (pid:88) was sent SIGKILL! Perhaps out of memory?'
  - 'container exited with code 137, OOMKilled=true'
  - 'There is insufficient memory for the Java Runtime Environment to continue.'
  - 'Killed /system.slice/mailer.service due to memory pressure for /system.slice being 71.2% > 50.00%'
