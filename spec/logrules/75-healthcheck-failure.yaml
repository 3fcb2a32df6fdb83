# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: HEALTHCHECK_FAILURE
meaning: A health probe failed.
suggestedCheck: Look at what the probe calls and what it got back, then at the service's own log from the same moment.
codes: [HEALTHCHECK_FAILED, HEALTHCHECK_FAILURE, UNHEALTHY]
overrides:
  - 'vrrp_script\(\S+\) failed'
causes: # when the probe itself ran out of time, no more specific cause is stated
  - '(health[ _-]?check|(liveness|readiness|startup|health) probe) (has )?(timed out|timeout|exceeded timeout)'
hints:
  - '(health[ _.-]?check(s|er)?|(liveness|readiness|startup|health) (probe|check|endpoint))\W.{0,100}(fail(s|ed|ing|ures?)?|error(ed)?|down|critical|unsuccessful|not ok|did not pass)'
  - '(health[ _.-]?check(s|er)?|(liveness|readiness|startup|health) (probe|check|endpoint)) (\S+ ){0,4}(returned|got|responded with|status) (\w+ )?[45]\d\d'
  - '(fail(s|ed|ing)?|error during) (\S+ ){0,3}(health[ _-]?checks?|(liveness|readiness|startup) (probe|check)s?)'
  - 'health[_-]?check[_-]fail\w+|probe failed'
  - 'unhealthy|is not healthy'
  - 'health_checker\.\w+\W.{0,80}(out of tolerances|unexpected status|failed|is down)'
  - 'is down, reason: layer\d'
  - 'check is now critical'
  - '(http|tcp|ssl|misc)_check (\S+ ){0,5}failed|failed (protocol|ping|connection) test|went sick|health check disabling|monitor (\S+ ){0,4}(failing|is down)'
  - '(healthz|readyz|livez) (returned|responded with|failed)'
examples:
  - 'Liveness probe failed: HTTP probe failed with statuscode: 500'
  - 'dependency failed to start: container shop-db-1 is unhealthy'
  - 'Health check failed. Backend: api@docker Reason: received error status code: 502'
  - 'Health check exceeded timeout (5s)'
  - 'healthcheck for web returned HTTP 503'
  - 'backend 192.0.2.8:80 failed 3 consecutive health checks'
  - 'healthcheck failed: exit code 1'
  - '{"msg":"/readyz returned 503"}'
