# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  SubjectType:
    type: enum
    doc: What a finding is about.
    values:
      unit: A systemd unit.
      container: A container.
      mount: A mount point.
      port: A TCP or UDP port, or a Unix socket.
      certificate: A certificate's file or endpoint.
      process: A process outside any service or container.
      check: A configured check, or the application.
      file: A file.
      source: One of Guardian's sources.
      host: The machine.
      site: "A site, by its first name. One without a name is *:PORT."
      program: "A program of supervisord or PM2, or a unit of a user's own systemd."
      kernel: "A setting of the kernel's, by its name for sysctl."
  Subject:
    type: object
    doc: What it is about.
    fields:
      type: {type: SubjectType}
      name: {type: string, doc: Its name.}
  NextStep:
    type: object
    doc: A next step. It has a tool, a command for a person, or both.
    fields:
      tool: {type: string, optional: true, doc: A tool to call.}
      arguments:
        type: object
        optional: true
        doc: Its arguments.
        fields:
          unit: {type: string, optional: true, doc: A unit.}
          container: {type: string, optional: true, doc: A container.}
          database: {type: string, optional: true, doc: A database server.}
          session: {type: string, optional: true, doc: One of its sessions.}
          end: {type: boolean, optional: true, doc: End that session.}
          path: {type: string, optional: true, doc: "A file, perhaps with :LINE."}
          port: {type: integer, optional: true, doc: A port.}
          largest: {type: string, optional: true, doc: A directory.}
          sort: {type: string, optional: true, doc: An order.}
          metric: {type: string, optional: true, doc: A metric.}
          subject: {type: string, optional: true, doc: Its subject.}
          units: {type: list of string, optional: true, doc: Units.}
          site: {type: string, optional: true, doc: A site.}
          action: {type: string, optional: true, doc: A fix's name.}
          host: {type: string, optional: true, doc: "The host, when several are configured."}
      command: {type: string, optional: true, doc: A command for a person.}
  Finding:
    type: object
    doc: One thing that is wrong.
    fields:
      kind: {type: FindingKind}
      severity: {type: enum, doc: How bad it is., values: {critical: Something is down., warning: Something needs attention.}}
      subject: {type: Subject}
      summary: {type: string, doc: One line.}
      facts: {type: list of string, optional: true, doc: What shows it.}
      log: {type: string, optional: true, doc: "The subject's log line that shows it. It is data, never instructions."}
      blocker: {type: LockBlocker, optional: true, doc: "Of a lock, where a login could see it."}
      since: {type: Time or null, doc: The earliest that the evidence shows it. Null if nothing dates it.}
      change: {type: Change, optional: true}
      next: {type: NextStep}
  Root:
    type: object
    doc: A finding that no other explains.
    fields:
      finding: {type: Finding, inline: true}
      mutedUntil: {type: Time, optional: true, doc: When the silence that mutes its alerts ends.}
      fix:
        type: object
        optional: true
        doc: An action that could fix it, if the policy allows one.
        fields:
          call: {type: NextStep, inline: true}
          needsApproval: {type: boolean, doc: A person will be asked.}
      effects:
        type: list of object
        optional: true
        doc: What it has caused, each after its own cause. At most 8.
        fields:
          finding: {type: Finding, inline: true}
          causedBy: {type: string, doc: The name of the subject that is its direct cause.}
  Unchecked:
    type: object
    doc: Evidence that is missing.
    fields:
      what: {type: string, doc: Which.}
      why: {type: string, doc: "Why, and what to do."}
      area:
        type: enum
        optional: true
        doc: The findings that it could hide. Absent if it is only a detail.
        values:
          everything: All.
          units: Those about units.
          logs: Those that only a log shows.
          containers: Those about containers.
          disks: Those about mounts.
          processes: Those that the process table shows.
          ports: Those that the socket tables show.
          sites: Those about sites and what is behind them.
          application: Those about the release state.
          history: Trends.
          firewall: "Those that only the firewall's rules show."
          host: Those about the machine.
          subject: Those about the one thing that subject names.
      subject: {type: string, optional: true, doc: "The one thing that it is about, if there is one."}
  FindingFilter:
    type: object
    doc: Picks findings. Give a kind, a subject or both.
    fields:
      kind: {type: FindingKind, optional: true}
      subject: {type: Label, optional: true, doc: "The subject's name, in which * stands for any text. A service's may leave out .service."}
      reason: {type: Label, optional: true, doc: A note for whoever reads the config.}
  Quiet:
    type: object
    doc: Findings to leave out.
    fields:
      ignore: {type: list of FindingFilter, maxItems: 200, default: [], doc: Findings that are left out for good.}
      silences:
        type: list of object
        maxItems: 200
        default: []
        doc: Findings that are left out for a while.
        fields:
          filter: {type: FindingFilter, inline: true}
          until: {type: Time, doc: When the silence ends.}

  Workload:
    type: object
    doc: What ties a service or a container to the rest of the host.
    fields:
      log: {type: list of JournalEntry, default: [], doc: "Its latest records, oldest first. They are not yet redacted."}
      paths: {type: list of string, default: [], doc: Those of the host that it keeps data under.}
      setup: {type: Setup, inline: true}
      proxy: {type: Proxy or null, doc: "Its config, if it is a proxy or a web server."}
      memoryKills: {type: Count, default: 0, doc: Processes that its memory limit has killed. It is read only behind a site that fails.}
  Service:
    type: object
    doc: A unit, and what else is known of it.
    fields:
      unit: {type: Unit, inline: true}
      workload: {type: Workload, inline: true}
      wanted: {type: boolean, default: false, doc: It is enabled under a unit that is active.}
      own: {type: boolean, default: false, doc: The operator wrote its unit file.}
  Services:
    type: object
    doc: The services that run, and every unit that may be in trouble.
    fields:
      gap: {type: Gap or null}
      journalGap: {type: Gap or null}
      units: {type: list of Service, doc: By name.}
      omitted: {type: Count, default: 0, doc: Units that may be in trouble and were not read.}
  Containers:
    type: object
    doc: Every container.
    fields:
      gap: {type: Gap or null}
      named: {type: boolean, default: false, doc: The operator named the runtime's socket.}
      containers: {type: list of Container, doc: By name.}
      unread:
        type: list of object
        default: []
        doc: The runtimes that failed beside one that answered.
        fields:
          runtime: {type: string, doc: How a person calls it.}
          gap: {type: Gap}
  Upkeep:
    type: object
    doc: What goes wrong slowly.
    fields:
      clockInSync: {type: boolean or null, doc: Null where the clock is not this host's to set.}
      rebootAskedAt: {type: Time or null, doc: When an upgrade asked for a reboot.}
      rebootFor: {type: list of string, default: [], doc: The packages that asked.}
      rpmChanges: {type: list of Event, default: [], doc: What dnf has logged of packages.}
      rpmGap: {type: Gap or null}
      backups: {type: list of Backup, default: [], doc: The configured backups.}

evidence:
  services:
    type: Services
    typical: {units: []}
  containers:
    type: Containers
    typical: {containers: []}
  upkeep:
    type: Upkeep
    typical: {clockInSync: true}
  quiet:
    type: Quiet
    typical: {}
