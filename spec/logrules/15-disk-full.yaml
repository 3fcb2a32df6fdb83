# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: DISK_FULL
meaning: Disk space, inodes or a quota ran out.
suggestedCheck: Find the full file system, checking inodes as well as space, and see what has grown on it.
codes: [ENOSPC, EDQUOT, DISK_FULL, SQLITE_FULL]
causes:
  - 'no (free )?space (left|available|remaining)'
  - 'enospc|edquot|sqlite_full|\w*diskfull\w*|storagefull'
  - '(disk|file ?system|partition|volume|storage|device) (\S+ )?(is |was )?full'
  - '(disk|storage|block|inode|user|group) quota (\S+ )?(exceeded|reached)'
  - '(out of|insufficient|not enough|\w+n.t have enough|no more) (free )?((disk|storage|drive) space|inodes|storage|free space|system storage)'
  - '(out of|insufficient|not enough) space (on|in|left)'
  - 'no (free|available) inodes'
  - '(disk|inode) (space )?exhausted'
  - 'flood.stage (disk )?watermark'
  - '(errno|errcode|(os|system) error( number)?)[:= ]+(28|122)|error 28'
  - 'the table \S+ is full'
  - 'mailbox (\S+ ){0,3}full|over quota'
examples:
  - "cp: error writing '/backup/db.sql': No space left on device"
  - 'OSError: [Errno 122] Disk quota exceeded'
  - "E: You don't have enough free space in /var/cache/apt/archives/."
  - 'Error: ENOSPC: write failed'
  - 'Got error 28 from storage engine'
  - 'flood stage disk watermark [95%] exceeded, all indices on this node will be marked read-only'
  - 'worker exited with code 1: write /data/wal/0007: no space left on device'
  - 'NOQUEUE: reject: MAIL from mx.example.com[192.0.2.7]: 452 4.3.1 Insufficient system storage'
