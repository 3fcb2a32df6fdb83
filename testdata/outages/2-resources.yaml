- name: OOM kill
  break: script thumbs "#!/bin/sh"$'\n'"$GLUTTON"; service thumbs MemoryMax=32M ExecStart=/usr/local/bin/thumbs; failed thumbs
  expect: [{kind: OOM_KILLED, subject: thumbs.service}]
- name: full disk
  break: volume /srv/uploads size=2m; fill /srv/uploads/video
  expect: [{kind: DISK_FULL, subject: /srv/uploads}]
- name: full disk under Redis
  break: |
    borrow redis-server; systemctl stop redis-server; volume /var/lib/redis size=1m,uid=redis; undo systemctl kill -s KILL redis-server
    systemctl start redis-server
    fill /var/lib/redis/junk; redis-cli set a 1; redis-cli bgsave; await 'redis-cli ping | grep MISCONF'
  expect: [{kind: DISK_FULL, subject: /var/lib/redis, effects: [redis-server.service]}]
- name: disk nearly full
  break: volume /srv/media size=10m; head -c 9700k /dev/zero >/srv/media/film
  expect: [{kind: DISK_NEARLY_FULL, subject: /srv/media}]
- name: no inodes left
  break: |
    volume /var/spool/jobs size=8m,nr_inodes=40; touch /var/spool/jobs/{1..50} || true
    service spooler 'ExecStart=/usr/bin/touch /var/spool/jobs/next'; failed spooler
  expect: [{kind: INODES_FULL, subject: /var/spool/jobs, effects: [spooler.service]}]
- name: space held by a deleted file
  break: |
    volume /srv/logs size=4m; fill /srv/logs/app.log
    service shipper 'ExecStart=/bin/sh -c "exec 3</srv/logs/app.log; rm /srv/logs/app.log; exec sleep 600"'; await '[ ! -e /srv/logs/app.log ]'
  expect: [{kind: DELETED_FILE_HELD, subject: /srv/logs}]
- name: read-only mount that a service writes to
  break: |
    volume /srv/data size=4m; mount -o remount,ro /srv/data
    service writer WorkingDirectory=/srv/data 'ExecStart=/usr/bin/touch state'; failed writer
  expect: [{kind: MOUNT_READ_ONLY, subject: /srv/data, effects: [writer.service]}]
- name: read-only mount that fstab lists as writable
  break: edit /etc/fstab '$a tmpfs /srv/vault tmpfs size=1m 0 0'; volume /srv/vault size=1m; mount -o remount,ro /srv/vault
  expect: [{kind: MOUNT_READ_ONLY, subject: /srv/vault}]
- name: mount that hangs
  break: |
    mkdir -p /mnt/share; exec 9<>/dev/fuse
    # Without allow_other, the kernel answers every user but the mount's owner itself, so only root would meet the hang.
    mount -i -t fuse.sshfs -o fd=9,rootmode=40000,user_id=0,group_id=0,allow_other share /mnt/share
    sleep 600 & undo "kill $!; sleep 0.1; umount -l /mnt/share"
  expect: [{kind: MOUNT_HUNG, subject: /mnt/share}]
- name: descriptor limit, still running
  break: |
    script leaky '#!/usr/bin/perl
    my @all; while (open(my $f, "<", "/dev/null")) { push @all, $f } warn "open: $!\n"; sleep 600;'
    service leaky LimitNOFILE=32 ExecStart=/usr/local/bin/leaky; logged leaky 'open files'
  expect: [{kind: DESCRIPTOR_LIMIT, subject: leaky.service}]
- name: descriptor limit, fatal
  break: service merge LimitNOFILE=8 "ExecStart=/usr/bin/paste $(echo /etc/passwd{,,,,,,,,,})"; failed merge
  expect: [{kind: DESCRIPTOR_LIMIT, subject: merge.service}]
- name: task limit, still running
  break: |
    script pool '#!/usr/bin/perl
    while (defined(my $pid = fork)) { exec "sleep", 600 unless $pid } warn "no more workers\n"; sleep 600;'
    service pool TasksMax=6 ExecStart=/usr/local/bin/pool; logged pool 'no more'
  expect: [{kind: TASK_LIMIT, subject: pool.service}]
- name: task limit, fatal
  break: service batch TasksMax=3 'ExecStart=/bin/sh -c "while :; do sleep 600 & done"'; failed batch
  expect: [{kind: TASK_LIMIT, subject: batch.service}]
- name: CPU hog
  break: |
    script miner '#!/bin/sh
    for _ in $(seq $(nproc)); do while :; do :; done & done; wait'
    service miner ExecStart=/usr/local/bin/miner; sleep 2
  expect: [{kind: CPU_HOG, subject: miner.service}]
- name: backup that is too old
  config: "triage: {backups: [{path: /var/backups/db, maxAge: 26h}]}"
  break: put /var/backups/db/old.sql dump; touch -d '3 days ago' /var/backups/db/old.sql; put /var/backups/db/new.sql ''; truncate -s 0 /var/backups/db/new.sql
  expect: [{kind: BACKUP_STALE, subject: /var/backups/db}]
- name: backup whose dump failed
  config: "triage: {backups: [{path: /var/backups/shop, maxAge: 26h}]}"
  break: |
    mkdir -p /var/backups/shop; seq 90000 | gzip > /var/backups/shop/shop-2026-02-28.sql.gz; touch -d yesterday /var/backups/shop/*
    { pg_dump no-such-database || true; } | gzip > /var/backups/shop/shop-2026-03-01.sql.gz
  expect: [{kind: BACKUP_TOO_SMALL, subject: /var/backups/shop}]
- name: pending reboot
  break: put /run/reboot-required 'System restart required'; put /run/reboot-required.pkgs libc6
  expect: [{kind: REBOOT_PENDING, subject: host}]
