# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.app.health
title: Application health
description: Is the application healthy, according to its configured source?
details: |
  It reads the [release-state file](../files/release-state.md).
effect: read
deadline: status
sealed: true
evidence: [release]
input: {}

statuses:
  UNAVAILABLE: No release-state file is configured, or it gave no valid evidence.
  UNKNOWN: The file does not say, or is past the configured maximum age.
  DEGRADED: The file says that the application is not healthy.
  HEALTHY: The file says that it is.

output:
  applicationId: {type: string or null, doc: The application.}
  provenance: {type: Provenance, inline: true}

limitations:
  - It reports what the source observed, infers nothing from the deployment's status, and names no cause.

examples:
  - it: is healthy when the file says so
    then: {status: HEALTHY, applicationId: shop, source: deploy-script, observedAt: 2026-03-01T08:59:00Z, evidenceAgeSeconds: 60}
  - it: is degraded when the file says so, even after a deployment that succeeded
    given: {release: {state: {applicationHealthy: false}}}
    then: {status: DEGRADED}
  - it: takes no notice of a failed deployment
    given: {release: {state: {deploymentStatus: FAILED}}}
    then: {status: HEALTHY}
  - it: is unknown when the file does not say
    given: {release: {state: {applicationHealthy: null}}}
    then: {status: UNKNOWN, applicationId: shop}
  - it: is unknown past a configured maximum age
    given: {release: {maxEvidenceAgeSeconds: 59}}
    then: {status: UNKNOWN, evidenceAgeSeconds: 60}
  - it: is unavailable when the file is not valid
    given: {release: {gap: INVALID, evidenceAgeSeconds: null, state: null}}
    then: {status: UNAVAILABLE, applicationId: null, source: null, observedAt: null, evidenceAgeSeconds: null}
    says: {summary: guardian doctor}
