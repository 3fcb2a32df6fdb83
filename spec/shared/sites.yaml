# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  SiteState:
    type: enum
    doc: How a site is.
    values:
      down: It fails.
      degraded: It answers, and has a finding.
      unknown: It could not be asked.
      up: It answers.
      stopped: Nothing serves it, and nothing says that something should.
  WatchedSite:
    type: object
    doc: One site, as the latest triage saw it. Virtual hosts of one name are one site.
    fields:
      name: {type: string, doc: "Its first name, or *:PORT."}
      state: {type: SiteState}
      detail: {type: string, doc: "Why, in words."}
      cause: {type: Subject, optional: true, doc: The subject of the root cause of its finding.}
      url: {type: string, optional: true, doc: What was asked for. The request went to this host's own address.}
      httpStatus: {type: integer, optional: true, doc: Of the answer.}
      responseMs: {type: Count, optional: true, doc: "How long the answer took, with its redirects."}
      checkedAt: {type: Time, optional: true, doc: When it was asked.}
      certificate:
        type: object
        optional: true
        doc: The one that it served.
        fields:
          issuer: {type: string, doc: Who signed it.}
          notAfter: {type: Time}
          daysLeft: {type: integer, doc: Negative once it has expired.}
          problem: {type: string, optional: true, doc: What is wrong with it.}
  UptimeQuery:
    type: object
    doc: The period of the uptime bars.
    fields:
      choice: {type: HostChoice, inline: true}
      since: {type: Moment, default: 24h}
      slots: {type: integer, min: 1, max: 200, default: 48, doc: At most so many in a bar.}
  UptimeSlot:
    type: object
    doc: One part of an uptime bar.
    fields:
      from: {type: Time, doc: Its start.}
      upPercent: {type: number or null, doc: The share of checks in which the site was not down. Null if there was none.}
      responseMs: {type: number or null, doc: The mean.}
      incidents: {type: list of string, optional: true, doc: The ids of those that affected the site then.}
  Uptime:
    type: object
    doc: An uptime bar for each site that was recorded in a period.
    fields:
      slotSeconds: {type: integer, doc: The length of a slot.}
      sites:
        type: list of object
        doc: By name.
        fields:
          name: {type: string, doc: As the overview has it.}
          upPercent: {type: number or null, doc: The mean of the slots that have one.}
          slots: {type: list of UptimeSlot, doc: "Oldest first, and the same times for each site. The last holds the present."}

  MapNode:
    type: object
    doc: One thing on the map.
    fields:
      id: {type: string, doc: "Its subject's type, a colon and its name."}
      subject: {type: Subject}
      label: {type: string, doc: What to call it.}
      role:
        type: enum
        doc: Its tier.
        values:
          site: A site.
          proxy: A proxy or a web server.
          app: Any other workload.
          database: A database or a cache.
          other: "An address that no known workload holds, or a cause such as a disk."
      health: {type: status, statuses: [CRITICAL, WARNING, UNKNOWN, HEALTHY], doc: "By its findings. UNKNOWN if it has none, and does not run or was not asked."}
      state: {type: string, optional: true, doc: "A site's state, or for a workload running, failed or stopped."}
      engine: {type: Engine, optional: true}
      project: {type: string, optional: true, doc: Its Compose project.}
      listens: {type: list of string, optional: true, doc: A workload's addresses.}
      findings:
        type: list of object
        doc: Worst first. Only a root cause has a fix and effects.
        fields:
          finding: {type: Root, inline: true}
          rootCause: {type: Subject, optional: true, doc: "Set if it is an effect: the subject of its root cause."}
      log: {type: NextStep, optional: true, doc: The call of host_read that gives its log.}
      config: {type: NextStep, optional: true, doc: "The call of host_read or systemd_cat_unit that gives its main config, if that is known."}
      chart: {type: NextStep, optional: true, doc: The call of host_history that gives its chart.}
  MapEdge:
    type: object
    doc: One node depends on another. There is at most one edge from a node to another.
    fields:
      from: {type: string, doc: The id of the one that depends.}
      to: {type: string, doc: The other's.}
      kind:
        type: enum
        doc: How.
        values:
          serves: From a site to its proxy.
          routes: "From a proxy to a backend, or from a site that has no proxy."
          connects: From a client to a server.
          cause: "From an effect to its cause, where no other edge leads there."
      address: {type: string, optional: true, doc: As the client has it.}
      broken: {type: boolean, doc: Nothing can be reached at that address.}
      sites: {type: list of string, optional: true, doc: "Of a route, the ids of the sites that use it."}
  MapGraph:
    type: object
    doc: The map as the latest full triage saw it.
    fields:
      triagedAt: {type: Time}
      nodes: {type: list of MapNode, doc: "Sites, then workloads, then the rest. At most 100 sites and 200 workloads, and what those lead to."}
      edges: {type: list of MapEdge, doc: Both ends of each are among the nodes.}
      paths:
        type: list of object
        doc: One for each site that has a finding.
        fields:
          nodes: {type: list of string, doc: "Ids, from the site to its root cause. An edge leads from each to the next. The site alone if no cause is known."}
          summary: {type: string, doc: The root cause's.}
      omitted: {type: Count, doc: Sites and workloads left off for their number. Those with findings are kept first.}
      notChecked: {type: list of Unchecked, doc: What triage could not check.}
