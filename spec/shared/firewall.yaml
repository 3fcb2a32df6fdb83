# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  PacketField:
    type: enum
    doc: What a condition of a firewall's rule looks at.
    values:
      protocol: Such as tcp.
      source: "The sender's address. A value is an address, a subnet or a range."
      destination: The receiver's address.
      port: "The receiver's port. A value is a number or a range such as 80-89."
      original_port: The port that it was sent to before it was forwarded to a container.
      in: The interface that it came from. A value may end in a star.
      out: The interface that it leaves by.
      state: "Its connection's state, such as new. One that was forwarded to a container is dnat too."
      destination_type: Such as local or multicast.
      never: Something that the first packet of an ordinary connection never has.
      unknown: Something that Guardian cannot judge.
  FirewallCondition:
    type: object
    doc: One condition of a rule.
    fields:
      field: {type: PacketField}
      values: {type: list of string, default: [], doc: It holds if any fits.}
      negated: {type: boolean, default: false, doc: It holds if none does.}
  FirewallRule:
    type: object
    doc: One rule that decides something.
    fields:
      text: {type: string, default: "", doc: How a person finds it.}
      conditions: {type: list of FirewallCondition, default: [], doc: All must hold.}
      verdict:
        type: enum
        doc: What it does.
        values:
          accept: Lets it through.
          drop: Drops or rejects it.
          jump: Goes through another chain and comes back.
          goto: Goes on in another chain.
          return: Leaves its chain.
          unknown: Leaves it to something that Guardian cannot see.
      target: {type: string, default: "", doc: That other chain.}
  FirewallChain:
    type: object
    doc: A list of rules.
    fields:
      table: {type: string, doc: "Such as inet filter, or iptables nat."}
      name: {type: string, doc: Its name.}
      hook: {type: enum, default: none, doc: Which packets enter it., values: {input: Those for this host., forward: Those that pass through., output: This host's own., none: Only those that a rule sends.}}
      drops: {type: boolean, default: false, doc: Its policy is to drop.}
      rules: {type: list of FirewallRule, default: [], doc: In their order.}
  Firewall:
    type: object
    doc: The rules of nftables and iptables.
    fields:
      read: {type: boolean, default: false, doc: They were asked for. A host with no site and no link has no need.}
      gap: {type: Gap or null}
      chains: {type: list of FirewallChain, default: [], doc: "Of every table, for IPv4."}
      chains6: {type: list of FirewallChain, default: [], doc: "The same for IPv6, if they were asked for."}
      gap6: {type: Gap or null, doc: Why those are missing.}
      dockerWritesNone: {type: boolean, default: false, doc: Docker is set to write no rules of its own.}

evidence:
  firewall:
    type: Firewall
    typical: {}
