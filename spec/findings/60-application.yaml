# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  SERVICE_ERRORS:
    meaning: A service runs and keeps reporting a fault.
    details: |
      An old line is no finding. A fault counts if the host's state still shows it, if it is the last line of the service's own
      log file and is recent, or if it recurs and is due again. Faults that a stranger can provoke, such as failed logins and
      missing pages, do not count in the logs of sshd, web servers and mail servers, in a line about a request, or at a level below error.
    subjects: [unit]
    causes: [units, containers, SERVICE_ERRORS, CHECK_FAILED]
    logPatterns: ['misconf (redis|valkey|errors writing)']
    thresholds:
      recentErrorSeconds:
        doc: The age of a fault that is the last line of a service's own log file.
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
      - it: names a Redis that refuses writes, and is the cause for a client that it refused
        given:
          ports: {listeners: [{protocol: tcp, port: 6379, ping: unsaved, owner: {pid: 7, unit: redis.service}}]}
          services: {units: [{name: app.service, loadState: loaded, activeState: failed, exitCode: 1, log: [{message: "ReplyError: MISCONF Redis is configured to save RDB snapshots"}]}]}
        then: {status: CRITICAL, findings: [{kind: SERVICE_ERRORS, subject: {name: redis.service}, effects: [{kind: UNIT_FAILED}]}]}

  CHECK_FAILED:
    meaning: A configured check fails, or the release-state file says that the application is not healthy.
    details: |
      While `guardian serve` is polling, the unit or container of a named fix counts as a check too.
    subjects: [check]
    remedy: restart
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
          services: {units: [{name: api.service, loadState: loaded, activeState: failed, exitCode: 1, ports: [3000]}]}
        then: {findings: [{kind: UNIT_FAILED, effects: [{kind: CHECK_FAILED}]}]}
      - it: takes the release state's word
        given: {release: {state: {applicationHealthy: false}}}
        then: {findings: [{kind: CHECK_FAILED, subject: {name: shop}}]}

  DEPLOYMENT_FAILED:
    meaning: The release-state file says that the latest deployment failed.
    subjects: [check]
    examples:
      - it: warns
        given: {release: {state: {deploymentStatus: FAILED}}}
        then: {status: WARNING, findings: [{kind: DEPLOYMENT_FAILED}]}
