# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_ports
title: Ports
description: What listens on which port, and whether it is public.
effect: read
deadline: status
evidence: [ports]
input:
  port: {type: integer, optional: true, min: 1, max: 65535, doc: Only this one.}
output:
  listeners:
    type: list of object
    doc: By port. At most 100.
    fields:
      protocol: {type: Protocol}
      port: {type: integer, doc: Its number.}
      addresses: {type: list of string, doc: Those that it is bound to.}
      reach: {type: enum, doc: Who can connect., values: {loopback: Only this host., public: Any host that the firewall lets in.}}
      owner: {type: Owner or null}
      connections: {type: Count, doc: Established.}
      waiting: {type: Count, doc: "Connections that are not yet accepted, or whose request is unread."}
  omitted: {type: Count, doc: Listeners left off.}
  notChecked: {type: list of Unchecked, doc: What could not be read.}
limitations:
  - Firewalls and ports inside a container's own network are not read.
caveats:
  owners: Only root sees which process holds another user's port.
examples:
  - it: calls a port on every address public, and says why it has no owner
    then: {listeners: [{port: 22, reach: public, owner: null}]}
    says: {limitations: Only root}
  - it: shows only the port that is asked for
    given: {input: {port: 6379}, ports: {listeners: [{port: 22, protocol: tcp}, {port: 6379, protocol: tcp, loopback: true, owner: {pid: 7, process: redis-server}}]}}
    then: {listeners: [{port: 6379, reach: loopback, owner: {pid: 7}}]}
  - it: does not show a table that it cannot read as empty
    given: {ports: {gap: DENIED, listeners: []}}
    then: {notChecked: [{what: ports}]}
