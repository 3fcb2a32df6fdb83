# yaml-language-server: $schema=../../gen/schemas/spec/findings.json
tool: host_triage
kinds:
  FIREWALL_BLOCKS:
    meaning: The host's firewall drops the way to a site, or from one hop to the next.
    details: |
      [Firewalls](../../triage.md#firewalls) says which ways are checked, and how.

      It is a warning if trusted addresses or interfaces can still reach the site, and otherwise critical.
    subjects: [port]
    severities: [CRITICAL, WARNING]
    causes: &clients [units, containers, programs, NOT_ANSWERING, NOT_LISTENING, SERVICE_ERRORS, SITE_DOWN, CHECK_FAILED]
    over: [routes, connects, checks, uses]
    examples:
      - it: names the policy that drops a site's visitors
        given:
          services: &nginx
            units:
              - {name: nginx.service, loadState: loaded, activeState: active, engine: nginx, proxy: {sites: [{names: [shop.example], listens: [{port: 80, wire: http}]}]}}
          ports: &ports
            listeners:
              - {protocol: tcp, port: 80, addresses: [0.0.0.0], wire: http, owner: {pid: 7, unit: nginx.service}}
              - {protocol: tcp, port: 5432, addresses: [0.0.0.0], wire: other}
          firewall: {read: true, chains: [&closed {table: inet filter, name: input, hook: input, drops: true}]}
        then: {status: CRITICAL, findings: [{kind: FIREWALL_BLOCKS, subject: {type: port, name: "80"}, effects: [{kind: SITE_DOWN}]}]}
        says: {findings: policy}
      - it: lets a firewall be that closes only the database
        given:
          services: *nginx
          ports: *ports
          firewall: {read: true, chains: [{<<: *closed, rules: [{conditions: [&web {field: port, values: ["80"]}], verdict: accept}]}]}
        then: {status: HEALTHY}
      - it: lets a site be that is open only to some addresses
        given:
          services: *nginx
          ports: *ports
          firewall: {read: true, chains: [{<<: *closed, rules: [{conditions: [*web, {field: source, values: [192.0.2.0/24]}], verdict: accept}]}]}
        then: {status: HEALTHY}
      - it: judges a site that listens only on IPv6 by the rules for IPv6
        given:
          services: *nginx
          ports: &sixOnly {listeners: [{protocol: tcp, port: 80, addresses: ["::"], wire: http, owner: {pid: 7, unit: nginx.service}}]}
          firewall: {read: true, chains6: [*closed]}
        then: {status: CRITICAL, findings: [{kind: FIREWALL_BLOCKS}]}
      - it: lets such a site be when only IPv4 is closed
        given: {services: *nginx, ports: *sixOnly, firewall: {read: true, chains: [*closed]}}
        then: {status: HEALTHY}
      - it: says so when it cannot decide
        given:
          services: *nginx
          ports: *ports
          firewall: {read: true, chains: [{<<: *closed, rules: [{text: rule 4, conditions: [{field: unknown}], verdict: accept}]}]}
        then: {status: HEALTHY}
        says: {notChecked: rule 4}
      - it: says so when it may not read the rules
        given: {services: *nginx, ports: *ports, firewall: {read: true, gap: DENIED}}
        then: {status: HEALTHY}
        says: {notChecked: CAP_NET_ADMIN}

  DOCKER_RULES_GONE:
    meaning: Docker's own firewall rules have been deleted, so its containers cannot reach other machines.
    details: |
      A reload of nftables does that if its file begins with `flush ruleset`. Docker writes its rules again when it restarts.
    subjects: [unit]
    severities: [WARNING]
    causes: [containers, NOT_ANSWERING, SERVICE_ERRORS, DNS_FAILURE, SITE_DOWN]
    over: [uses]
    examples:
      - it: names Docker
        given:
          stack: &bridge {bridges: [172.17.0.0/16]}
          containers: &web {containers: [{name: web, state: running, networks: [{name: bridge, address: 172.17.0.2}]}]}
          firewall: {read: true}
        then: {findings: [{kind: DOCKER_RULES_GONE, subject: {name: docker.service}}]}
      - it: lets a Docker be that has its rules
        given: {stack: *bridge, containers: *web, firewall: {read: true, chains: [{table: iptables nat, name: DOCKER}]}}
        then: {status: HEALTHY}
      - it: lets a Docker be that is set to write none
        given: {stack: *bridge, containers: *web, firewall: {read: true, dockerWritesNone: true}}
        then: {status: HEALTHY}
