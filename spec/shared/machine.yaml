# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Owner:
    type: object
    doc: A process, and what it belongs to.
    fields:
      pid: {type: integer, doc: Its id.}
      process: {type: string, doc: Its name.}
      unit: {type: string, optional: true, doc: Its unit.}
      container: {type: string, optional: true, doc: Its container.}

  Mount:
    type: object
    doc: A mounted file system that holds files.
    fields:
      path: {type: string, doc: Where it is mounted.}
      type: {type: string, doc: Such as ext4.}
      sameAs: {type: string or null, doc: The first mount of the same file system.}
      gap: {type: Gap or null}
      readOnly: {type: boolean, default: false, doc: At this mount point.}
      turnedReadOnly: {type: boolean, default: false, doc: "The file system is read-only, though fstab or the mount's own flags say otherwise."}
      device: {type: string, default: "", doc: "The kernel's name for its disk, such as sda1."}
      errors: {type: Count, default: 0, doc: "That ext4 has recorded, if the last was since it was mounted."}
      lastErrorAt: {type: Time or null}
      usedBytes: {type: integer, doc: In use.}
      freeBytes: {type: integer, doc: "Left for users, without the blocks reserved for root."}
      inodes: {type: integer, doc: 0 if it has no fixed number.}
      freeInodes: {type: integer, doc: Left.}
      largest: {type: Largest or null, doc: What takes its space. Triage looks only on one that is full.}
  DeletedFile:
    type: object
    doc: A deleted file that a process still holds open.
    fields:
      path: {type: string, doc: Its last name.}
      mount: {type: string, doc: Its file system.}
      bytes: {type: integer, doc: The space that it takes.}
      owner: {type: Owner, inline: true}
  SizedPath:
    type: object
    doc: A file or directory.
    fields:
      path: {type: string, doc: Its path.}
      bytes: {type: integer, doc: The space that it takes.}
      files: {type: integer, optional: true, doc: The entries below a directory.}
      oldFiles: {type: integer, optional: true, doc: The files below a directory that were last written over a week ago.}
      oldBytes: {type: integer, optional: true, doc: The space that those take.}
      facts: {type: FileFacts, inline: true}
  Largest:
    type: object
    doc: What takes the space in a directory.
    fields:
      directories: {type: list of SizedPath, doc: "The 8 largest, to 3 levels down, and the one with the most entries."}
      files: {type: list of SizedPath, doc: The 8 largest.}
      complete: {type: boolean, doc: "False if the search met its bounds, or something it may not read."}
  Disks:
    type: object
    doc: The file systems.
    fields:
      gap: {type: Gap or null}
      mounts: {type: list of Mount, doc: In the order they were mounted.}
      unmounted: {type: list of string, default: [], doc: The mount points that /etc/fstab mounts at boot and that have nothing mounted.}
      deleted: {type: list of DeletedFile, default: [], doc: Largest first.}
      partial: {type: boolean, default: false, doc: The open files of some processes may not be read.}
      largest: {type: Largest or null}
      largestGap: {type: Gap or null}

  Process:
    type: object
    doc: One process.
    fields:
      owner: {type: Owner, inline: true}
      parent: {type: integer, doc: Its parent's id.}
      state: {type: string, doc: "R, S, D, T, Z and so on."}
      ageSeconds: {type: number, doc: Since it started.}
      cpuSeconds: {type: number, doc: Used since then.}
      cpuPercent: {type: number or null, doc: "Of one CPU, in a short sample."}
      memoryBytes: {type: integer, doc: Resident.}
      descriptors: {type: integer or null, doc: Open now.}
      descriptorLimit: {type: integer or null, doc: Its soft limit.}
      directory: {type: string, default: "", doc: Its working directory.}
      title: {type: string, default: "", doc: The start of its command line. No result shows it.}
  Stalls:
    type: object
    doc: The percent of the last 10 seconds in which some task waited. Null on a kernel that does not count it.
    fields:
      cpu: {type: number or null, doc: For a CPU.}
      memory: {type: number or null, doc: For memory.}
      io: {type: number or null, doc: For a disk.}
  Processes:
    type: object
    doc: The processes, but for Guardian's own and the kernel's.
    fields:
      gap: {type: Gap or null}
      partial: {type: boolean, default: false, doc: The open files of some may not be read.}
      processes: {type: list of Process, doc: By id.}
      pressure: {type: Stalls}
      tasks:
        type: list of object
        doc: The services and containers that have a limit on processes and threads.
        default: []
        fields:
          owner: {type: Owner, inline: true}
          current: {type: integer, doc: In use.}
          limit: {type: integer, doc: The limit.}
          refused: {type: integer, doc: Forks that it has refused.}
      throttles:
        type: list of object
        doc: The services and containers that have a MemoryHigh or a CPU quota, on cgroup v2.
        default: []
        fields:
          owner: {type: Owner, inline: true}
          memoryHighBytes: {type: integer, default: 0, doc: 0 for none.}
          memoryBytes: {type: integer, default: 0, doc: In use.}
          cpus: {type: number, default: 0, doc: Its quota. 0 for none.}
          throttledPercent: {type: number, default: 0, doc: The periods in which it used up its quota.}
          pressure: {type: Stalls}

  Protocol: {type: enum, doc: Its protocol., values: {tcp: TCP., udp: UDP.}}
  Listener:
    type: object
    doc: A port or a Unix socket that is listened on.
    fields:
      protocol: {type: Protocol}
      port: {type: integer, doc: Its number.}
      addresses: {type: list of string, doc: Those that it is bound to.}
      loopback: {type: boolean, doc: All of them are loopback addresses.}
      owner: {type: Owner or null}
      connections: {type: Count, doc: Established.}
      unixConnections: {type: Count, default: 0, doc: That its unit or container has accepted on Unix sockets.}
      waiting: {type: Count, doc: "Connections that are not yet accepted, or whose request is unread."}
      abandoned: {type: Count, doc: Connections that the client has closed and the server has not.}
      stalled: {type: boolean, default: false, doc: A second look found the same connections waiting or abandoned.}
      socket: {type: string, default: "", doc: The path of a Unix socket as its owner sees it. Such a listener has no port.}
      namespace: {type: string, default: "", doc: The container whose network it is in. Empty for the host's.}
      wire: {type: Wire, doc: "What its process speaks, or empty if that is not known."}
  Ports:
    type: object
    doc: The listeners in Guardian's network namespace.
    fields:
      gap: {type: Gap or null}
      listeners: {type: list of Listener, doc: By port.}

  Certificate:
    type: object
    doc: The first certificate of a file or an endpoint.
    fields:
      source: {type: string, doc: "The file, or host:port."}
      origin: {type: enum, doc: How it was found., values: {config: Guardian's config names it., service: A service uses it., certbot: It is in certbot's folder.}}
      usedBy: {type: string or null, doc: The unit.}
      gap: {type: Gap or null}
      names: {type: list of string, doc: The first 5 that it is for.}
      issuer: {type: string, doc: Who signed it.}
      notBefore: {type: Time or null}
      notAfter: {type: Time or null}
      fingerprint: {type: string, optional: true, doc: The first 16 hex digits of its SHA-256.}
      keyMatches: {type: boolean or null, doc: "Null if no key is known, or it cannot be read."}
  Certificates:
    type: object
    doc: The certificates that were found.
    fields:
      certificates: {type: list of Certificate, doc: In the order they were found.}

  Event:
    type: object
    doc: Something that changed.
    fields:
      time: {type: Time}
      kind:
        type: enum
        doc: What kind.
        values:
          reboot: A boot.
          package: A package.
          unit_file: A unit file.
          unit: A service's start or stop.
          container: A container.
          release: A deployment.
          config: A config.
          link: A current link.
          reload: A service's reload.
          image: A container's image.
      subject: {type: string, doc: What changed.}
      what: {type: string, doc: How.}
      diff: {type: string, optional: true, multiline: true, doc: "Of a file, redacted, if guardian serve has a copy from before."}
  Events:
    type: object
    doc: What the host's records hold.
    fields:
      events: {type: list of Event, doc: In any order.}
      gaps: {type: list of object, doc: Records that were not read., fields: {what: {type: string, doc: Which.}, gap: {type: Gap}}}

evidence:
  disks:
    type: Disks
    typical: {mounts: [{path: /, type: ext4, usedBytes: 4000000000, freeBytes: 6000000000, inodes: 1000, freeInodes: 900}]}
  processes:
    type: Processes
    typical:
      pressure: {}
      processes:
        - {pid: 1, process: systemd, parent: 0, state: S, ageSeconds: 86400, cpuSeconds: 20, memoryBytes: 12000, descriptors: 60, descriptorLimit: 1024}
  ports:
    type: Ports
    typical: {listeners: [{protocol: tcp, port: 22, addresses: [0.0.0.0], loopback: false, connections: 1, waiting: 0, abandoned: 0, wire: other}]}
  certificates:
    type: Certificates
    typical: {certificates: []}
  events:
    type: Events
    typical: {events: [], gaps: []}
