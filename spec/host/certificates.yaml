# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: host_certificates
title: Certificates
description: "TLS certificates: expiry, the one each site really serves, and what renews it."
details: |
  It reads those in `triage.certificates` of the [config](../files/config.md), those of `https` checks, those that nginx's
  config or a service's command line names, and `/etc/letsencrypt/live`. A private key is read only to compare its public half.
  Each TLS site gets one [probe](../../triage.md#probes). [Certificates](../../questions.md#certificates) explains each verdict.
effect: read
deadline: query
evidence: [clock, certificates, renewals, jobs]
input: {}
statuses:
  CRITICAL: One that is in use is not valid now, or a site serves one for another name.
  WARNING: One expires soon, does not match its key, is not being renewed, or is not the one that its site serves.
  UNKNOWN: One could not be read, a site gave none, or it is not known whether one is being renewed.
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
      renewal: {type: Renewal, optional: true, doc: Left out for an endpoint and for a file that could not be read.}
  omitted: {type: Count, doc: Certificates left off.}
  sites:
    type: list of object
    doc: What each TLS site serves. Those with a problem come first. At most 50.
    fields:
      site: {type: string, doc: Its name and port.}
      server: {type: string, doc: What serves it.}
      file: {type: string, optional: true, doc: The certificate that its config names.}
      sameAsFile: {type: boolean, optional: true, doc: It serves that very certificate. Left out if either is not known.}
      names: {type: list of string, optional: true, doc: "Those of the served one, unless it is the file's."}
      issuer: {type: string, optional: true, doc: "Who signed the served one, unless it is the file's."}
      daysLeft: {type: number, optional: true, doc: Of the served one.}
      problem: {type: string, optional: true, doc: "What is wrong, or why it was not asked."}
      renewal: {type: Renewal, optional: true, doc: For a certificate that Caddy or Traefik keeps itself.}
  sitesOmitted: {type: Count, optional: true, doc: Sites left off.}
limitations:
  - Chains and revocation are not checked.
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
  - it: says that nothing renews one that was bought
    given: {certificates: {certificates: [*good]}}
    then: {status: HEALTHY, certificates: [{renewal: {by: nothing}}]}
    says: {summary: Nothing renews /a.pem}
  - it: warns when nothing renews one of Let's Encrypt
    given: {certificates: {certificates: [{<<: *good, issuer: Let's Encrypt}]}}
    then: {status: WARNING, certificates: [{renewal: {by: nothing}}]}
  - it: does not say so when it could not look everywhere
    given: {certificates: {certificates: [{<<: *good, issuer: Let's Encrypt}]}, renewals: {omissions: [{what: /root/.acme.sh, gap: DENIED}]}}
    then: {status: UNKNOWN, certificates: [{renewal: {by: unknown}}]}
  - it: shows a site that serves its file, and the timer that renews it
    given:
      certificates: &live {certificates: [&shop {<<: *good, source: /le/live/shop/fullchain.pem, fingerprint: aa, names: [shop.example]}]}
      jobs: &timer {jobs: [{name: certbot.timer, service: certbot.service, result: success}]}
      renewals:
        sites:
          - &site
            endpoint: shop.example:443
            host: shop.example
            server: {type: unit, name: nginx.service}
            files: [/le/live/shop/fullchain.pem]
            certificate: &served {fingerprint: aa, coversName: true, notBefore: 2026-01-30T09:00:00.000Z, notAfter: 2026-04-30T09:00:00.000Z}
        renewers:
          - &certbot {tool: certbot, config: /le/renewal/shop.conf, paths: [/le/live/shop], jobs: [certbot.timer],
              last: {at: 2026-03-01T03:00:00.000Z, outcome: not_due}}
    then:
      status: HEALTHY
      sites: [{site: "shop.example:443", sameAsFile: true, daysLeft: 60}]
      certificates: [{renewal: {by: certbot, job: certbot.timer, jobState: succeeded, last: {outcome: not_due}}}]
  - it: warns of a site that serves another one than its file
    given: {certificates: *live, renewals: {sites: [{<<: *site, certificate: {<<: *served, fingerprint: bb}}]}}
    then: {status: WARNING, sites: [{sameAsFile: false}]}
    says: {summary: reload}
  - it: is critical when the served one has expired, though the file is fine
    given: {certificates: *live, renewals: {sites: [{<<: *site, certificate: {<<: *served, fingerprint: bb, notAfter: 2026-02-28T09:00:00.000Z}}]}}
    then: {status: CRITICAL, sites: [{daysLeft: -1}]}
  - it: is critical when a site serves one for another name
    given: {certificates: *live, renewals: {sites: [{<<: *site, certificate: {<<: *served, coversName: false, names: [blog.example]}}]}}
    then: {status: CRITICAL}
  - it: is unknown when a site gives none
    given: {certificates: *live, renewals: {sites: [{<<: *site, certificate: null}]}}
    then: {status: UNKNOWN}
  - it: says that no site was asked when probes are off
    given: {certificates: *live, renewals: {sites: [{<<: *site, certificate: null, gap: NOT_CONFIGURED}]}}
    then: {status: HEALTHY}
    says: {summary: 1 site was not asked}
  - it: gives the error of a renewal that failed
    given:
      certificates: *live
      jobs: *timer
      renewals: {renewers: [{<<: *certbot, last: {at: 2026-03-01T03:00:00.000Z, outcome: failed, error: Some challenges have failed.}}]}
    then: {status: WARNING}
    says: {summary: Some challenges have failed}
  - it: warns when certbot's only job cannot run
    given:
      certificates: *live
      jobs: {jobs: [{name: certbot.timer, service: certbot.service, disabled: true}]}
      renewals: {renewers: [*certbot]}
    then: {status: WARNING, certificates: [{renewal: {jobState: disabled}}]}
  - it: warns when acme.sh is past its own date
    given: {certificates: *live, jobs: *timer, renewals: {renewers: [{<<: *certbot, tool: acme_sh, dueAt: 2026-02-20T03:00:00.000Z}]}}
    then: {status: WARNING}
  - it: knows that Caddy renews its own
    given: {renewals: {sites: [&caddy {<<: *site, engine: caddy, files: []}]}}
    then: {status: HEALTHY, sites: [{renewal: {by: caddy, last: {outcome: renewed}}}]}
  - it: warns when Caddy should have renewed by now
    given: {renewals: {sites: [{<<: *caddy, certificate: {<<: *served, notBefore: 2025-12-20T09:00:00.000Z, notAfter: 2026-03-20T09:00:00.000Z}}]}}
    then: {status: WARNING}
  - it: is unknown when sites may be hidden
    given: {renewals: {unseenSites: [{what: containers, gap: TIMED_OUT}]}}
    then: {status: UNKNOWN}
    says: {summary: may be missing}
