# yaml-language-server: $schema=../../gen/schemas/spec/logrule.json
category: TIMEOUT
meaning: An operation ran past its deadline.
suggestedCheck: See whether the other side is slow, overloaded or unreachable before you raise the limit.
codes: [ETIMEDOUT, TIMEOUT, TIMED_OUT]
causes:
  - 'timed[ _-]?out|e(socket)?timedout'
  - 'deadline[ _]?(exceeded|expired|has elapsed)'
  - '(i/o|handshake|connect|connection|read|write|statement|lock|watchdog|worker|gateway) time-?out'
  - 'timeout (of )?(\S+ ){0,2}(exceeded|expired|reached|elapsed)|timeout (during|while|after|waiting|awaiting)'
  - '(execution|run|response) time (\S+ ){0,3}exceeded|time limit (\S+ )?exceeded|execution expired'
  - 'did not (respond|complete|finish|answer|reply) (within|in time)'
  - 'blocked for more than \d+ seconds'
  - 'timeout of \S+ \w+ elapsing|exceeded (the |its )?time limit'
  - 'curl: \(28'
hints:
  - 'timeout|time-out'
  - '\w*(timeout(error|exception|expired)|(read|connect|open)timeout|timelimitexceeded)|\w*err_\w+_timeout|query_wait_timeout'
  - 'failed with result ''watchdog'
examples:
  - 'upstream timed out (110: Connection timed out) while reading response header from upstream'
  - '[CRITICAL] WORKER TIMEOUT (pid:412)'
  - 'ERROR:  canceling statement due to statement timeout'
  - 'Lock wait timeout exceeded; try restarting transaction'
  - 'AxiosError: timeout of 5000ms exceeded'
  - 'Get "https://pay.example.com/": net/http: TLS handshake timeout'
  - "mailer.service: Failed with result 'timeout'."
  - 'asyncio.exceptions.TimeoutError'
  - 'rpc error: code = DeadlineExceeded'
  - 'worker exited with code 1 after a request timeout'
  - 'query timed out (timeout=30s)'
  - 'Liveness probe failed: Get "http://192.0.2.4/healthz": context deadline exceeded'
