# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  LabelName: {type: string, doc: A Prometheus label., pattern: '^[A-Za-z]\w*$', means: the name of a label}
  PrometheusSettings:
    type: object
    doc: A Prometheus that scrapes Guardians or node_exporters. Give url or urlEnv. A user and password in the URL are sent as basic auth.
    fields:
      destination: {type: Destination, inline: true}
      match:
        type: list of string
        maxItems: 16
        default: []
        doc: Matchers on target labels. Only the targets that pass them all are read.
        pattern: '^[A-Za-z]\w* *(=|!=|=~|!~) *"([^"\\\n]|\\.)*"$'
        means: a label matcher such as env="prod"
      hostLabel: {type: LabelName, default: instance, doc: "The target label that names a host. Where it is missing, instance does, without its port."}
      groupLabel: {type: LabelName, default: group, doc: The target label that names a host's group.}
      maxAge: {type: Duration, default: 3m, doc: "A target whose last scrape is older is stale, as is a Guardian whose last poll is."}
      remember: {type: Duration, default: 1h, doc: How long a target that is no longer scraped stays in the fleet as stale.}
  FleetSettings:
    type: object
    doc: How fleet_triage reaches many hosts. [Fleets](../../servers.md#one-verdict-for-all-hosts) explains it.
    fields:
      parallel: {type: integer, min: 1, max: 1024, default: 32, doc: How many hosts are triaged at once.}
      hostTimeout: {type: Duration, default: 20s, doc: The longest that one host may take.}
      prometheus: {type: PrometheusSettings, optional: true}

  FleetVia:
    type: enum
    doc: How a host is seen.
    values:
      local: Guardian runs on it.
      ssh: Over SSH.
      guardian: Prometheus scrapes its Guardian.
      node_exporter: Prometheus scrapes only its node_exporter.
  FleetUnreachable:
    type: enum
    doc: Why a host gave no verdict.
    values:
      name: The name does not resolve. Check its spelling, DNS and the SSH config.
      route: There is no route to it, or its SSH port is closed. Check that it is up, and its firewall.
      host_key: Its host key is unknown or has changed. Check the fingerprint by another way before you accept it.
      login: It refused the login. Check the user, and that the key is in the agent and in authorized_keys.
      timeout: It did not answer in time.
      down: Prometheus cannot scrape it. The Targets page of Prometheus has the error.
      stale: Prometheus has no fresh figures of it. Check that it is still scraped, and its clock.
  FleetIdentity:
    type: object
    doc: Which host, and whether it was reached.
    fields:
      name: {type: string, doc: What results call it.}
      address: {type: string, default: "", doc: "What a person gives ssh to reach it, if not its name."}
      sshConfig: {type: string, default: "", doc: "The ssh_config file that knows the address, if not the usual one."}
      groups: {type: list of string, default: [], doc: Those that it is in.}
      via: {type: FleetVia}
      unreachable: {type: FleetUnreachable or null}
  FleetHost:
    type: object
    doc: One host's verdict.
    fields:
      identity: {type: FleetIdentity, inline: true}
      status: {type: status, statuses: [CRITICAL, WARNING, UNKNOWN, HEALTHY], doc: That of its triage.}
      findings: {type: list of Root, default: [], doc: Its root causes.}
      notChecked: {type: list of Unchecked, default: [], doc: What could not be checked on it.}
  Fleet:
    type: object
    doc: Every host.
    fields:
      hosts: {type: list of FleetHost, doc: "Each once, in any order."}
      gap: {type: Gap or null, doc: Why the configured Prometheus could not be read.}
      partial: {type: boolean, default: false, doc: Prometheus gave a warning or only part of an answer.}
  ScrapedHost:
    type: object
    doc: What Prometheus holds of one host. It has nothing from a target that is down or stale.
    fields:
      identity: {type: FleetIdentity, inline: true}
      guardian:
        type: object or null
        doc: Its Guardian's series. Their labels may hold anything.
        fields:
          status: {type: string, doc: The verdict.}
          conflicting: {type: boolean, default: false, doc: "Prometheus has more than one verdict, as from replicas that disagree."}
          findings:
            type: list of object
            doc: Roots and effects.
            fields:
              kind: {type: string, doc: Perhaps one of a later version.}
              severity: {type: string, doc: How bad it is.}
              subjectType: {type: string, doc: What it is about.}
              subject: {type: string, doc: Its name.}
              causedBy: {type: string, doc: Empty for a root.}
          unchecked: {type: list of string, doc: What it could not check.}
      node:
        type: object or null
        doc: Its node_exporter's series.
        fields:
          host: {type: HostSample}
          mounts: {type: list of Mount, doc: By path.}
      exporterLost: {type: boolean, doc: "Its Guardian answers, and its node_exporter does not."}

evidence:
  fleet:
    type: Fleet
    typical: {hosts: [{name: web1, via: ssh, status: HEALTHY}, {name: web2, via: guardian, status: HEALTHY}]}
