# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  WRONG_ADDRESS:
    meaning: A client is set to use a port, socket, name or protocol that its server does not have.
    details: |
      It says both: where the client sends, and where the server listens. Its subject is the workload whose setting is wrong.

      It is critical once a client has logged an error about the address, or where the address is that of a database, of a known
      workload or of a container's only published port. A proxy's backend is a warning until a site fails on it.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [edit]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: &ways [routes, connects, checks]
    examples:
      - it: holds a proxy's port against the one that its application listens on
        given:
          services: &shop
            units:
              - &nginx
                name: nginx.service
                loadState: loaded
                activeState: active
                engine: nginx
                proxy: {sites: [&site {names: [shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 8000, wire: http}]}]}]}
              - &app {name: shop.service, loadState: loaded, activeState: active, own: true}
          ports: {listeners: [&http {protocol: tcp, port: 80, owner: {pid: 5, unit: nginx.service}}, &backend {protocol: tcp, port: 8080, owner: {pid: 6, unit: shop.service}}]}
          stack: &bad {probes: [&visit {url: "http://shop.example/", wire: http, address: "127.0.0.1:80", startedAt: 2026-03-01T08:59:59.000Z, endedAt: 2026-03-01T08:59:59.100Z, outcome: answered, status: 502}]}
        then: {status: CRITICAL, findings: [{kind: WRONG_ADDRESS, subject: {name: nginx.service}, effects: [{kind: SITE_DOWN}]}]}
        says: {summary: shop.service listens on port 8080}
      - it: offers the edit of the port, since one listener fits
        given:
          services:
            units:
              - <<: *nginx
                proxy: {sites: [{<<: *site, routes: [{backends: [{host: 127.0.0.1, port: 8000, wire: http, source: "/etc/nginx/shop.conf:7"}]}]}]}
              - *app
          ports: {listeners: [*http, *backend]}
          stack: *bad
        then:
          findings:
            - fix: {tool: config_edit, arguments: {path: "/etc/nginx/shop.conf:7", old: ":8000", new: ":8080"}}
              next: {command: "sudo sed -i --follow-symlinks '7s|:8000|:8080|' /etc/nginx/shop.conf && sudo systemctl reload nginx.service"}
      - it: offers PHP-FPM's socket in place of a port
        given:
          services:
            units:
              - <<: *nginx
                proxy: {sites: [{<<: *site, routes: [{backends: [{host: 127.0.0.1, port: 9000, wire: fastcgi, source: "/etc/nginx/shop.conf:7"}]}]}]}
              - {name: php-fpm.service, loadState: loaded, activeState: active}
          ports: {listeners: [*http]}
          stack: {<<: *bad, listeners: [{protocol: tcp, port: 0, socket: /run/php/fpm.sock, wire: fastcgi, owner: {pid: 6, unit: php-fpm.service}}]}
        then: {findings: [{fix: {arguments: {old: "127.0.0.1:9000", new: "unix:/run/php/fpm.sock"}}}]}
      - it: names a host that no container has
        given:
          containers:
            containers:
              - &client
                name: app
                state: restarting
                restarts: 5
                networks: [{name: front, address: 172.18.0.2}]
                log: [{message: 'could not translate host name "db" to address: Name or service not known'}]
        then: {findings: [{kind: WRONG_ADDRESS, subject: {name: app}, effects: [{kind: CONTAINER_RESTART_LOOP}]}]}

  LOOPBACK_BIND:
    meaning: A server listens only at an address that its clients in another network cannot reach.
    details: |
      It is critical once a client has logged an error about the address, or where the address is that of a database, of a known
      workload or of a container's only published port. A proxy's backend is a warning until a site fails on it.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [rollback]
    causes: *clients
    over: *ways
    examples:
      - it: names a container that listens on its own loopback behind a published port
        given:
          containers: &published {containers: [{name: app, state: running, networks: [{name: front, address: 172.18.0.2}], bindings: [{port: 3000, inside: 3000}]}]}
          stack: {listeners: [&inside {protocol: tcp, port: 3000, namespace: app, addresses: [127.0.0.1], loopback: true}]}
        then: {status: CRITICAL, findings: [{kind: LOOPBACK_BIND, subject: {name: app}}]}
      - it: lets one be that listens at every address
        given: {containers: *published, stack: {listeners: [{<<: *inside, addresses: [0.0.0.0], loopback: false}]}}
        then: {status: HEALTHY}

  NO_SHARED_NETWORK:
    meaning: A container uses the name of another that is on none of its networks.
    details: |
      It is critical once a client has logged an error about the address, or where the address is that of a database, of a known
      workload or of a container's only published port. A proxy's backend is a warning until a site fails on it.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    causes: *clients
    over: *ways
    examples:
      - it: lists the networks of both
        given: {containers: {containers: [*client, &db {name: db, state: running, networks: [{name: back, address: 172.19.0.2}]}]}}
        then: {findings: [{kind: NO_SHARED_NETWORK, facts: [app is on front, db is on back], next: {command: docker network connect back app}, effects: [{kind: CONTAINER_RESTART_LOOP}]}]}

  AMBIGUOUS_NAME:
    meaning: A name that a container uses belongs to two different services on its networks.
    details: |
      Replicas of one service are no fault. It is named only as the cause of something that fails.

      It is critical once a client has logged an error about the address, or where the address is that of a database, of a known
      workload or of a container's only published port. A proxy's backend is a warning until a site fails on it.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    causes: *clients
    over: *ways
    examples:
      - it: names both owners
        given:
          containers:
            containers:
              - {<<: *client, log: [{message: 'connection to server at "db", port 5432 failed: Connection refused'}]}
              - {name: shop-db-1, project: shop, service: db, state: running, networks: [{name: front, address: 172.18.0.3, aliases: [db]}]}
              - {name: blog-db-1, project: blog, service: db, state: running, networks: [{name: front, address: 172.18.0.4, aliases: [db]}]}
        then: {findings: [{kind: AMBIGUOUS_NAME, subject: {name: app}}]}
        says: {summary: shop-db-1 and blog-db-1}

  SOCKET_DENIED:
    meaning: A client may not connect to a Unix socket.
    subjects: [port]
    severities: [CRITICAL]
    causes: *clients
    over: *ways
    examples:
      - it: holds the socket's owner and mode against the proxy's user
        given:
          services:
            units:
              - <<: *nginx
                proxy: {sites: [{<<: *site, routes: [{path: /, backends: [{socket: /run/shop.sock, wire: http}]}]}]}
                log: [{time: 2026-03-01T08:59:59.050Z, message: "connect() to unix:/run/shop.sock failed (13: Permission denied)", request: {upstream: {socket: /run/shop.sock}}}]
              - *app
          ports: {listeners: [*http]}
          stack:
            <<: *bad
            listeners: [{protocol: tcp, socket: /run/shop.sock, owner: {pid: 6, unit: shop.service}}]
            inspections: [{of: {type: unit, name: nginx.service}, path: /run/shop.sock, user: {name: www-data, uid: 33}, steps: [{path: /run/shop.sock, mode: 432, owner: "root:root"}]}]
        then: {findings: [{kind: SOCKET_DENIED, facts: ["/run/shop.sock is owned by root:root, with mode 0660; nginx.service runs as www-data"]}]}

  STALE_ADDRESS:
    meaning: A proxy still sends requests to an address that its backend no longer has.
    details: |
      nginx looks a name up once, when it loads its config. A container that is made again may get another address.
    subjects: [unit, container, program, process]
    severities: [CRITICAL]
    remedies: [reload]
    causes: *clients
    over: &fronts [serves, listens]
    precedes: [SERVICE_ERRORS]
    examples:
      - it: holds the address that the proxy logs against its config on disk
        given:
          services: {units: [{<<: *nginx, log: [{time: 2026-03-01T08:59:59.050Z, message: "connect() failed (111: Connection refused)", request: {upstream: {host: 127.0.0.1, port: 7000}}}]}, *app]}
          ports: &serving {listeners: [*http, {<<: *backend, port: 8000}]}
          stack: *bad
        then: {findings: [{kind: STALE_ADDRESS, next: {command: sudo systemctl reload nginx.service}, fix: {tool: systemd_reload}, effects: [{kind: SITE_DOWN}]}]}

  STALE_NETWORK:
    meaning: A container borrows the network of another that has stopped or restarted since.
    subjects: [container]
    severities: [CRITICAL]
    remedies: [restart]
    causes: *clients
    over: [serves, listens, connects, checks]
    precedes: [NOT_ANSWERING, SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    examples:
      - it: names the borrower
        given:
          containers:
            containers:
              - &vpn {name: vpn, state: running, startedAt: 2026-03-01T08:30:00.000Z}
              - &borrower {name: app, state: running, borrows: vpn, startedAt: 2026-03-01T08:00:00.000Z}
        then: {findings: [{kind: STALE_NETWORK, subject: {name: app}, next: {command: docker restart app}, fix: {tool: docker_restart}}]}
      - it: lets one be that started after it
        given: {containers: {containers: [*vpn, {<<: *borrower, startedAt: 2026-03-01T08:31:00.000Z}]}}
        then: {status: HEALTHY}

  NOT_LISTENING:
    meaning: A workload runs, and does not listen where its clients expect it.
    details: |
      It is a warning until something fails on it, but critical for a deleted or hidden socket that a client needs.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [rollback, restart]
    causes: [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, UPSTREAM_DOWN]
    over: [routes, listens, connects, checks]
    precedes: [SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    examples:
      - it: names a service that is stuck before it listens, with its last error
        given:
          services: {units: [*nginx, {<<: *app, listens: [{port: 8000}], log: [{time: 2026-03-01T08:50:00.000Z, message: "ERROR: the migration lock is held", level: error}]}]}
          ports: {listeners: [*http]}
          stack: *bad
        then: {findings: [{kind: NOT_LISTENING, subject: {name: shop.service}, log: "ERROR: the migration lock is held"}]}

  CONFIG_NOT_LOADED:
    meaning: A proxy's config has a site at an address where the proxy does not listen.
    subjects: [unit, container, program, process]
    severities: [WARNING]
    remedies: [reload]
    causes: *clients
    over: *fronts
    examples:
      - it: names the site
        given:
          services: {units: [{<<: *nginx, proxy: {sites: [*site, {<<: *site, names: [new.example], listens: [{port: 8443, wire: https}]}]}}, *app]}
          ports: *serving
        then: {findings: [{kind: CONFIG_NOT_LOADED, effects: [{kind: SITE_DOWN, subject: {name: new.example}}]}]}

  SITE_NOT_EXPOSED:
    meaning: A site is set up, but nothing leads visitors to it.
    details: |
      Its file is not linked from `sites-enabled` while the proxy serves only its default site, or its container publishes no port
      and has no proxy or tunnel beside it.
    subjects: [unit, container, program, process]
    severities: [WARNING]
    examples:
      - it: names the file that is not enabled
        given: {services: {units: [{<<: *nginx, proxy: {config: /etc/nginx/nginx.conf, notEnabled: [/etc/nginx/sites-available/shop]}}]}}
        then: {status: WARNING, findings: [{kind: SITE_NOT_EXPOSED}]}
        says: {summary: sites-available/shop is not enabled}

  REDIRECT_LOOP:
    meaning: A site's redirects go round in a circle, or its proxy passes requests to itself.
    subjects: [unit, container, program, process]
    severities: [CRITICAL]
    causes: *clients
    over: *fronts
    examples:
      - it: shows the circle
        given:
          services: *shop
          ports: *serving
          stack: {probes: [{<<: *visit, outcome: loop, status: 301, urls: ["http://shop.example/", "http://shop.example/"]}]}
        then: {findings: [{kind: REDIRECT_LOOP, effects: [{kind: SITE_DOWN}]}]}
        says: {findings: redirects to}
