# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  EdgeKind:
    type: enum
    doc: How one thing on the map depends on another.
    values:
      serves: A site depends on the proxy that serves it.
      routes: A site or a proxy passes requests to an address.
      listens: An address is a workload's.
      connects: A workload is a client of an address or of another workload.
      requires: A unit cannot run without another.
      runs: A program is run by its manager.
      writes: A workload keeps files on a mount.
      binds: A workload wants a port for itself.
      presents: "A site, a workload or a checked address uses a certificate."
      checks: A configured check is of an address or a workload.
      hosts: The machine's load and memory come from its workloads.
      uses: A workload or a site depends on something of the kernel's.
  MapLink:
    type: object
    doc: A client's way to one address.
    fields:
      address: {type: string, doc: As the client has it.}
      basis: {type: Basis, doc: How it is known that the client uses it.}
      source: {type: string, optional: true, doc: The setting that names it.}
      reach:
        type: enum
        doc: What the client meets there.
        values: {open: A listener., closed: None that it can reach., unresolved: The name leads nowhere., unknown: It is on another machine.}
      workload: {type: string, optional: true, doc: "Who listens there, or is meant to."}
      workloadBasis: {type: Basis, optional: true, doc: How that is known.}
      backup: {type: boolean, optional: true, doc: It is used only when the others fail.}
  HostName:
    type: object
    doc: A name with a fixed meaning.
    fields:
      name: {type: string, doc: The name.}
      address: {type: string, doc: What it stands for.}
  Connection:
    type: object
    doc: The open TCP connections of one process to one address.
    fields:
      owner: {type: Owner}
      namespace: {type: string, default: "", doc: The container whose network they are in. Empty for the host's.}
      host: {type: string, doc: The address that they go to.}
      port: {type: integer, doc: Its port.}
      count: {type: Count, default: 1, doc: How many.}
  Program:
    type: object
    doc: A managed program, and what else is known of it.
    fields:
      managed: {type: ManagedProgram, inline: true}
      workload: {type: Workload, inline: true}
      under: {type: Subject or null, doc: The unit or container of its manager.}
  Probe:
    type: object
    doc: One probe, and what it met.
    fields:
      url: {type: string, default: "", doc: What an HTTP probe asks for.}
      wire: {type: Wire}
      address: {type: string, doc: "The host and port, or the Unix socket, that it is sent to."}
      startedAt: {type: Time}
      endedAt: {type: Time}
      reply: {type: Reply, inline: true}
  PathStep:
    type: object
    doc: A file or a directory above it.
    fields:
      path: {type: string, doc: Its path.}
      directory: {type: boolean, default: false, doc: It is a directory.}
      mode: {type: integer, doc: Its permission bits.}
      uid: {type: integer, default: 0, doc: Its owner.}
      gid: {type: integer, default: 0, doc: Its group.}
      owner: {type: string, default: "root:root", doc: "Their names, as user:group."}
  Inspection:
    type: object
    doc: A closer look at a path that a workload needs, as that workload sees it.
    fields:
      of: {type: Subject}
      path: {type: string, doc: As it was named.}
      leadsTo: {type: string, default: "", doc: "The same with its links followed, if it has any."}
      gap: {type: Gap or null, doc: Why the path itself could not be described.}
      steps: {type: list of PathStep, default: [], doc: "The parts of it that exist, from the top down."}
      user:
        type: object or null
        doc: Whom the workload's workers run as.
        fields:
          name: {type: string, doc: The name or else the number.}
          uid: {type: integer, doc: The number.}
          groups: {type: list of integer, default: [], doc: All of the user's groups.}
      interpreter: {type: string, default: "", doc: "Of a program: what its first line or its header names to run it."}
      interpreterMissing: {type: boolean, default: false, doc: That is not there.}
      crlf: {type: boolean, default: false, doc: Its first line ends with a carriage return.}
      foreign: {type: boolean, default: false, doc: It is built for another processor.}
      noFormat: {type: boolean, default: false, doc: It is neither a binary nor a script that names its interpreter.}
  Sandbox:
    type: object
    doc: The settings of a unit that confine it.
    fields:
      unit: {type: string, doc: Its name.}
      protectSystem: {type: string, default: "no", doc: ProtectSystem.}
      protectHome: {type: string, default: "no", doc: ProtectHome.}
      privateTmp: {type: boolean, default: false, doc: PrivateTmp.}
      writable: {type: list of string, default: [], doc: ReadWritePaths.}
      readOnly: {type: list of string, default: [], doc: ReadOnlyPaths.}
      inaccessible: {type: list of string, default: [], doc: InaccessiblePaths.}
      privateNetwork: {type: boolean, default: false, doc: PrivateNetwork.}
      noWritableCode: {type: boolean, default: false, doc: MemoryDenyWriteExecute.}
      filtersCalls: {type: boolean, default: false, doc: It sets SystemCallFilter.}
      limitsFamilies: {type: boolean, default: false, doc: It sets RestrictAddressFamilies.}
      forbidsInet: {type: boolean, default: false, doc: That setting rules out AF_INET.}
  Stack:
    type: object
    doc: What ties the workloads together, and what the probes met.
    fields:
      programs: {type: list of Program, default: [], doc: "Those of supervisord, PM2 and users' own systemd."}
      loose:
        type: list of object
        default: []
        doc: The servers that run outside any service, container or manager.
        fields:
          name: {type: string, doc: The process's name.}
          workload: {type: Workload, inline: true}
      listeners: {type: list of Listener, default: [], doc: "Those on Unix sockets, and those in containers' networks."}
      connections: {type: list of Connection, default: [], doc: In every network.}
      unreadNetworks: {type: list of string, default: [], doc: The running containers whose sockets could not be read.}
      addresses: {type: list of string, default: [], doc: The host's own.}
      bridges: {type: list of string, default: [], doc: "The subnets of containers that the host reaches directly, in CIDR form."}
      interfaces:
        type: list of object
        default: []
        doc: The host's IPv4 routes. The subnet 0.0.0.0/0 is the way to the internet.
        fields:
          name: {type: string, doc: The interface.}
          subnet: {type: string, doc: In CIDR form.}
      hostNames: {type: list of HostName, default: [], doc: Those of /etc/hosts.}
      probes: {type: list of Probe, default: [], doc: Those that were planned.}
      inspections: {type: list of Inspection, default: [], doc: "Of backends' sockets, and of the paths that errors name."}
      sandboxes: {type: list of Sandbox, default: [], doc: Of the units that were refused a path.}
      lockWaiters: {type: list of integer, default: [], doc: PostgreSQL's processes that have waited for a lock for a second or more.}
      databases: {type: list of DatabaseServer, default: [], doc: Those that were logged in to because locks were suspected.}
      answeredBefore: {type: list of string, default: [], doc: The URLs that gave this process a page within the last day.}
      listenedBefore:
        type: list of object
        default: []
        doc: Where this process last saw each workload listen.
        fields:
          of: {type: Subject}
          address: {type: Address, inline: true}
      omissions:
        type: list of object
        default: []
        doc: What could not be read.
        fields:
          of: {type: string, default: "", doc: The workload that it belongs to.}
          kind: {type: enum, doc: What it is., values: {config: A config., log: A log., named_log: A log that Guardian's config names.}}
          omission: {type: Omission, inline: true}

evidence:
  stack:
    type: Stack
    typical: {}
