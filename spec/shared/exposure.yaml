# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Reach:
    type: enum
    doc: Who gets through to a port.
    values:
      open: Anyone.
      unknown: "Perhaps anyone: the rules could not be read or judged."
      restricted: "Only the addresses or interfaces that a rule names, or a private network."
      probably_closed: "The saved rules let nobody in, and the live ones were not read."
      closed: The live rules let nobody in.
  PortLock:
    type: enum
    doc: What Redis or memcached asks of a client that is not on the loopback.
    values:
      none: Nothing.
      password: A password.
      protected_mode: "It has no password, and turns the client away."
      unknown: "It was not asked, or gave no clear answer."
  ExposedPort:
    type: object
    doc: A port that is bound to more than the loopback.
    fields:
      port: {type: integer, doc: Its number.}
      protocol: {type: Protocol}
      owner: {type: string, optional: true, doc: "Its container, unit or process."}
      ipv4: {type: Reach, optional: true, doc: Absent if it does not listen on IPv4.}
      ipv6: {type: Reach, optional: true, doc: "Absent if it does not listen on IPv6, or the host has no such address."}
      bypassesFirewall: {type: boolean, optional: true, doc: "The rules for the host close it, and a container's published port goes round them."}
      service: {type: string, optional: true, doc: "What it is, if that is a server which is seldom meant for the internet."}
      lock: {type: PortLock, optional: true}
  RuleSource:
    type: enum
    doc: Which of the firewall's rules were judged.
    values:
      live: Those in the kernel.
      saved: Those in the files that are loaded at boot.
      absent: No firewall program is installed.
      unread: None.

  SSHAccess:
    type: object
    doc: The ways in that sshd's config allows.
    fields:
      match: {type: string, optional: true, doc: The condition of a Match block.}
      root: {type: enum, doc: How root may log in., values: {password: With a password., key: Only with a key., command: Only to run a fixed command., never: "Not at all, or not under this Match."}}
      passwords: {type: boolean, doc: A password alone lets a user in.}
      emptyPasswords: {type: boolean, optional: true, doc: An account with no password needs none.}
      rootSource: {type: string, optional: true, doc: The file and line that decide root. Absent for sshd's default.}
      passwordsSource: {type: string, optional: true, doc: The same for passwords.}
  FailingAddress:
    type: object
    doc: A client that failed to log in.
    fields:
      address: {type: string, doc: Its address.}
      failed: {type: Count, doc: Its connections that failed.}
  AcceptedLogin:
    type: object
    doc: The logins of one user from one address by one method.
    fields:
      user: {type: string, doc: The account.}
      address: {type: string, doc: The client's address.}
      method: {type: string, doc: Such as publickey or password.}
      count: {type: Count, doc: How many.}
      lastAt: {type: Time}
      wrongPasswordsBefore: {type: integer, optional: true, doc: Those that the address sent before a login with a password.}
  Logins:
    type: object
    doc: What sshd has logged.
    fields:
      source: {type: string, doc: "The journal, or a file."}
      failed: {type: Count, doc: Connections that tried to log in and did not.}
      wrongPasswords: {type: Count, doc: A connection may try several.}
      unknownUsers: {type: Count, doc: Failed connections that named no account of this host. Those names are never shown.}
      addresses: {type: Count, doc: The clients that failed.}
      accepted: {type: Count, doc: Logins.}
      topFailing: {type: list of FailingAddress, default: [], doc: The 3 that failed most.}
      failedUsers: {type: list of string, default: [], doc: The 3 accounts that were tried most.}
      latest: {type: list of AcceptedLogin, default: [], doc: "At most 5: those after the most wrong passwords, then the newest."}
      countedFrom: {type: Time, optional: true, doc: "The oldest line that was read, if the log was too long to read it all."}
  Updates:
    type: object
    doc: What the package manager's cache holds.
    fields:
      manager: {type: enum, doc: Which., values: {apt: apt., dnf: dnf.}}
      security: {type: integer or null, doc: Packages with a security update. Null if the cache has no list of those.}
      packages: {type: list of string, default: [], doc: The first 10 of them.}
      cacheAgeDays: {type: number or null, doc: The age of its newest list of security updates.}
  StaleService:
    type: object
    doc: A service that still runs code which has been replaced on disk.
    fields:
      unit: {type: string, doc: Its unit.}
      files: {type: list of string, doc: The names of the first 3 such files.}
  ExposureProblem:
    type: object
    doc: Something to mend.
    fields:
      kind:
        type: enum
        doc: What kind.
        values:
          NO_PASSWORD: Redis or memcached asks for no password on a port that is not known to be closed.
          PRIVATE_PORT_OPEN: "A database or the like is open to anyone, or may be."
          FIREWALL_BYPASSED: A container's port is open though the rules for the host close it.
          SSH_EMPTY_PASSWORDS: sshd lets in an account that has no password.
          SSH_ROOT_PASSWORD: sshd takes a password for root.
          SSH_PASSWORDS: sshd takes passwords.
          PASSWORD_GUESSED: An address logged in with a password after many wrong ones.
          SECURITY_UPDATES: Security updates are pending.
          RESTART_NEEDED: An update takes effect only after a restart or a reboot.
      severity: {type: status, statuses: [CRITICAL, WARNING], doc: How bad it is.}
      summary: {type: string, doc: What is wrong.}
      fix: {type: string, doc: What a person can do about it.}
  Exposure:
    type: object
    doc: The ways into a host.
    fields:
      ports: {type: list of ExposedPort, doc: By port.}
      rules: {type: RuleSource}
      savedBy: {type: list of string, default: [], doc: The firewalls whose saved rules were judged.}
      probesOff: {type: boolean, default: false, doc: The config turns probes off.}
      ssh: {type: list of SSHAccess, default: [], doc: "For everyone, then for each Match block that differs. Empty without sshd."}
      logins: {type: Logins or null}
      updates: {type: Updates or null}
      stale: {type: list of StaleService, default: [], doc: By name.}
      rebootAsked: {type: boolean, default: false, doc: An update has asked for a reboot.}
      gaps: {type: list of Omission, default: [], doc: What was not read.}

  FileFacts:
    type: object
    doc: What host_disks adds to a large file.
    fields:
      lengthBytes: {type: integer, optional: true, doc: "A file's length, as ls shows it. That of a sparse file is more than the space that it takes."}
      modifiedAt: {type: Time, optional: true, doc: When a file was last written.}
      ageSeconds: {type: integer, optional: true, doc: Since then.}
      user: {type: string, optional: true, doc: Who owns a file.}
      writer: {type: Owner, optional: true, doc: The oldest process that has a file open for writing.}
      container: {type: string, optional: true, doc: "The container whose log, volume, mounted directory or writable layer it is in."}

evidence:
  exposure:
    type: Exposure
    typical:
      ports: [{port: 22, protocol: tcp, owner: ssh.service, ipv4: open, ipv6: open}]
      rules: live
      ssh: [{root: key, passwords: false}]
      logins: {source: journal, failed: 0, wrongPasswords: 0, unknownUsers: 0, addresses: 0, accepted: 0}
      updates: {manager: apt, security: 0, cacheAgeDays: 0.5}
