# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: CONNECTION_REFUSED
meaning: A peer refused an outgoing connection.
suggestedCheck: See whether the service being called is running, and listens on the address and port that the caller uses.
codes: [ECONNREFUSED, CONNECTION_REFUSED]
causes:
  - 'connection (was )?refused'
  - '\w*(econnrefused|connection_?refused)\w*'
  - 'refused (the |our |a )?connection|refused to connect|actively refused'
  - 'connection to (\S+ ){1,5}(was )?refused'
  - '(errno|error):? 111'
  - 'connect to (\S+ ){0,8}server (\S+ ){0,4}\(111'
hints:
  - 'curl: \(7\)'
examples:
  - 'dial tcp 127.0.0.1:5432: connect: connection refused'
  - 'Error: connect ECONNREFUSED 127.0.0.1:6379'
  - 'ConnectionRefusedError: [Errno 111] Connect call failed'
  - "ERROR 2003 (HY000): Can't connect to MySQL server on 'db:3306' (111)"
  - 'Connection to localhost:5432 refused. Check that the hostname and port are correct.'
  - 'Readiness probe failed: dial tcp 192.0.2.4:8080: connect: connection refused'
  - 'I/O error on GET request for "http://stock:8080/items": Connection refused'
