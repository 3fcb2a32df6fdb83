# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  SERVICE_ERRORS:
    meaning: A workload runs, and fails requests or keeps reporting a fault.
    details: |
      What a workload logged while a probe was failing is quoted, whether or not a rule knows its wording.

      Without a failed probe, an old line is no finding. A fault counts if the host's state still shows it, if it is the last line of the service's own
      log file and is recent, or if it recurs and is due again. Faults that a stranger can provoke, such as failed logins and
      missing pages, do not count in the logs of sshd, web servers and mail servers, in a line about a request, or at a level below error.

      It is critical for a database that fails its clients, and otherwise a warning until a site fails on it.
    subjects: [unit, container, program, process]
    severities: [CRITICAL, WARNING]
    remedies: [edit, rollback]
    causes: [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [serves, listens, connects, checks]
    precedes: [CONTAINER_UNHEALTHY]
    logPatterns: ['misconf (redis|valkey|errors writing)']
    thresholds:
      recentErrorSeconds:
        doc: The age of a fault that only a log shows, such as the last line of a service's own log file.
        below: 120
        within: HEALTHY
        crossed: WARNING
        probe:
          services: {units: [{name: db.service, loadState: loaded, activeState: active, log: [{time: $days(-x / 86400), ownFile: true, message: "fsync: Input/output error"}]}]}
    examples:
      - it: warns of a fault that recurs
        given:
          services:
            units:
              - &api
                name: api.service
                loadState: loaded
                activeState: active
                log:
                  - &first {time: 2026-03-01T08:59:45.000Z, message: password authentication failed for user "api"}
                  - &second {<<: *first, time: 2026-03-01T08:59:55.000Z}
        then: {status: WARNING, findings: [{kind: SERVICE_ERRORS, since: 2026-03-01T08:59:45Z}]}
      - it: offers to pass on the Host header that a backend misses
        given:
          services:
            units:
              - name: nginx.service
                loadState: loaded
                activeState: active
                engine: nginx
                proxy:
                  sites:
                    - names: [shop.example]
                      listens: [{port: 80, wire: http}]
                      routes: [{path: /, dropsHost: true, backends: [{host: 127.0.0.1, port: 8000, wire: http, source: "/etc/shop.conf:7"}]}]
              - name: shop.service
                loadState: loaded
                activeState: active
                log: [{time: 2026-03-01T08:59:59.050Z, level: error, message: "Invalid HTTP_HOST header: '127.0.0.1:8000'"}]
          ports:
            listeners:
              - {protocol: tcp, port: 80, owner: {pid: 5, unit: nginx.service}}
              - {protocol: tcp, port: 8000, owner: {pid: 6, unit: shop.service}}
          stack:
            probes:
              - url: http://shop.example/
                wire: http
                address: 127.0.0.1:80
                startedAt: 2026-03-01T08:59:59.000Z
                endedAt: 2026-03-01T08:59:59.100Z
                outcome: answered
                status: 400
        then:
          findings:
            - kind: SERVICE_ERRORS
              fix: {tool: config_edit, arguments: {path: "/etc/shop.conf:7", old: proxy_pass, new: proxy_set_header Host $host; proxy_pass}}
      - it: lets a service be that has gone on to other things
        given: {services: {units: [{<<: *api, log: [*first, *second, {time: 2026-03-01T08:59:56.000Z, message: connected}]}]}}
        then: {status: HEALTHY}
      - it: lets a service be whose fault is overdue
        given: {services: {units: [{<<: *api, log: [{<<: *first, time: 2026-03-01T08:59:43.000Z}, *first]}]}}
        then: {status: HEALTHY}
      - it: lets a service be that has been restarted since
        given: {services: {units: [{<<: *api, startedAt: 2026-03-01T08:59:58.000Z}]}}
        then: {status: HEALTHY}
      - it: does not count strangers' failed logins
        given: {services: {units: [{<<: *api, name: ssh.service}]}}
        then: {status: HEALTHY}
      - it: does not count what an application's clients got wrong
        given: {services: {units: [{<<: *api, log: [{<<: *first, message: &refusal "POST /orders: permission denied"}, {<<: *second, message: *refusal}]}]}}
        then: {status: HEALTHY}
      - it: does not blame a database for a client's mistyped password
        given: {services: {units: [{<<: *api, name: postgresql.service, engine: postgres}]}}
        then: {status: HEALTHY}
      - it: names a Redis that refuses writes, and is the cause for a client that it refused
        given:
          ports: {listeners: [{protocol: tcp, port: 6379, wire: redis, owner: {pid: 7, unit: redis.service}}]}
          stack: {probes: [{wire: redis, address: "127.0.0.1:6379", outcome: answered, refusal: unsaved}]}
          services: {units: [{name: redis.service, loadState: loaded, activeState: active, engine: redis}, {name: app.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "ReplyError: MISCONF Redis is configured to save RDB snapshots"}]}]}
        then: {status: CRITICAL, findings: [{kind: SERVICE_ERRORS, subject: {name: redis.service}, effects: [{kind: UNIT_FAILED}]}]}

  SITE_DOWN:
    meaning: A site fails its visitors.
    details: |
      It is an effect of its root cause, and makes that critical. With no cause found it stands alone, and is still critical.

      A 400, a 403 or a 404 is how many healthy sites greet a stranger. It counts only if a hop logs a fault for that request, the
      site's root is gone, or the same path used to give a page. A 401 never counts.

      A site that answers its probes gets a warning if its proxy logs that visitors keep failing on another page. See [Probes](../../triage.md#probes).
    subjects: [site]
    severities: [CRITICAL, WARNING]
    causes: [CHECK_FAILED]
    over: [checks]
    examples:
      - it: hangs under the error that the application logged for the request
        given:
          services:
            units:
              - &nginx
                name: nginx.service
                loadState: loaded
                activeState: active
                engine: nginx
                proxy: {sites: [{names: [shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 8000, wire: http}]}]}]}
              - &shop
                name: shop.service
                loadState: loaded
                activeState: active
                log: [&thrown {time: 2026-03-01T08:59:59.050Z, trace: true, message: "TypeError: price is not a number"}]
          ports: &listening
            listeners:
              - {protocol: tcp, port: 80, owner: {pid: 5, unit: nginx.service}}
              - {protocol: tcp, port: 8000, owner: {pid: 6, unit: shop.service}}
          stack: &failing
            probes:
              - &visit {url: "http://shop.example/", wire: http, address: "127.0.0.1:80", startedAt: 2026-03-01T08:59:59.000Z, endedAt: 2026-03-01T08:59:59.100Z, outcome: answered, status: 500}
        then:
          status: CRITICAL
          findings: [{kind: SERVICE_ERRORS, subject: {name: shop.service}, log: "TypeError: price is not a number", effects: [{kind: SITE_DOWN, causedBy: shop.service}]}]
      - it: leads through the application to a database that is down
        given:
          services:
            units:
              - *nginx
              - {<<: *shop, log: [{<<: *thrown, message: 'OperationalError: connection to server at "127.0.0.1", port 5432 failed: Connection refused'}]}
              - {name: postgresql.service, loadState: loaded, activeState: inactive, hasRun: true, wanted: true, engine: postgres, listens: [{port: 5432}]}
          ports: *listening
          stack: *failing
        then:
          findings:
            - kind: UNIT_STOPPED
              effects: [{kind: UPSTREAM_DOWN}, {kind: SERVICE_ERRORS, subject: {name: shop.service}}, {kind: SITE_DOWN, causedBy: shop.service}]
      - it: is not down for an old line while it answers
        given: {services: &stack {units: [*nginx, *shop]}, ports: *listening, stack: {probes: [{<<: *visit, status: 200}]}}
        then: {status: HEALTHY, summary: No problem was found. 1 site answers.}
      - it: lets a site greet a stranger with a 404
        given: {services: &quiet {units: [*nginx, {<<: *shop, log: []}]}, ports: *listening, stack: {probes: [&missing {<<: *visit, status: 404}]}}
        then: {status: HEALTHY}
      - it: takes a 404 for a fault where there used to be a page
        given: {services: *quiet, ports: *listening, stack: {probes: [*missing], answeredBefore: ["http://shop.example/"]}}
        then: {status: CRITICAL, findings: [{kind: SITE_DOWN, facts: [The same request used to give a page]}]}
      - it: warns of a page that worked and now fails every visitor, under the error that the application logged
        given:
          services:
            units:
              - <<: *nginx
                log:
                  - &worked {time: 2026-03-01T08:59:00.000Z, level: info, message: GET /cart 200, request: {path: /cart, status: 200}}
                  - &failed {time: 2026-03-01T08:59:59.000Z, level: info, message: GET /cart 500, request: {path: /cart, status: 500}}
                  - *failed
                  - *failed
              - *shop
          ports: *listening
          stack: &front {probes: [{<<: *visit, status: 200}]}
        then:
          status: WARNING
          findings: [{kind: SERVICE_ERRORS, subject: {name: shop.service}, log: "TypeError: price is not a number", effects: [{kind: SITE_DOWN}]}]
        says: {summary: fails its visitors on /cart}
      - it: warns of a page that fails for most requests, with another id each time
        given:
          services:
            units:
              - <<: *nginx
                log:
                  - &bad {<<: *failed, request: {path: /orders/17, status: 500}}
                  - &good {<<: *failed, message: GET /orders/18 200, request: {path: /orders/18, status: 200}}
                  - &worse {<<: *failed, request: {path: /orders/19, status: 500}}
                  - *bad
                  - *good
                  - {<<: *failed, request: {path: /orders/20, status: 500}}
                  - *worse
                  - *good
              - &silent {<<: *shop, log: []}
          ports: *listening
          stack: *front
        then:
          status: WARNING
          findings: [{kind: SERVICE_ERRORS, effects: [{kind: SITE_DOWN, next: {tool: host_requests, arguments: {site: shop.example}}}]}]
        says: {summary: "/orders/:id", findings: 5 of the last 8}
      - it: lets such a page be once it has worked for longer than it did between failures
        given:
          services: {units: [{<<: *nginx, log: [*bad, *good, *worse, *worse, *good, *bad, {<<: *failed, request: {path: /orders/20, status: 500}}, *good, *good, *good]}, *silent]}
          ports: *listening
          stack: *front
        then: {status: HEALTHY}
      - it: lets a stranger fail on a page that never worked
        given: {services: {units: [{<<: *nginx, log: [*failed, *failed, *failed]}, *shop]}, ports: *listening, stack: *front}
        then: {status: HEALTHY}
      - it: warns of a page that keeps failing, though the lines that were read never show it working
        given:
          services: {units: [{<<: *nginx, log: [*failed, *failed, *failed, *failed, *failed, *failed, *failed, *failed]}, *shop]}
          ports: *listening
          stack: *front
        then: {status: WARNING}
      - it: lets a page be that has worked again
        given: {services: {units: [{<<: *nginx, log: [*worked, *failed, *failed, *failed, {<<: *worked, time: 2026-03-01T08:59:59.500Z}]}, *shop]}, ports: *listening, stack: *front}
        then: {status: HEALTHY}
      - it: lets a page be whose application has been restarted since
        given:
          services: {units: [{<<: *nginx, log: [*worked, *failed, *failed, *failed]}, {<<: *shop, startedAt: 2026-03-01T08:59:59.500Z}]}
          ports: *listening
          stack: *front
        then: {status: HEALTHY}
      - it: lets a page be that failed together with a front page which answers again
        given:
          services: {units: [{<<: *nginx, log: [*worked, *failed, *failed, *failed, {<<: *failed, request: {path: /, status: 500}}]}, *shop]}
          ports: *listening
          stack: *front
        then: {status: HEALTHY}
      - it: warns of a proxy that cannot write its temporary files, whatever the status
        given:
          services:
            units:
              - <<: *nginx
                log:
                  - &spool {time: 2026-03-01T08:59:59.000Z, level: fatal, message: '[crit] open() "/var/lib/nginx/proxy/1/00/0000000001" failed (13: Permission denied) while reading upstream', request: {path: /app.js, host: shop.example}}
                  - *spool
                  - *spool
              - {<<: *shop, log: []}
          ports: *listening
          stack: *front
        then: {status: WARNING, findings: [{subject: {name: nginx.service}, effects: [{kind: SITE_DOWN}]}]}
      - it: passes over a refusal in the same second, from a backend that listens again
        given:
          services:
            units:
              - <<: *nginx
                log:
                  - &refused {time: 2026-03-01T08:59:59.000Z, level: error, message: "connect() failed (111: Connection refused) while connecting to upstream", request: {path: /}}
                  - {<<: *refused, message: upstream sent too big header}
              - {<<: *shop, log: []}
          ports: *listening
          stack: {probes: [{<<: *visit, status: 502}]}
        then: {findings: [{subject: {name: nginx.service}, log: upstream sent too big header}]}
      - it: looks past an application's earlier error, to a database that is in trouble now
        given:
          services:
            units:
              - *nginx
              - <<: *shop
                dials: [{host: 127.0.0.1, port: 6379, wire: redis}]
                log: [{<<: *thrown, time: 2026-03-01T08:59:50.000Z, message: 'connection to server at "10.0.0.9", port 5432 failed: Connection refused'}]
              - {name: redis.service, loadState: loaded, activeState: active, engine: redis}
          ports:
            listeners:
              - {protocol: tcp, port: 80, owner: {pid: 5, unit: nginx.service}}
              - {protocol: tcp, port: 8000, owner: {pid: 6, unit: shop.service}}
              - {protocol: tcp, port: 6379, wire: redis, owner: {pid: 7, unit: redis.service}}
          stack: {probes: [*visit, {wire: redis, address: "127.0.0.1:6379", outcome: answered, refusal: unsaved}]}
        then: {findings: [{subject: {name: redis.service}, effects: [{subject: {name: shop.service}}, {kind: SITE_DOWN}]}]}
      - it: takes a redirect to the loopback for a fault
        given: {services: *quiet, ports: *listening, stack: {probes: [&moved {<<: *visit, status: 302, urls: ["http://shop.example/", "http://127.0.0.1:8000/login"]}]}}
        then: {status: CRITICAL, findings: [{subject: {name: shop.service}, effects: [{kind: SITE_DOWN}]}]}
        says: {summary: "redirects visitors to http://127.0.0.1:8000,"}
      - it: lets a site redirect to another
        given: {services: *quiet, ports: *listening, stack: {probes: [{<<: *moved, urls: ["http://shop.example/", "https://login.example/"]}]}}
        then: {status: HEALTHY}
      - it: takes a blank front page of PHP for a fault
        given:
          services: {units: [{<<: *nginx, proxy: {sites: [{names: [shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 8000, wire: fastcgi}]}]}]}}, {<<: *shop, log: []}]}
          ports: *listening
          stack: &blank {probes: [{<<: *visit, status: 200, blank: true}]}
        then: {status: CRITICAL}
        says: {findings: SCRIPT_FILENAME}
      - it: lets any other application have one
        given: {services: *quiet, ports: *listening, stack: *blank}
        then: {status: HEALTHY}
      - it: speaks TLS to port 443, whatever the config says
        given:
          services: {units: [{<<: *nginx, proxy: {sites: [{names: [shop.example], listens: [{port: 443, wire: http}], routes: [{path: /}]}]}}]}
          ports: {listeners: [{protocol: tcp, port: 443, owner: {pid: 5, unit: nginx.service}}]}
          stack: {probes: [{<<: *visit, url: "https://shop.example/", wire: https, address: "127.0.0.1:443", outcome: handshake, status: 0}]}
        then: {status: CRITICAL, findings: [{subject: {name: nginx.service}, effects: [{kind: SITE_DOWN}]}]}
        says: {findings: plain HTTP on port 443}
      - it: passes over a later site of the same name, which nginx ignores
        given:
          services:
            units:
              - <<: *nginx
                proxy:
                  sites:
                    - {names: [shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 8000, wire: http}]}]}
                    - {names: [shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 2368, wire: http}]}]}
              - *shop
          ports: *listening
          stack: *front
        then: {status: HEALTHY}
      - it: says which sites got no request
        given: {services: *stack, ports: *listening, stack: {probes: [{<<: *visit, outcome: untried, status: 0, gap: NOT_CONFIGURED}]}}
        then: {status: HEALTHY, notChecked: [{what: requests to shop.example}]}
      - it: says which databases could not be greeted
        given:
          services: {units: [{name: redis.service, loadState: loaded, activeState: active, engine: redis}]}
          ports: {listeners: [{protocol: tcp, port: 6379, wire: redis, owner: {pid: 7, unit: redis.service}}]}
          stack: {probes: [{wire: redis, address: "127.0.0.1:6379", outcome: untried, gap: DENIED}]}
        then: {status: HEALTHY, notChecked: [{what: probes of redis.service}]}

  CHECK_FAILED:
    meaning: A configured check fails, or the release-state file says that the application is not healthy.
    details: |
      While `guardian serve` is polling, the unit or container of a named fix counts as a check too.
    subjects: [check]
    severities: [CRITICAL]
    remedies: [start, restart]
    examples:
      - it: offers to start a container that was stopped and is meant to run
        given: {checks: {results: [&stopped {name: db, kind: container, container: {name: postgres-dev, state: exited}}]}}
        then: {findings: [{kind: CHECK_FAILED, fix: {tool: docker_restart, arguments: {container: postgres-dev}}}]}
      - it: watches the target of a fix, once
        given:
          checks: {results: [*stopped]}
          environment:
            fixes: [restart_postgres, restart_redis]
            targets:
              - {name: switched_off, kind: container, container: {name: old, state: exited}}
              - {<<: *stopped, name: restart_postgres}
              - {name: restart_redis, kind: unit, unit: {name: redis.service, loadState: loaded, activeState: inactive}}
        then: {findings: [{subject: {name: db}}, {subject: {name: redis.service}, fix: {tool: systemd_start}}]}
      - it: says when it cannot read the target of a fix
        given: {environment: {fixes: [restart_postgres], targets: [{name: restart_postgres, kind: container, target: pg, gap: UNREADABLE}]}}
        then: {status: UNKNOWN, notChecked: [{what: check pg}]}
      - it: stands alone when nothing else explains it
        given: {checks: {results: [{name: shop, kind: http, endpoint: "shop.example:443", httpStatus: 500}]}}
        then: {status: CRITICAL, findings: [{kind: CHECK_FAILED, subject: {name: shop}}]}
      - it: hangs under the service that is down and names its port
        given:
          checks: {results: [{name: shop, kind: tcp, endpoint: "127.0.0.1:3000", gap: REFUSED}]}
          services: {units: [{name: api.service, loadState: loaded, activeState: failed, exitCode: 1, listens: [{port: 3000}]}]}
        then: {findings: [{kind: UNIT_FAILED, effects: [{kind: CHECK_FAILED}]}]}
      - it: takes the release state's word
        given: {release: {state: {applicationHealthy: false}}}
        then: {findings: [{kind: CHECK_FAILED, subject: {name: shop}}]}

  DEPLOYMENT_FAILED:
    meaning: The release-state file says that the latest deployment failed.
    subjects: [check]
    severities: [WARNING]
    examples:
      - it: warns
        given: {release: {state: {deploymentStatus: FAILED}}}
        then: {status: WARNING, findings: [{kind: DEPLOYMENT_FAILED}]}
