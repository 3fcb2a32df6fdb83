# yaml-language-server: $schema=../../gen/schemas/spec/limits.json
title: Probes
limits:
  probeQuoteBytes:
    value: 200
    unit: bytes
    doc: "How much of a server's own words a probe's reply quotes. The rest is cut off."
  probeRedirects:
    value: 8
    unit: redirects
    doc: "How many redirects a probe of a site follows. One more counts as a loop."
  probeResponseBytes:
    value: 128
    unit: KiB
    doc: "How much of a site's response a probe reads, including the headers."
  probeBodyBytes:
    value: 16
    unit: KiB
    doc: "How much of a page a probe searches for an error."
  probeBodyWait:
    value: 200
    unit: ms
    doc: "How long a probe waits for the body after the headers. It then uses what has come, since a stream never ends."
  probeCertificateNames:
    value: 5
    unit: names
    doc: "How many of a served certificate's names are reported."
  redisProbeReplyBytes:
    value: 64
    unit: KiB
    doc: "How much of Redis's answers to PING and INFO a probe reads."
  memcachedProbeReplyBytes:
    value: 32
    unit: KiB
    doc: "How much of memcached's statistics a probe reads."
  postgresProbeErrorBytes:
    value: 2
    unit: KiB
    doc: "How much of an error from PostgreSQL a probe reads at a time. It reads twice at most."
  mysqlProbeGreetingBytes:
    value: 1
    unit: KiB
    doc: "The longest greeting that is accepted from MySQL. A longer one is taken for another protocol."
  httpCheckHeaderBytes:
    value: 64
    unit: KiB
    doc: "The most headers that a configured HTTP check accepts in a response. With more, the check fails."
  redisProbeMemoryFullPercent:
    value: 95
    unit: "%"
    doc: "How much of maxmemory a Redis that may not evict every key has to use before triage reports it as full."
