# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: CONNECTION_LIMIT
meaning: A cap on connections or workers was reached.
suggestedCheck: Compare the connections in use with the configured cap, and look for slow requests or clients that never disconnect.
codes: [CONNECTION_LIMIT, TOO_MANY_CONNECTIONS, ER_CON_COUNT_ERROR]
causes:
  - 'too many (\w+ ){0,2}(connections|clients|sessions)'
  - '\w*too_?many_?(user_)?connections\w*|er_con_count_error'
  - 'remaining connection slots are reserved'
  - 'no more connections allowed'
  - 'max(imum)? (number of |allowed )?(\w+ )?(connections|clients|workers|children|sessions|pool size)( limit)? (\S+ ){0,3}(reached|exceeded)'
  - '(reached|exceeded|exceeds|hit|past|more than) (\S+ ){0,3}\W?(pm\.)?max[_-]?(\w+_)?(conn\w*|clients|children|requestworkers|workers|startups|threads)'
  - '(reached|exceeded|hit) (the |its )?max(imum)? (number of )?(\w+ )?(connections|clients|workers)'
  - 'max_?(\w+_)?(conn\w*|clients|children|workers) (\S+ ){0,2}(reached|exceeded)'
  - '(connection|client|worker|session|process|concurrency|queuepool|pool)s?[ _]limit (\S+ ){0,6}(reached|exceeded)'
  - '(reached|exceeded) (\S+ ){0,3}(connection|process|worker|concurrency) limit'
  - 'worker_connections are not enough'
  - 'limiting connections by zone'
  - 'pool (is |was |has been )?(exhausted|at capacity)|connection pool is full|poolexhausted\w*'
  - 'pool is probably full'
  - 'all (\S+ )?(workers|threads|connections) (\S+ )?are (currently )?(busy|in use)'
  - 'scoreboard is full'
  - 'table full, dropping packet'
  - 'listen queue .{0,60}full|listen queue overflow'
  - 'maxstartups throttling'
  - 'max(imum)? number of concurrent (\S+ ){1,2}(reached|exceeded)'
examples:
  - 'FATAL:  sorry, too many clients already'
  - 'FATAL:  remaining connection slots are reserved for non-replication superuser connections'
  - '[alert] 61#61: 768 worker_connections are not enough'
  - "User 'shop' has exceeded the 'max_user_connections' resource (current value: 20)"
  - 'sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached, connection timed out'
  - 'nf_conntrack: table full, dropping packet'
  - 'master: Warning: service(imap-login): process_limit (100) reached, client connections are being dropped'
  - 'redis: connection pool exhausted'
  - 'Connection refused because there are too many open connections'
