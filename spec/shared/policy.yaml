# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Decision:
    type: enum
    doc: What the policy says.
    values: {allow: It runs., ask: It waits for a person., deny: It is refused.} # from the loosest to the strictest
    booleans: [deny, allow]
  Verb:
    type: enum
    doc: What is done to something.
    values:
      start: started
      stop: stopped
      restart: restarted
      reload: reloaded
      enable: enabled
      disable: disabled
      empty: emptied
      vacuum: vacuumed
      call: called
  Glob:
    type: string
    max: 4096
    pattern: ^/
    means: an absolute path, in which * stands for any part of a name and ** for any directories
    doc: It covers what it matches, and all below that.
  Rule:
    type: object
    doc: A decision for some units or containers. Of several rules that match, the strictest wins.
    fields:
      units: {type: list of UnitPattern, optional: true, doc: The units that it is for.}
      containers: {type: list of Label, optional: true, doc: "The containers that it is for, in whose names * is a wildcard."}
      actions: {type: list of Verb, optional: true, doc: "What it is for, if not everything."}
      decision: {type: Decision}
  Permissions: # the spec of each action adds its key
    type: object
    doc: What an assistant may see and do. [The gate](../../fixes.md#the-gate) explains it.
    fields:
      read: {type: boolean, default: true, doc: "If false, of the tools that read only the ten verdicts and action_status are left."}
      whitelist: {type: list of UnitPattern, default: [], doc: "If not empty, no other unit may be changed."}
      blacklist:
        type: list of UnitPattern
        doc: Units that may not be changed, and whose files and logs are withheld. Yours replaces the default.
        default: [sshd.service, firewalld.service, iptables.service, nftables.service, systemd-*.service, dbus.service, polkit.service]
      rules: {type: list of Rule, maxItems: 200, default: [], doc: Decisions that take the place of the levels.}
      rate_limit:
        type: object
        doc: How many actions may run, counted across all processes that share the store.
        default: {}
        fields:
          same: {type: integer, min: 1, default: 5, doc: The same action on the same thing.}
          total: {type: integer, min: 1, default: 60, doc: All actions.}
          window: {type: Duration, default: 10m, doc: The time that they are counted in.}
      approval_expiry: {type: Duration, default: 15m, doc: How long a request waits for a person.}
      elicitation: {type: boolean, default: true, doc: "Ask through the MCP client if it can. If false, only `guardian approve` approves."}
      settle: {type: Duration, default: 3s, doc: How long a service or container must stay up for its start to count.}
  Fix:
    type: object
    doc: A named action. Give exactly one of unit, container, directory, journal and command.
    fields:
      name: {type: string, pattern: '^[a-z][a-z0-9_-]{0,63}$', means: a name such as restart_redis, doc: What the assistant calls it by.}
      unit: {type: UnitName, optional: true, doc: "Restart this unit, or start it."}
      container: {type: ContainerName, optional: true, doc: "Restart this container, or start it."}
      directory: {type: Path, min: 1, optional: true, doc: Delete what is in this directory.}
      journal: {type: Size, optional: true, doc: Delete the journal's oldest files down to this size.}
      command:
        type: list of string
        max: 4096
        maxItems: 100
        optional: true
        doc: "Run this program, by its full path, with these arguments. No shell reads them. It needs user and description."
      user: {type: string, pattern: '^[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,31}$', means: a user's name, optional: true, doc: Whom the command runs as.}
      timeout: {type: Duration, optional: true, doc: "When the command is ended: 2m if left out, and at most 30m."}
      description: {type: Label, optional: true, doc: "What the command does, for the person who approves it."}
      mends: {type: list of FindingFilter, maxItems: 50, optional: true, doc: The findings that triage offers this fix for. Each needs a kind.}
      decision: {type: Decision, default: allow}
