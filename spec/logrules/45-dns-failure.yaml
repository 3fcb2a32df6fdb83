# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: DNS_FAILURE
meaning: A name did not resolve.
suggestedCheck: Check the spelling of the host name, its DNS record, and whether the server's resolver answers.
codes: [ENOTFOUND, EAI_AGAIN, DNS_FAILURE]
overrides: # whatever went wrong, it went wrong between the program and its resolver
  - 'lookup \S+ on \S+:53: (read|write|dial) (udp|tcp) \S+ (\w+: )?connection refused'
causes:
  - 'name or service not known|nodename nor servname|no address associated with (host)?name'
  - 'failure in name resolution'
  - '(name|dns|host ?name) (resolution|lookup|query) (\S+ ){0,2}(failed|failure|error|timed out|timeout)'
  - 'enotfound|eai_again|eai_noname|eai_fail|nxdomain|servfail|err_name_not_resolved'
  - 'no such host|unknown (\w+ server )?host|host (or domain name )?not found|bad address ''\S+'''
  - '(cannot|can.?t|could ?n.t|unable to|failed to) (resolve|translate|look ?up) (the )?(\w+ )?(host|hostname|address|domain|name|proxy|server|dns)'
  - '(cannot|can.?t|could ?n.t|unable to|failed to) resolve ["'']?_'
  - '(failure|error) resolving'
  - 'could not be resolved \(\d+|(host|hostname|name|domain) (\S+ )?(does|did) not resolve'
  - 'lookup \S+( on \S+:53)?: (server misbehaving|i/o timeout|read udp|dial udp)'
  - 'dns (error|problem|failure)'
  - '\w*(unknownhost|unresolvedaddress|nameresolution)\w*|gaierror'
hints:
  - 'getaddrinfo'
examples:
  - 'dial tcp: lookup db.internal: no such host'
  - 'java.net.UnknownHostException: queue.example.com'
  - 'could not translate host name "postgres" to address: Name does not resolve'
  - 'nginx: [emerg] host not found in upstream "api" in /etc/nginx/conf.d/site.conf:12'
  - 'api.example.com could not be resolved (110: Operation timed out)'
  - 'dial tcp: lookup pay.example.com on 127.0.0.53:53: read udp 127.0.0.1:4242->127.0.0.53:53: i/o timeout'
  - 'lookup pay.example.com on 127.0.0.53:53: read udp 127.0.0.1:4242->127.0.0.53:53: read: connection refused'
  - "Temporary failure resolving 'mirror.example.com'"
  - "Unknown MySQL server host 'db' (-2)"
  - '[Errno -5] No address associated with hostname'
