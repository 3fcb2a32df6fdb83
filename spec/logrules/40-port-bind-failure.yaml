# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: PORT_BIND_FAILURE
meaning: A listening address was taken or not available.
suggestedCheck: Find which process holds the port, and confirm that the address belongs to this server.
codes: [EADDRINUSE, ADDRESS_IN_USE, PORT_BIND_FAILURE]
causes:
  - '(address|port|socket) (\S+ )?(is |was )?(already )?in use'
  - 'port (\S+ )?(is |was )?already (allocated|bound|taken|used)'
  - 'eaddrinuse|addrinuse|\w*(portinuse|addressinuse)\w*'
  - '(bind|listen)\w*\W.{0,120}(cannot assign requested address|eaddrnotavail|address not available)'
  - 'cannot assign requested address\W.{0,60}bind'
  - 'connection in use'
  - '(another|other) (\w+ ){1,5}(listen(s|ing)? on|running on (that )?port)'
  - '(errno|errcode|(os|system) error( number)?)[:= ]+(98)'
hints:
  - '(cannot|can.?t|could ?n.t|unable to|failed to) (bind|listen)'
  - 'bind(\(\))? (to|for|on) (\S+ ){1,4}failed|bind(\(\))?:? (failed|error)|error (while )?binding'
  - 'failed listening on port|no listening sockets available|could not create any tcp/ip sockets'
  - 'bindexception'
examples:
  - 'nginx: [emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)'
  - 'Web server failed to start. Port 8080 was already in use.'
  - "[ERROR] Connection in use: ('0.0.0.0', 8000)"
  - 'listen tcp 192.0.2.9:53: bind: cannot assign requested address'
  - 'nginx: [emerg] still could not bind()'
  - 'Failed listening on port 6379 (tcp), aborting.'
  - 'Another instance seems to already listen on /run/app.sock'
