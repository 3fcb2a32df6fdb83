# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: IO_ERROR
meaning: A storage device or file system failed.
suggestedCheck: Read the kernel's log for the device, see whether the file system went read-only, and confirm that backups are current.
codes: [EIO, EROFS, IO_ERROR, SQLITE_IOERR]
overrides:
  - 'nvme\w*: i/o .{0,40}timeout'
causes:
  - 'input/output error'
  - '(disk|buffer|metadata|log|remote|critical|fatal) i/?o error'
  - 'i/o error,? (on )?(dev|device)'
  - 'eio|erofs|sqlite_ioerr\w*'
  - 'read-only file ?system'
  - 'remounting file ?system read-only|forced read-?only'
  - '(ext[234]-fs|btrfs|f2fs-fs|fat-fs|squashfs):? (error|critical)'
  - '(medium|unrecovered read|critical target|uncorrectable \w+) errors?'
  - '(file ?system|metadata|on-disk|in-memory data) corruption'
  - 'corruption of in-memory data|file ?system (has been )?shut down'
  - 'structure needs cleaning'
  - 'aborting journal on device|journal has aborted'
  - '(unreadable \(pending\)|offline uncorrectable|bad) sectors?'
  - 'ata[\d.]+: (failed command|exception emask|error:)'
  - 'disk failure on|rejecting i/o to (offline|dead) device'
  - 'csum failed|uncorrectable i/o failure'
  - 'stale (nfs )?file handle'
  - '(errno|errcode|(os|system) error( number)?)[:= ]+(5|30)'
  - 'class=(io|checksum) pool'
  - 'metadata (crc|checksum) error|unexpected inconsistency'
hints: # libraries also say this of a network connection
  - 'i/o (error|failure)'
examples:
  - 'Buffer I/O error on dev sdb1, logical block 5120, lost async page write'
  - 'EXT4-fs (vda1): Remounting filesystem read-only'
  - "touch: cannot touch '/srv/x': Read-only file system"
  - 'sqlite3.OperationalError: disk I/O error'
  - 'critical medium error, dev sda, sector 88120 op 0x0:(READ)'
  - 'md/raid1:md0: Disk failure on sdb2, disabling device.'
  - 'Device: /dev/sda [SAT], 8 Currently unreadable (pending) sectors'
  - 'nvme nvme0: I/O 512 QID 3 timeout, aborting'
  - 'BTRFS warning (device sda2): csum failed root 5 ino 811 off 0'
  - 'InnoDB: Operating system error number 5 in a file operation.'
