# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  PORT_TAKEN:
    meaning: A service or container cannot start, because another process holds its port.
    details: |
      The port comes from the line that reports the failure, or else from the service's settings. The holder comes from the
      kernel's socket table, where only root sees other users' processes.
    subjects: [port]
    severities: [WARNING]
    causes: [units, containers, programs, NOT_LISTENING, SERVICE_ERRORS]
    over: [binds]
    logCategories: [PORT_BIND_FAILURE]
    examples:
      - it: names the port, the process and its unit, with the failed service under it
        given:
          ports: &held {listeners: [{protocol: tcp, port: 80, owner: {pid: 7, process: httpd, unit: old.service}}]}
          services:
            units:
              - &nginx
                name: nginx.service
                loadState: loaded
                activeState: failed
                exitCode: 1
                log: [{message: "nginx: [emerg] bind() to 0.0.0.0:80 failed (98: Address already in use)"}, {message: "nginx: [emerg] still could not bind()"}]
        then: {findings: [{kind: PORT_TAKEN, subject: {type: port, name: "80"}, effects: [{kind: UNIT_FAILED, subject: {name: nginx.service}}]}]}
        says: {summary: httpd (pid 7) of old.service}
      - it: takes the port from the settings when the log names none
        given: {ports: *held, services: {units: [{<<: *nginx, listens: [{port: 5}, {port: 80}], log: [{message: "bind: Address already in use"}]}]}}
        then: {findings: [{kind: PORT_TAKEN}]}
      - it: names no holder once the port is free
        given: {services: {units: [*nginx]}}
        then: {findings: [{kind: UNIT_FAILED}]}

  CERTIFICATE_KEY_MISMATCH:
    meaning: A private key does not belong to its certificate.
    details: |
      It is critical once a service has failed on it. Until then the service runs with the pair that it loaded earlier.
    subjects: [certificate, unit, container]
    severities: [CRITICAL, WARNING]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [presents]
    logPatterns: ['key values mismatch', 'private key does not match', 'key (and|&) cert\w* (do not|don.t) match', 'cert\w* and (private )?key .{0,200}do not match']
    examples:
      - it: is the cause when the service that uses the pair fails on it
        given:
          certificates: {certificates: [{source: /tls/a.pem, origin: service, usedBy: nginx.service, keyMatches: false}]}
          services: &refusing {units: [{<<: *nginx, log: [{message: "SSL_CTX_use_PrivateKey failed (SSL: x509 certificate routines::key values mismatch)"}]}]}
        then: {findings: [{kind: CERTIFICATE_KEY_MISMATCH, severity: critical, subject: {name: /tls/a.pem}, effects: [{kind: UNIT_FAILED}]}]}
      - it: is about the service when the files are not known
        given: {services: *refusing}
        then: {findings: [{kind: CERTIFICATE_KEY_MISMATCH, subject: {name: nginx.service}}]}

  CERTIFICATE_EXPIRED:
    meaning: A certificate has expired, or is not valid yet.
    details: |
      One that is only in certbot's folder may be left over, so it is a warning.
    subjects: [certificate]
    severities: [CRITICAL, WARNING]
    causes: *clients
    over: [presents]
    examples:
      - it: is the cause when a check of the same endpoint fails
        given:
          certificates: {certificates: [{source: "shop.example:443", origin: config, notAfter: 2026-02-01T00:00:00.000Z}]}
          checks: {results: [{name: shop, kind: http, endpoint: "shop.example:443", gap: UNREADABLE}]}
        then: {findings: [{kind: CERTIFICATE_EXPIRED, since: 2026-02-01T00:00:00Z, effects: [{kind: CHECK_FAILED}]}]}
      - it: covers one that is not valid yet
        given: {certificates: {certificates: [{source: /a.pem, origin: certbot, notBefore: 2026-04-01T00:00:00.000Z, notAfter: 2027-01-01T00:00:00.000Z}]}}
        then: {status: WARNING, findings: [{kind: CERTIFICATE_EXPIRED}]}

  CERTIFICATE_NOT_LOADED:
    meaning: A certificate's file was renewed, and its proxy still serves the old one.
    details: |
      It is as severe as the certificate that is served: critical once that has expired.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [reload]
    causes: [SITE_DOWN]
    over: [presents]
    examples:
      - it: holds what a site serves against its file
        given:
          services: &secure
            units:
              - name: nginx.service
                loadState: loaded
                activeState: active
                proxy: {sites: [{names: [shop.example], listens: [{port: 443, wire: https}], routes: [{path: /}], certificates: [{certificate: /tls/shop.pem}]}]}
          ports: &https {listeners: [{protocol: tcp, port: 443, owner: {pid: 5, unit: nginx.service}}]}
          certificates: &renewed {certificates: [{source: /tls/shop.pem, origin: service, usedBy: nginx.service, notAfter: 2026-05-20T00:00:00.000Z}]}
          stack:
            probes:
              - &handshake
                url: https://shop.example/
                wire: https
                address: 127.0.0.1:443
                outcome: answered
                status: 200
                certificate: {names: [shop.example], notBefore: 2025-11-20T00:00:00.000Z, notAfter: 2026-02-20T00:00:00.000Z}
        then: {status: CRITICAL, findings: [{kind: CERTIFICATE_NOT_LOADED, next: {command: sudo systemctl reload nginx.service}, effects: [{kind: SITE_DOWN}]}]}

  CERTIFICATE_WRONG_NAME:
    meaning: A site is served with a certificate for other names.
    subjects: [unit, container, program, process]
    severities: [CRITICAL]
    causes: [SITE_DOWN]
    over: [presents]
    examples:
      - it: names both
        given:
          services: *secure
          ports: *https
          certificates: *renewed
          stack: {probes: [{<<: *handshake, certificate: {names: [blog.example], coversName: false, notBefore: 2026-02-20T00:00:00.000Z, notAfter: 2026-05-20T00:00:00.000Z}}]}
        then: {findings: [{kind: CERTIFICATE_WRONG_NAME, effects: [{kind: SITE_DOWN, subject: {name: shop.example}}]}]}
        says: {summary: blog.example}

  CERTIFICATE_CHAIN_INCOMPLETE:
    meaning: A site is served with a public authority's certificate, but not with the intermediate one that signed it.
    details: |
      Some browsers fetch the missing one. Most other clients refuse the site.
    subjects: [unit, container, program, process]
    severities: [WARNING]
    examples:
      - it: warns of a certificate that comes alone
        given:
          services: *secure
          ports: *https
          stack: {probes: [{<<: *handshake, certificate: &leaf {names: [shop.example], alone: true, namesIssuer: true, notBefore: 2026-02-20T00:00:00.000Z, notAfter: 2026-05-20T00:00:00.000Z}}]}
        then: {status: WARNING, findings: [{kind: CERTIFICATE_CHAIN_INCOMPLETE}]}
      - it: lets a private authority sign with its root
        given: {services: *secure, ports: *https, stack: {probes: [{<<: *handshake, certificate: {<<: *leaf, namesIssuer: false}}]}}
        then: {status: HEALTHY}

  NOT_ANSWERING:
    meaning: A service or container holds a port and does not answer on it.
    details: |
      Any of these shows it: its process is stopped or paused; the same requests lie unread for a second; three clients have
      given up on connections that it still holds; a probe, a proxy or a configured check timed out on it.
      Guardian sends nothing to a port whose protocol it does not know, so there a hang that no client has met needs a check in the config.

      It is critical if a probe or a check got no answer, connections wait, or the process is frozen. A paused container, or a backend
      that only timed out, is a warning until a site fails on it.
    subjects: [unit, container, program, process, port]
    severities: [CRITICAL, WARNING]
    remedies: [start, rollback, restart]
    causes: [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED, SOURCE_HUNG]
    over: [serves, routes, listens, connects, checks]
    precedes: [SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    logPatterns: ['upstream timed out']
    examples:
      - it: names a service whose requests lie unread
        given: {ports: {listeners: [&api {protocol: tcp, port: 3000, waiting: 2, stalled: true, owner: {pid: 7, process: node, unit: api.service}}]}}
        then: {findings: [{kind: NOT_ANSWERING, subject: {type: unit, name: api.service}}]}
      - it: offers to unpause a container
        given: {containers: {containers: [{name: db, state: paused}]}}
        then: {findings: [{kind: NOT_ANSWERING, fix: {tool: docker_start, arguments: {containers: [db]}}}]}
      - it: lets a busy service have a queue that moves
        given: {ports: {listeners: [&busy {<<: *api, stalled: false}]}}
        then: {status: HEALTHY}
      - it: names a listener that a signal has stopped
        given: {ports: {listeners: [*busy]}, processes: {processes: [{pid: 7, state: T, unit: api.service}]}}
        then: {findings: [{kind: NOT_ANSWERING}]}
      - it: is the cause when a check times out on its port
        given: {ports: {listeners: [*busy]}, checks: {results: [{name: api, kind: http, endpoint: "localhost:3000", gap: TIMED_OUT}]}}
        then: {findings: [{kind: NOT_ANSWERING, effects: [{kind: CHECK_FAILED}]}]}
      - it: is the cause when nginx times out on its port
        given:
          ports: {listeners: [*busy]}
          services: &proxy
            units:
              - {name: nginx.service, loadState: loaded, activeState: active, log: [{time: 2026-03-01T08:59:30.000Z, ownFile: true, message: 'upstream timed out (110: Connection timed out), upstream: "http://127.0.0.1:3000/"'}]}
        then: {findings: [{kind: NOT_ANSWERING, subject: {name: api.service}, effects: [{subject: {name: nginx.service}}]}]}
      - it: is over once the listener has been restarted
        given: {ports: {listeners: [*busy]}, services: *proxy, processes: {processes: [{pid: 7, ageSeconds: 5}]}}
        then: {status: HEALTHY}

  CONNECTION_LIMIT:
    meaning: A service takes no more connections.
    details: |
      Of a database it gives the limit, the workload that holds the most connections, and the login that has the most sessions.

      It is critical, but a warning for a unit that is a one-off job.
    subjects: [unit, container, program, process, port]
    severities: [CRITICAL, WARNING]
    remedies: [restart]
    causes: *clients
    over: [serves, listens, connects]
    precedes: [NOT_ANSWERING, SERVICE_ERRORS, CONTAINER_UNHEALTHY]
    logCategories: [CONNECTION_LIMIT]
    examples:
      - it: names a Redis that says so, and is the cause for a client that it turned away
        given:
          ports: {listeners: [{protocol: tcp, port: 6379, connections: 10, wire: redis, owner: {pid: 7, unit: redis.service}}]}
          stack: {probes: [{wire: redis, address: "127.0.0.1:6379", outcome: answered, refusal: full}]}
          services: {units: [{name: redis.service, loadState: loaded, activeState: active, engine: redis}, {name: app.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: ERR max number of clients reached}]}]}
        then: {findings: [{kind: CONNECTION_LIMIT, subject: {name: redis.service}, effects: [{subject: {name: app.service}}]}]}
      - it: takes a fresh line in a server's own log, while it still has the connections
        given:
          ports: {listeners: [&pg {protocol: tcp, port: 5432, connections: 100, owner: {pid: 7, unit: pg.service}}]}
          services: &crowded {units: [{name: pg.service, loadState: loaded, activeState: active, log: [{time: 2026-03-01T08:59:30.000Z, ownFile: true, message: "FATAL:  sorry, too many clients already"}]}]}
        then: {findings: [{kind: CONNECTION_LIMIT, severity: critical}]}
      - it: blames the server, and not a client that logs the same words
        given:
          ports: {listeners: [*pg]}
          services:
            units:
              - {name: app.service, loadState: loaded, activeState: active, log: [{time: 2026-03-01T08:59:50.000Z, message: "localhost:5432: too many clients already"}]}
        then: {findings: [{kind: CONNECTION_LIMIT, subject: {name: pg.service}, effects: [{subject: {name: app.service}}]}]}
      - it: offers the restart of the client that holds most of a database's connections
        given:
          ports: {listeners: [{protocol: tcp, port: 6379, connections: 10, wire: redis, owner: {pid: 7, unit: redis.service}}]}
          stack:
            probes: [{wire: redis, address: "127.0.0.1:6379", outcome: answered, refusal: full}]
            connections: [{owner: {pid: 8, unit: app.service}, host: 127.0.0.1, port: 6379, count: 9}]
          services: {units: [{name: redis.service, loadState: loaded, activeState: active, engine: redis}]}
        then: {findings: [{kind: CONNECTION_LIMIT, subject: {name: redis.service}, fix: {tool: systemd_restart, arguments: {units: [app.service]}}}]}
      - it: counts the clients on its Unix socket too
        given: {ports: {listeners: [{<<: *pg, connections: 0, unixConnections: 100}]}, services: *crowded}
        then: {findings: [{kind: CONNECTION_LIMIT}]}
      - it: is over once they have gone
        given: {ports: {listeners: [{<<: *pg, connections: 0}]}, services: *crowded}
        then: {status: HEALTHY}

  UPSTREAM_DOWN:
    meaning: Nothing listens at an address on this host that a service connects to.
    details: |
      The address comes from a proxy's config, a workload's settings or a refusal in a log. It is critical once a request has failed
      on it. The workload that is meant to listen there is the cause, if its settings, its log or an earlier look show which.
    subjects: [port]
    severities: [CRITICAL, WARNING]
    causes: *clients
    over: [routes, connects, checks]
    logCategories: [CONNECTION_REFUSED]
    logPatterns: ['connect\(\) to \S+ failed \(2']
    examples:
      - it: finds a dead upstream in nginx's config before any request does
        given: {services: {units: [&front {name: nginx.service, loadState: loaded, activeState: active, proxy: {sites: [{routes: [{backends: [{port: 3000}]}]}]}}]}}
        then: {status: WARNING, findings: [{kind: UPSTREAM_DOWN, subject: {name: "3000"}, effects: [{subject: {name: nginx.service}}]}]}
      - it: finds a socket that is gone
        given: {services: {units: [{<<: *front, proxy: {sites: [{routes: [{backends: [{socket: /run/php.sock}]}]}]}}]}}
        then: {findings: [{kind: UPSTREAM_DOWN, subject: {name: /run/php.sock}}]}
      - it: counts a port that a container publishes as listening
        given: {services: {units: [*front]}, containers: {containers: [{name: app, state: running, bindings: [{port: 3000, inside: 8080}]}]}, stack: {listeners: [{protocol: tcp, port: 8080, namespace: app}]}}
        then: {status: HEALTHY}
      - it: is an effect of the one service that is down and names the port
        given: {services: {units: [*front, &down {name: api.service, loadState: loaded, activeState: failed, exitCode: 1, listens: [{port: 3000}]}]}}
        then: {findings: [{subject: {name: api.service}, effects: [{kind: UPSTREAM_DOWN}, {subject: {name: nginx.service}, causedBy: "3000"}]}]}
      - it: takes the port of a stopped service from its last "listening on" line
        given: {services: {units: [*front, {<<: *down, listens: [], log: [{message: "Listening at: http://127.0.0.1:3000 (41)"}]}]}}
        then: {findings: [{subject: {name: api.service}, effects: [{kind: UPSTREAM_DOWN}, {subject: {name: nginx.service}}]}]}
      - it: is no effect of a failed service that names no address
        given: {services: {units: [*front, {<<: *down, listens: [], log: [{message: "giving up after 3000 ms"}]}]}}
        then: {findings: [{kind: UNIT_FAILED}, {kind: UPSTREAM_DOWN}]}
      - it: stands alone when two could be the cause
        given: {services: {units: [*front, *down, {<<: *down, name: other.service}]}}
        then: {findings: [{kind: UNIT_FAILED}, {kind: UNIT_FAILED}, {kind: UPSTREAM_DOWN}]}
      - it: is the cause for a client that was refused, and not its effect
        given: {services: {units: [{<<: *down, log: [{message: "Error: connect ECONNREFUSED 127.0.0.1:3000"}]}]}}
        then: {findings: [{kind: UPSTREAM_DOWN, severity: critical, effects: [{subject: {name: api.service}}]}]}
      - it: says nothing of a port on another host
        given: {services: {units: [{<<: *down, log: [{message: "dial tcp 10.0.0.9:3000: connect: connection refused"}]}]}}
        then: {findings: [{kind: UNIT_FAILED}]}
      - it: names a port that is bound to another address than the one that was refused
        given:
          ports: {listeners: [{<<: *busy, addresses: ["::1"]}]}
          services: {units: [{<<: *front, log: [{time: 2026-03-01T08:59:59.000Z, ownFile: true, message: 'connect() failed (111: Connection refused), upstream: "http://127.0.0.1:3000/"'}]}]}
        then: {findings: [{kind: UPSTREAM_DOWN, facts: ["The port is bound only to ::1"]}]}
      - it: forgets refusals once the port is listened on again
        given:
          ports: {listeners: [*busy]}
          services: {units: [{<<: *front, log: [{time: 2026-03-01T08:59:59.000Z, ownFile: true, message: 'connect() failed (111: Connection refused), upstream: "http://127.0.0.1:3000/"'}]}]}
        then: {status: HEALTHY}

  CERTIFICATE_EXPIRING:
    meaning: A certificate expires soon.
    details: |
      Let's Encrypt also issues certificates that last days, so one of theirs must be in the last quarter of its life as well.
    subjects: [certificate]
    severities: [WARNING]
    thresholds:
      certificateDays:
        doc: The days until a certificate expires.
        below: 14
        within: HEALTHY
        crossed: WARNING
        probe: {certificates: {certificates: [{source: /a.pem, origin: config, notAfter: $days(x)}]}}
    examples:
      - it: warns with the days that are left
        given: {certificates: {certificates: [&short {source: /a.pem, origin: config, notBefore: 2026-02-28T09:00:00.000Z, notAfter: 2026-03-06T09:00:00.000Z}]}}
        then: {findings: [{kind: CERTIFICATE_EXPIRING}]}
        says: {summary: 5d}
      - it: lets a short-lived one be until it should have been renewed
        given: {certificates: {certificates: [{<<: *short, issuer: Let's Encrypt}]}}
        then: {status: HEALTHY}
