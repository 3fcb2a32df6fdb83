# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: FD_EXHAUSTION
meaning: A process or the system ran out of file descriptors.
suggestedCheck: Compare the process's open files with its limit, and look for sockets or files that are never closed.
codes: [EMFILE, ENFILE, FD_EXHAUSTION]
overrides: # inotify reports its own limit as a full disk
  - 'limit for number of file watchers reached'
  - 'inotify watch(es)? limit reached'
causes:
  - 'too many (open files|files open|(open )?file descriptors)'
  - 'emfile|enfile'
  - '(out of|no( more| free)?|not enough|insufficient) (file ?descriptors|file handles|fds)'
  - '(file descriptors?|file handles?|fd|open files?|file-max) (limit )?(\d+ )?(exhausted|exhaustion|reached|exceeded)'
  - 'reached (\S+ ){0,2}(fd|file descriptor|open files?) limit'
  - '(errno|errcode|(os|system) error( number)?)[:= ]+(23|24)|file: error 2[34]'
examples:
  - 'java.net.SocketException: Too many open files'
  - 'VFS: file-max limit 65536 reached'
  - 'dial tcp: lookup db.example.com: socket: too many open files'
  - 'Proxy web reached process FD limit (maxsock=4096). Please check ulimit-n and restart.'
  - 'accept: No file descriptors available'
  - 'Error: ENOSPC: System limit for number of file watchers reached'
