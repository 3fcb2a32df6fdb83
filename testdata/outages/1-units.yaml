- name: missing binary
  break: service shop ExecStart=/opt/shop/bin/server; failed shop
  expect: [{kind: PROGRAM_MISSING, subject: shop.service}]
- name: script whose interpreter is gone
  break: script report '#!/usr/bin/python2'; service report ExecStart=/usr/local/bin/report; failed report
  expect: [{kind: PROGRAM_MISSING, subject: report.service}]
- name: missing user
  break: service mailer User=postbote 'ExecStart=/bin/sleep 600'; failed mailer
  expect: [{kind: USER_MISSING, subject: mailer.service}]
- name: missing working directory
  break: service blog WorkingDirectory=/srv/blog/current 'ExecStart=/bin/sleep 600'; failed blog
  expect: [{kind: PATH_MISSING, subject: blog.service}]
- name: missing environment file
  break: service billing EnvironmentFile=/etc/billing/env 'ExecStart=/bin/sleep 600'; failed billing
  expect: [{kind: PATH_MISSING, subject: billing.service}]
- name: data directory that the service may not write
  break: service indexer User=nobody 'ExecStart=/usr/bin/touch /var/lib/index.db'; failed indexer
  expect: [{kind: PERMISSION_DENIED, subject: indexer.service}]
- name: bad unit file
  break: service queue 'ExecStrat=/bin/sleep 600'
  expect: [{kind: BAD_UNIT_FILE, subject: queue.service}]
- name: bad unit file, not enabled
  break: unit ledger.service '[Service]' 'ExecStart=bin/ledger'; systemctl start ledger || journalctl --sync
  expect: [{kind: BAD_UNIT_FILE, subject: ledger.service}]
- name: bad nginx config
  break: site 'server { lisen 8080; }'; failed nginx
  expect: [{kind: CONFIG_ERROR, subject: nginx.service}]
- name: bad nginx config, after a reload
  break: borrow nginx; put /etc/nginx/conf.d/a.conf 'server { listen 8080 }'; systemctl reload nginx || journalctl --sync
  expect: [{kind: CONFIG_ERROR, subject: nginx.service}]
- name: bad Redis config
  break: |
    borrow redis-server; edit /etc/redis/redis.conf '$a maxmemroy 1gb'
    systemctl restart redis-server || failed redis-server
  expect: [{kind: CONFIG_ERROR, subject: redis-server.service}]
- name: Redis cannot write its directory, and says so only in its own log
  break: |
    borrow redis-server; systemctl stop redis-server; put /var/lib/redis/dump.rdb locked; chmod 0 /var/lib/redis/dump.rdb
    systemctl start redis-server || failed redis-server
  expect: [{kind: PERMISSION_DENIED, subject: redis-server.service}]
- name: bad PostgreSQL config
  break: |
    undo systemctl reset-failed; edit /etc/postgresql/15/main/postgresql.conf '$a shared_bufers = 1GB'
    systemctl start postgresql@15-main || failed postgresql@15-main
  expect: [{kind: CONFIG_ERROR, subject: postgresql@15-main.service}]
- name: fault that is only in a configured log file
  config: "triage: {logs: [{unit: erp, file: /var/log/erp/*.log}]}"
  break: |
    put /var/log/erp/today.log starting
    script erp '#!/bin/sh
    echo "$(date -Is) FATAL missing required setting DATABASE_URL" >>/var/log/erp/today.log; exit 1'
    service erp ExecStart=/usr/local/bin/erp; failed erp
  expect: [{kind: CONFIG_ERROR, subject: erp.service}]
- name: crash
  break: service render 'ExecStart=/bin/sleep 600'; sleep 0.1; systemctl kill -s SEGV render; failed render
  expect: [{kind: UNIT_FAILED, subject: render.service}]
- name: start limit hit
  break: service sync ExecStart=/bin/false Restart=always RestartSec=10ms; logged sync 'too quickly'
  expect: [{kind: START_LIMIT, subject: sync.service}]
- name: crash loop that never reaches failed, between runs
  break: service feed ExecStart=/bin/false Restart=always RestartSec=1 '[Unit]' StartLimitIntervalSec=0; logged feed 'Failed with' 2
  expect: [{kind: CRASH_LOOP, subject: feed.service}]
- name: crash loop that never reaches failed, during a run
  break: |
    service poller 'ExecStart=/bin/sh -c "sleep 1; exit 3"' Restart=always RestartSec=10ms '[Unit]' StartLimitIntervalSec=0
    logged poller Started 3
  expect: [{kind: CRASH_LOOP, subject: poller.service}]
- name: start timeout
  break: service search Type=notify TimeoutStartSec=300ms 'ExecStart=/bin/sleep 600'; failed search
  expect: [{kind: START_TIMEOUT, subject: search.service}]
- name: watchdog
  break: service gateway WatchdogSec=300ms 'ExecStart=/bin/sleep 600'; failed gateway
  expect: [{kind: WATCHDOG, subject: gateway.service}]
- name: failed dependency
  break: |
    install migrate Type=oneshot RemainAfterExit=yes ExecStart=/bin/false
    service api 'ExecStart=/bin/sleep 600' '[Unit]' Requires=migrate.service After=migrate.service; failed migrate
  expect: [{kind: UNIT_FAILED, subject: migrate.service, effects: [api.service]}]
- name: dependency that does not exist
  break: service portal 'ExecStart=/bin/sleep 600' '[Unit]' Requires=vault.service
  expect: [{kind: DEPENDENCY_FAILED, subject: portal.service}]
- name: failed timer job
  break: |
    unit dump.service '[Service]' Type=oneshot 'ExecStart=/bin/sh -c "echo dump failed; exit 2"'
    unit dump.timer '[Timer]' OnActiveSec=10ms OnUnitActiveSec=1h AccuracySec=1ms
    systemctl start dump.timer; failed dump
  expect: [{kind: TIMER_JOB_FAILED, subject: dump.service}]
- name: enabled but stopped
  break: borrow redis-server; systemctl stop redis-server
  expect: [{kind: UNIT_STOPPED, subject: redis-server.service}]
- name: told to shut down by a client
  break: service cache 'ExecStart=/usr/bin/redis-server --port 6400 --save ""'; listening 6400; redis-cli -p 6400 shutdown; await '! systemctl is-active cache'
  expect: [{kind: UNIT_STOPPED, subject: cache.service}]
- name: masked
  break: borrow nginx; undo systemctl unmask nginx; systemctl mask --now nginx
  expect: [{kind: UNIT_MASKED, subject: nginx.service}]
