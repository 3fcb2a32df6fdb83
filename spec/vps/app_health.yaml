# yaml-language-server: $schema=../../gen/schemas/spec/tool.json
name: engineering.app.health
title: Application health
description: Is the application healthy, according to its configured source?
details: |
  It reads the [release-state file](../files/release-state.md) if one is set, and otherwise runs the
  [checks in the config](../../evidence.md#application-checks).
effect: read
deadline: status
sealed: true
evidence: [release, checks]
input: {}

statuses:
  UNAVAILABLE: The release-state file gave no valid evidence, or there is neither a file nor a check.
  DEGRADED: The file says that the application is not healthy, or a check failed.
  UNKNOWN: The file does not say or is past the configured maximum age, or a check could not be made.
  HEALTHY: The file says that the application is healthy, or every check passed.

thresholds:
  restartLoopSeconds: {within: HEALTHY, crossed: DEGRADED}

output:
  applicationId: {type: string or null, doc: The application.}
  checks:
    type: list of object
    doc: Each check that was run.
    fields:
      name: {type: string, doc: From the config.}
      status: {type: status, statuses: [HEALTHY, DEGRADED, UNKNOWN], doc: Its verdict.}
      detail: {type: string, doc: What was seen.}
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
  - it: is healthy when every check passes
    given:
      release: &noFile {gap: NOT_CONFIGURED, state: null}
      checks:
        results:
          - {name: site, kind: http, httpStatus: 302}
          - {name: login, kind: http, httpStatus: 401, wantStatus: 401}
          - {name: db, kind: tcp}
          - {name: job, kind: unit, unit: {loadState: loaded, activeState: inactive, type: oneshot, result: success, hasRun: true}}
          - {name: web, kind: container, container: {state: running, upSeconds: 9000}}
    then: {status: HEALTHY, source: config-checks, applicationId: shop, evidenceAgeSeconds: 0}
  - it: is degraded by any check that fails, even if another cannot be made
    given:
      release: *noFile
      checks:
        results:
          - {name: site, kind: http, httpStatus: 502}
          - {name: db, kind: tcp, gap: TIMED_OUT}
          - {name: job, kind: unit, unit: {loadState: not-found, activeState: inactive}}
          - {name: gone, kind: container}
          - {name: done, kind: container, container: {state: exited}}
          - {name: web, kind: container, gap: DENIED}
    then:
      status: DEGRADED
      checks: [{status: DEGRADED}, {status: DEGRADED}, {status: DEGRADED}, {status: DEGRADED}, {status: DEGRADED}, {status: UNKNOWN}]
    says: {summary: HTTP 502}
  - it: is unknown when a check cannot be made
    given: {release: *noFile, checks: {results: [{name: db, kind: tcp}, {name: api, kind: unit, gap: TIMED_OUT}]}}
    then: {status: UNKNOWN}
  - it: lets a file that is set win over the checks, even when it is not valid
    given: {release: {gap: INVALID, state: null}, checks: {results: [{name: db, kind: tcp}]}}
    then: {status: UNAVAILABLE, checks: []}
  - it: does not take a check that was cut short for one that failed
    given: {release: {gap: NOT_CONFIGURED, state: null}, checks: {results: [{name: db, kind: tcp, gap: CANCELLED}]}}
    then: {status: UNKNOWN}
