# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Wire:
    type: enum
    doc: What is spoken at an address.
    values:
      http: HTTP.
      https: HTTP over TLS.
      fastcgi: FastCGI.
      postgres: PostgreSQL's protocol.
      mysql: That of MySQL and MariaDB.
      redis: That of Redis and Valkey.
      memcached: memcached's text protocol.
      proxy-protocol: Anything that starts with a header of the PROXY protocol.
      other: "One that Guardian does not speak, such as uwsgi, gRPC or a plain stream."
  Basis:
    type: enum
    doc: How a link is known.
    values:
      observed: The kernel or the container runtime shows it.
      configured: A config or a setting names it.
      logged: A log names it.
      remembered: An earlier look of this process showed it.
      inferred: "Nothing names it, and only one thing fits."
  Address:
    type: object
    doc: Where something listens or connects, as its own settings or log say. It has a port or a socket.
    fields:
      host: {type: string, default: "", doc: "A name or an IP address, without brackets. For a listener, empty is every address."}
      port: {type: integer, default: 0, doc: A TCP port.}
      socket: {type: string, default: "", doc: The path of a Unix socket.}
      wire: {type: Wire, doc: Empty if nothing shows it.}
      source: {type: string, default: "", doc: "The file and line, or the setting's name."}

  Backend:
    type: object
    doc: A server that a proxy passes requests to.
    fields:
      address: {type: Address, inline: true}
      backup: {type: boolean, default: false, doc: It gets requests only when the others fail.}
  SiteRoute:
    type: object
    doc: What a proxy does with some of a site's requests.
    fields:
      path: {type: string, default: /, doc: "The prefix or exact path, or the pattern as it is written."}
      pattern: {type: boolean, default: false, doc: "No request can be made from path: it is a pattern, a name or a condition."}
      backends: {type: list of Backend, default: [], doc: Without those that are marked as down.}
      group: {type: string, default: "", doc: "The name of the upstream, backend or service."}
      root: {type: string, default: "", doc: "The directory that it serves files or scripts from, if the config sets one."}
      fixed: {type: boolean, default: false, doc: The config itself gives the answer or a redirect.}
      streams: {type: boolean, default: false, doc: "It is only for WebSockets, gRPC or a stream, which a plain GET cannot judge."}
      restricted: {type: boolean, default: false, doc: "The config asks for a login, a client certificate or certain addresses."}
      dropsHost: {type: boolean, default: false, doc: The backend gets another Host header than the visitor sent.}
      resolvesOnce: {type: boolean, default: false, doc: The proxy looks a backend's name up only when it loads its config.}
      healthCheck: {type: string, default: "", doc: The path at which the proxy checks its backends.}
      source: {type: string, default: "", doc: The file and line.}
  KeyPair:
    type: object
    doc: The files of a certificate.
    fields:
      certificate: {type: string, doc: The certificate's.}
      key: {type: string, default: "", doc: "Its key's, if that is known."}
  Site:
    type: object
    doc: One virtual host of a proxy.
    fields:
      names: {type: list of string, default: [], doc: "In lower case. Wildcards start with *. and patterns with ~. A catch-all has none."}
      listens: {type: list of Address, default: [], doc: "Each with the wire http, https, proxy-protocol or other."}
      routes: {type: list of SiteRoute, default: [], doc: In the config's order.}
      certificates: {type: list of KeyPair, default: [], doc: Those that the config names.}
      accessLog: {type: string, default: "", doc: Its file.}
      requestLogs: {type: list of RequestLog, default: [], doc: "Its access logs of every kind, with their formats. No request is in two."}
      errorLog: {type: string, default: "", doc: Its file.}
      source: {type: string, default: "", doc: The file and line.}
  Omission:
    type: object
    doc: Something that was not read.
    fields:
      what: {type: string, doc: "A file, or a part of one."}
      gap: {type: Gap}
  Proxy:
    type: object
    doc: What the config of a proxy or web server says. Paths are as the proxy sees them.
    fields:
      config: {type: string, default: "", doc: Its main file.}
      user: {type: string, default: "", doc: "Whom its workers run as, if the config says."}
      sites: {type: list of Site, default: [], doc: In the config's order.}
      notEnabled: {type: list of string, default: [], doc: "The files in sites-available, if it serves none of them but the default."}
      errorLogs: {type: list of string, default: [], doc: "Every error log that is a file, each once."}
      omissions: {type: list of Omission, default: [], doc: What could not be read or understood.}

  Engine:
    type: enum
    doc: A server that Guardian knows.
    values:
      nginx: nginx or OpenResty.
      apache: Apache httpd.
      caddy: Caddy.
      haproxy: HAProxy.
      traefik: Traefik.
      php-fpm: PHP-FPM.
      postgres: PostgreSQL.
      mysql: MySQL or MariaDB.
      redis: Redis or Valkey.
      memcached: memcached.
      supervisor: supervisord.
      pm2: PM2.
      web: "An application server that speaks HTTP, such as gunicorn."
  Pool:
    type: object
    doc: A pool of PHP-FPM.
    fields:
      name: {type: string, doc: Its name.}
      listen: {type: Address}
      user: {type: string, default: "", doc: Whom its workers run as.}
      maxChildren: {type: Count, default: 0, doc: The most workers.}
  ServerOption:
    type: object
    doc: An option of a database server that a remedy depends on.
    fields:
      name: {type: string, doc: In lower case. MySQL's have _ in place of -.}
      value: {type: string, default: "", doc: "It is kept only for Redis's options, none of which is a secret."}
      source: {type: string, default: "", doc: "The file and line, or the flag."}
  Setup:
    type: object
    doc: What the command, variables and config of a workload say of it. Paths are as the workload sees them.
    fields:
      engine: {type: Engine, doc: Empty for any other program.}
      listens: {type: list of Address, default: [], doc: Where it is told to listen.}
      dials: {type: list of Address, default: [], doc: What it is told to connect to.}
      logFiles: {type: list of string, default: [], doc: Patterns. The newest match of each is a log.}
      dataPaths: {type: list of string, default: [], doc: Where it keeps its data.}
      certificates: {type: list of KeyPair, default: [], doc: Those that its command names.}
      pools: {type: list of Pool, default: [], doc: Those of PHP-FPM.}
      maxConnections: {type: Count, default: 0, doc: "A database's limit, if its settings show it."}
      options:
        type: list of ServerOption
        default: []
        doc: "All of MySQL's. Of a Redis whose command is known, those for its memory, its saving and its primary."
      omissions: {type: list of Omission, default: [], doc: Configs that could not be read.}
  ManagedProgram:
    type: object
    doc: A program that supervisord, PM2 or a user's own systemd runs.
    fields:
      name: {type: string, doc: As its manager calls it.}
      manager: {type: enum, doc: What runs it., values: {supervisor: supervisord., pm2: PM2., user: A user's systemd.}}
      user: {type: string, default: "", doc: Whose PM2 or systemd that is.}
      state:
        type: enum
        doc: How it is.
        values:
          running: It runs.
          looping: It keeps exiting and being started again.
          failed: It exited with an error and is not started again.
          stopped: "It was stopped, has finished or was never started."
      wanted: {type: boolean, default: false, doc: Its manager is set to start it and keep it running.}
      managerRuns: {type: boolean, default: true, doc: Its manager is running.}
      lingers: {type: boolean, default: false, doc: Its user's systemd runs without a login.}
      pids: {type: list of integer, default: [], doc: Its processes.}
      restarts: {type: Count, default: 0, doc: Those that its manager's log shows in a row.}
      exitCode: {type: integer or null, doc: Of its latest run.}
      startedAt: {type: Time or null, doc: When its latest run began.}
      changedAt: {type: Time or null, doc: When it came to this state.}
      said: {type: string, default: "", doc: Its manager's latest line about it.}
      source: {type: string, default: "", doc: The file that defines it.}

  Reply:
    type: object
    doc: What one probe met. It holds no verdict.
    fields:
      outcome:
        type: enum
        doc: How the exchange went.
        values:
          answered: The server answered in its protocol.
          refused: The connection was refused.
          silent: It did not answer in time.
          closed: It hung up without an answer.
          garbled: It answered in another protocol.
          handshake: The TLS handshake failed.
          loop: Its redirects go round in a circle.
          untried: "Guardian could not try, which says nothing of the server."
      gap: {type: Gap or null, doc: Why it was not tried.}
      status: {type: integer, default: 0, doc: Of the last HTTP answer.}
      urls: {type: list of string, default: [], doc: "Those that were requested in turn, without queries, and then where a redirect that was not followed leads."}
      said: {type: string, default: "", doc: "The start of an error page's text, or the error of a database or a handshake. It is not yet redacted."}
      page:
        type: enum
        doc: "What is wrong with a page whatever its status, or empty."
        values:
          php_error: PHP printed a fatal error in it.
          php_source: It is the source of a PHP script.
          php_blank: It is the front page of a PHP site, and is empty.
          internal_redirect: It leads to an address that only the host can reach.
      blank: {type: boolean, default: false, doc: "It is a whole HTML page with the status 200, and has not one byte."}
      certificate: {type: ServedCertificate or null}
      refusal:
        type: enum
        doc: "Why a database turns clients or writes away, or empty."
        values:
          full: It takes no more clients.
          unsaved: It cannot save.
          replica: It is a read-only replica.
          memory: It is at its memory limit and evicts nothing.
          loading: It is still loading its data.
          busy: A script blocks it.
          protected: Its protected mode turns other hosts away.
      clients: {type: Count, default: 0, doc: Connected now.}
      maxClients: {type: Count, default: 0, doc: Their limit.}
      usedBytes: {type: Count, default: 0, doc: The memory that its data takes.}
      maxBytes: {type: Count, default: 0, doc: The limit on that.}
      primary: {type: string, default: "", doc: The host and port that a replica follows.}
      primaryUp: {type: boolean, default: false, doc: Its link to that is up.}
  ServedCertificate:
    type: object
    doc: The certificate that a TLS handshake gave.
    fields:
      names: {type: list of string, default: [], doc: The first 5 that it is for.}
      issuer: {type: string, default: "", doc: Who signed it.}
      notBefore: {type: Time}
      notAfter: {type: Time}
      fingerprint: {type: string, default: "", doc: The start of its SHA-256.}
      coversName: {type: boolean, default: true, doc: It is valid for the name that was asked for.}
      selfSigned: {type: boolean, default: false, doc: It signed itself.}
      alone: {type: boolean, default: false, doc: It came with no certificate of its issuer.}
      namesIssuer: {type: boolean, default: false, doc: "It says where its issuer's certificate is published, as those of public authorities do."}
  Session:
    type: object
    doc: One client of a database.
    fields:
      id: {type: integer, doc: Its process or connection.}
      user: {type: string, default: "", doc: Its login.}
      database: {type: string, default: "", doc: The one that it uses.}
      client: {type: string, default: "", doc: "Its address without the port, or empty on a Unix socket."}
      command: {type: string, default: "", doc: "The kind of its statement, such as ALTER TABLE, and never its text."}
      waitsForLock: {type: boolean, default: false, doc: Another session's lock holds it up.}
      idleInTransaction: {type: boolean, default: false, doc: It has a transaction open and does nothing.}
      seconds: {type: number, default: 0, doc: "How long it has been so, or else its age."}
