- name: finished oneshot
  break: service seed Type=oneshot 'ExecStart=/bin/echo 0 errors, 0 failed'
- name: backup that is being written, beside a small one of another database
  config: "triage: {backups: [{path: /var/backups/busy, maxAge: 26h}]}"
  break: |
    mkdir -p /var/backups/busy; seq 90000 | gzip > /var/backups/busy/shop-2026-02-28.sql.gz; touch -d yesterday /var/backups/busy/*
    seq 300 | gzip > /var/backups/busy/blog-2026-03-01.sql.gz; touch -d '1 hour ago' /var/backups/busy/blog-*
    touch /var/backups/busy/shop-2026-03-01.sql.gz
- name: timer whose job has succeeded
  break: |
    unit prune.service '[Service]' Type=oneshot ExecStart=/bin/true
    unit prune.timer '[Timer]' OnActiveSec=10ms OnUnitActiveSec=1h AccuracySec=1ms
    systemctl start prune.timer; logged prune Finished
- name: service whose condition is false
  break: service gpu 'ExecStart=/bin/sleep 600' '[Unit]' ConditionPathExists=/dev/nvidia0
- name: service that waits for its socket
  break: install lazy 'ExecStart=/bin/sleep 600'; unit lazy.socket '[Socket]' ListenStream=127.0.0.1:7100; systemctl start lazy.socket
- name: service that was disabled and stopped
  break: service retired 'ExecStart=/bin/sleep 600'; systemctl disable --now retired
- name: job that Restart=always repeats
  break: service tick 'ExecStart=/bin/sleep 0.3' Restart=always RestartSec=10ms '[Unit]' StartLimitIntervalSec=0; logged tick Started 3
- name: container that exited 0
  break: container migration '' 'echo done'; docker wait migration
- name: containers stopped on purpose
  break: |
    container staging '--health-cmd false --health-interval 100ms --health-retries 1' 'sleep 600'; container preview '--restart always' 'sleep 600'
    await '[ $(state staging Health.Status) = unhealthy ]'; docker stop -t 0 staging preview
- name: full squashfs mounts
  break: |
    mkdir -p /snap/core/{1,2}; mksquashfs /etc/nginx /tmp/core.snap -quiet -noappend
    for n in 1 2; do squashfuse /tmp/core.snap /snap/core/$n; undo umount /snap/core/$n; done
- name: full mount that is read-only on purpose
  break: volume /srv/archive size=1m; fill /srv/archive/2019.tar; mount -o remount,ro /srv/archive
- name: old errors of a service that has been restarted
  break: |
    script cart '#!/bin/sh
    [ -e /run/cart.ok ] || { echo "No space left on device"; exit 1; }; exec sleep 600'
    service cart ExecStart=/usr/local/bin/cart; failed cart; put /run/cart.ok ''; systemctl restart cart
- name: old errors of a service that has reconnected
  break: |
    script relay '#!/bin/sh
    for _ in 1 2 3; do echo "connect to 127.0.0.1:5999: Connection refused"; sleep 0.3; done; echo connected to the standby; exec sleep 600'
    service relay ExecStart=/usr/local/bin/relay; logged relay standby
- name: early crashes of a service that is now up
  break: |
    script warm '#!/bin/sh
    echo >>/run/warm; [ $(wc -l </run/warm) -gt 3 ] || exit 1; echo ready; exec sleep 600'
    put /run/warm ''; service warm ExecStart=/usr/local/bin/warm Restart=on-failure RestartSec=10ms; logged warm ready; sleep 1.5
- name: old refusals of an upstream that is back
  break: |
    site 'server { listen 8080; location / { proxy_pass http://127.0.0.1:3200; } }'; curl -s localhost:8080{,,}
    service back "$(web 3200)"; listening 3200
- name: large page cache
  break: undo rm /var/tmp/blob; head -c 400M /dev/zero >/var/tmp/blob; cat /var/tmp/blob >/dev/null
- name: routine restart
  break: systemctl reset-failed; systemctl restart nginx redis-server; systemctl reload nginx
- name: failed SSH logins
  break: |
    for user in admin oracle root test; do ssh -o BatchMode=yes -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null $user@127.0.0.1 || true; done
    for _ in 1 2 3; do echo 'GET / HTTP/1.0' | busybox nc 127.0.0.1 22; sleep 0.3; done
- name: scanners asking nginx for alarming pages
  break: |
    site 'server { listen 8080; root /var/www/html; }'
    for _ in 1 2 3; do curl -s -e 'http://x/ No space left on device' localhost:8080/{.env,Too%20many%20open%20files,connection%20refused}; sleep 0.3; done
- name: idle connections, a zombie and a small deleted file
  break: |
    hold idlers 6379 20
    service sloppy 'ExecStart=/bin/sh -c "echo x >/tmp/gone; exec 3</tmp/gone; rm /tmp/gone; true & exec sleep 600"'; await 'ps -eo stat | grep Z'
- name: certificate with months left
  break: |
    certificate /etc/ssl/fine '1 day ago' '89 days'
    site 'server { listen 443 ssl; ssl_certificate /etc/ssl/fine.crt; ssl_certificate_key /etc/ssl/fine.key; }'
