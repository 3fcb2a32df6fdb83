# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_certificates
title: Certificates
description: TLS certificates, when they expire, and whether their keys match.
details: |
  It reads those in `triage.certificates` of the [config](../files/config.md), those of `https` checks, those that nginx's
  config or a service's command line names, and `/etc/letsencrypt/live`. A private key is read only to compare its public half.
effect: read
deadline: query
evidence: [clock, certificates]
input: {}
statuses:
  CRITICAL: One that is in use is not valid now, or does not match its key.
  WARNING: One expires soon, or one in certbot's folder is at fault.
  UNKNOWN: One could not be read.
  UNAVAILABLE: None was found.
  HEALTHY: All are valid.
thresholds:
  certificateDays: {within: HEALTHY, crossed: WARNING}
output:
  certificates:
    type: list of object
    doc: The soonest to expire first. At most 50.
    fields:
      certificate: {type: Certificate, inline: true}
      daysLeft: {type: number or null, doc: Negative once it has expired.}
      problem: {type: string, optional: true, doc: What is wrong with it.}
  omitted: {type: Count, doc: Certificates left off.}
limitations:
  - Dates and keys only. Chains, names and revocation are not checked.
examples:
  - it: says how to add some when it finds none
    then: {status: UNAVAILABLE}
    says: {summary: triage.certificates}
  - it: is healthy when all are valid
    given: {certificates: {certificates: [&good {source: /a.pem, origin: config, notAfter: 2026-04-30T09:00:00.000Z}]}}
    then: {status: HEALTHY, certificates: [{daysLeft: 60}]}
  - it: puts an expired one first
    given: {certificates: {certificates: [*good, {source: /b.pem, origin: service, notAfter: 2026-02-27T21:00:00.000Z}]}}
    then: {status: CRITICAL, certificates: [{source: /b.pem, daysLeft: -1.5}, {source: /a.pem}]}
  - it: warns of one that expires tomorrow
    given: {certificates: {certificates: [{source: /b.pem, origin: certbot, notAfter: 2026-03-02T09:00:00.000Z}]}}
    then: {status: WARNING}
  - it: is unknown when one cannot be read
    given: {certificates: {certificates: [*good, {source: /b.pem, origin: certbot, gap: DENIED}]}}
    then: {status: UNKNOWN, certificates: [{source: /b.pem, daysLeft: null}, {source: /a.pem}]}
