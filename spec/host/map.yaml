# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_map
title: Map
description: "What runs here and how it hangs together: sites, routes, workloads and databases."
details: |
  [Triage](../../triage.md#the-map) starts from this map. It sends no probe and reads no log file, and `guardian map` prints it as a tree.
effect: read
deadline: query
package: triage
evidence: [clock, host, services, containers, processes, ports, stack]
input:
  site: {type: Label, optional: true, doc: Only this site and what is behind it.}

statuses:
  UNKNOWN: The processes or sockets could not be read, or no site has the name.
  MAPPED: The map is as complete as notChecked says.

output:
  sites:
    type: list of object
    doc: One for each virtual host, so a name may come twice. At most 40.
    fields:
      name: {type: string, doc: "Its first name, or *:PORT."}
      aliases: {type: list of string, optional: true, doc: Some of its other names.}
      listens: {type: list of string, doc: "Each a protocol and a port, such as https 443."}
      server: {type: string, optional: true, doc: Its proxy. Absent for a web server with none.}
      source: {type: string, optional: true, doc: The file and line.}
      routes:
        type: list of object
        doc: At most 20.
        fields:
          path: {type: string, doc: A prefix or a pattern.}
          to: {type: list of MapLink, optional: true, doc: Its backends.}
          root: {type: string, optional: true, doc: The directory that it serves.}
          fixed: {type: boolean, optional: true, doc: The config itself answers or redirects.}
          source: {type: string, optional: true, doc: "The file and line, when one site was asked for."}
  workloads:
    type: list of object
    doc: "The operator's units, containers and programs, known servers, and whatever else listens on a port. At most 80."
    fields:
      subject: {type: Subject, inline: true}
      state: {type: enum, doc: How it is., values: {running: It runs., failed: It has failed or keeps failing., stopped: It does not run.}}
      engine: {type: Engine, optional: true}
      project: {type: string, optional: true, doc: Its Compose project.}
      listens: {type: list of string, optional: true, doc: Its addresses in its own network.}
      publishes: {type: list of integer, optional: true, doc: The host's ports that lead to it.}
      pools: {type: list of string, optional: true, doc: Those of PHP-FPM.}
      connects: {type: list of MapLink, optional: true, doc: What it is a client of.}
  omitted: {type: Count, doc: "Sites, routes and workloads left off for their number."}
  notChecked: {type: list of Unchecked, doc: What could not be read.}

limitations:
  - A connection that no setting names shows only while it is open.

examples:
  - it: leads from a site through its app to the database, and says how each step is known
    given: &shop
      services:
        units:
          - name: nginx.service
            loadState: loaded
            activeState: active
            engine: nginx
            proxy:
              sites:
                - {names: [shop.example, www.shop.example], listens: [{port: 80, wire: http}], routes: [{path: /, backends: [{host: 127.0.0.1, port: 8000, wire: http}]}]}
                - {names: [blog.example], listens: [{port: 80, wire: http}], routes: [{path: /, root: /var/www/blog}]}
          - {name: shop.service, loadState: loaded, activeState: active, own: true, dials: [{host: localhost, port: 5432, wire: postgres, source: DATABASE_URL}]}
          - {name: postgresql.service, loadState: loaded, activeState: failed, engine: postgres, listens: [{port: 5432}]}
          - {name: cron.service, loadState: loaded, activeState: active}
      ports:
        listeners:
          - {protocol: tcp, port: 80, owner: {pid: 5, unit: nginx.service}}
          - {protocol: tcp, port: 8000, addresses: [127.0.0.1], owner: {pid: 6, unit: shop.service}}
    then:
      status: MAPPED
      sites:
        - name: shop.example
          aliases: [www.shop.example]
          listens: [http 80]
          server: nginx.service
          routes: [{path: /, to: [{address: "127.0.0.1:8000", basis: configured, reach: open, workload: shop.service, workloadBasis: observed}]}]
        - {name: blog.example, routes: [{root: /var/www/blog}]}
      workloads:
        - {name: nginx.service, listens: ["*:80"]}
        - {name: shop.service, connects: [{address: "localhost:5432", source: DATABASE_URL, reach: closed, workload: postgresql.service, workloadBasis: configured}]}
        - {name: postgresql.service, state: failed, engine: postgres}
  - it: shows one site and what is behind it
    given: {<<: *shop, input: {site: Blog.example}}
    then: {sites: [{name: blog.example}], workloads: [{name: nginx.service}]}
  - it: says that no site has a name
    given: {input: {site: shop.example}}
    then: {status: UNKNOWN, sites: []}
  - it: does not show a host whose sockets it cannot read as empty
    given: {ports: {gap: DENIED, listeners: []}}
    then: {status: UNKNOWN, notChecked: [{what: ports}]}
