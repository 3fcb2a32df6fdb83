# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_exposure
title: Exposure
description: Ports open past the firewall, SSH settings and logins, pending security updates.
details: |
  [Exposure](../../questions.md#exposure) says what is read, and how each part is judged.
effect: read
deadline: query
evidence: [exposure]
input:
  since: {type: Since, default: 24h, doc: How far back to count logins.}
statuses:
  CRITICAL: "A stranger can get in without a password, or may have guessed one."
  WARNING: "Something is more open than is usual, or an update is pending."
  UNKNOWN: "Nothing was found, but a part could not be checked."
  HEALTHY: "Every part was checked, and nothing was found."
thresholds:
  packageCacheDays:
    doc: The age in days of the package manager's list of security updates.
    above: 7
    step: 0.1
    within: HEALTHY
    crossed: UNKNOWN
    probe:
      exposure: {updates: {security: 0, cacheAgeDays: $(x)}}
  wrongPasswordsBeforeLogin:
    doc: The wrong passwords that an address sends to sshd before a right one.
    above: 10
    step: 1
    within: HEALTHY
    crossed: CRITICAL
    probe:
      exposure:
        logins: {source: journal, latest: [{user: ana, address: 192.0.2.9, method: password, lastAt: 2026-03-01T08:00:00.000Z, wrongPasswordsBefore: $(x)}]}
output:
  problems: {type: list of ExposureProblem, doc: The worst first. At most 10.}
  rules: {type: RuleSource}
  ports: {type: list of ExposedPort, doc: The most open first. At most 30.}
  ssh: {type: list of SSHAccess, doc: "For everyone, then for each Match block that differs. At most 6. Empty without sshd."}
  logins: {type: Logins or null}
  updates: {type: Updates or null}
  stale: {type: list of StaleService, doc: At most 8.}
  omitted: {type: Count, doc: Entries left off those lists.}
  notChecked: {type: list of Unchecked, doc: What could not be read.}
limitations:
  - Your provider's firewall is not seen.
examples:
  - it: is healthy with only keys, an open SSH port and no updates
    then: {status: HEALTHY, problems: [], notChecked: []}
    says: {summary: "22"}
  - it: is critical when a published Redis has no password, and says that it goes round the firewall
    given: {exposure: {ports: [{port: 6379, protocol: tcp, owner: cache, ipv4: open, bypassesFirewall: true, service: Redis, lock: none}]}}
    then: {status: CRITICAL, problems: [{kind: NO_PASSWORD}, {kind: FIREWALL_BYPASSED}]}
    says: {summary: no password}
  - it: takes the more open of IPv4 and IPv6
    given: {exposure: {ports: [{port: 11211, protocol: tcp, ipv4: closed, ipv6: open, service: memcached, lock: none}]}}
    then: {status: CRITICAL}
    says: {summary: IPv6}
  - it: only warns of a Redis in protected mode
    given: {exposure: {ports: [{port: 6379, protocol: tcp, ipv4: open, service: Redis, lock: protected_mode}]}}
    then: {status: WARNING, problems: [{kind: PRIVATE_PORT_OPEN}]}
    says: {summary: protected mode}
  - it: lets a Redis be that the live rules close
    given: {exposure: {ports: [{port: 6379, protocol: tcp, ipv4: closed, service: Redis}]}}
    then: {status: HEALTHY}
  - it: does not trust saved rules with a Redis that has no password
    given: {exposure: {rules: saved, savedBy: [ufw], ports: [{port: 6379, protocol: tcp, ipv4: probably_closed, service: Redis, lock: none}]}}
    then: {status: WARNING, problems: [{kind: NO_PASSWORD}], notChecked: [{what: live firewall rules}]}
    says: {summary: saved rules of ufw}
  - it: is unknown when only saved rules close a database
    given: {exposure: {rules: saved, savedBy: [ufw], ports: [{port: 5432, protocol: tcp, ipv4: probably_closed, service: PostgreSQL}]}}
    then: {status: UNKNOWN, problems: []}
  - it: says that probes are off
    given: {exposure: {probesOff: true, ports: [{port: 6379, protocol: tcp, ipv4: open, service: Redis, lock: unknown}]}}
    then: {status: WARNING}
    says: {notChecked: triage.probe}
  - it: is unknown when no rules can be read
    given: {exposure: {rules: unread, gaps: [{what: firewall, gap: DENIED}], ports: [{port: 80, protocol: tcp, ipv4: unknown}]}}
    then: {status: UNKNOWN}
  - it: warns of a password for root, with its line
    given: {exposure: {ssh: [{root: password, passwords: true, rootSource: "/etc/ssh/sshd_config:3"}]}}
    then: {status: WARNING, problems: [{kind: SSH_ROOT_PASSWORD}]}
    says: {problems: "sshd_config:3"}
  - it: warns of passwords that a Match block allows
    given: {exposure: {ssh: [{root: key, passwords: false}, {match: User ana, root: key, passwords: true}]}}
    then: {status: WARNING, problems: [{kind: SSH_PASSWORDS}]}
    says: {summary: User ana}
  - it: is critical when empty passwords are allowed
    given: {exposure: {ssh: [{root: key, passwords: true, emptyPasswords: true}]}}
    then: {status: CRITICAL, problems: [{kind: SSH_EMPTY_PASSWORDS}]}
  - it: warns of updates, and of services that still run the old code
    given:
      exposure:
        updates: {security: 2, packages: [libssl3, openssl], cacheAgeDays: 1}
        stale: [{unit: nginx.service, files: [libc.so.6]}]
    then: {status: WARNING, problems: [{kind: SECURITY_UPDATES}, {kind: RESTART_NEEDED}]}
  - it: does not take an empty cache for a host that is up to date
    given: {exposure: {updates: {security: null, cacheAgeDays: null}}}
    then: {status: UNKNOWN, notChecked: [{what: security updates}]}
