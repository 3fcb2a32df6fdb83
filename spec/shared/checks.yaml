# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Check:
    type: object
    doc: What one configured check saw.
    fields:
      name: {type: string, doc: What results call it.}
      kind: {type: enum, doc: What it checks., values: {http: A URL., tcp: A port., unit: A unit., container: A container.}}
      gap: {type: Gap or null, doc: Why the address or the source did not answer.}
      httpStatus: {type: integer or null, doc: The answer.}
      wantStatus: {type: integer or null, doc: The only answer that passes.}
      endpoint: {type: string, default: "", doc: The host and port of an HTTP or TCP check.}
      target: {type: string, default: "", doc: The unit or container as it was configured.}
      unit: {type: Unit or null}
      container: {type: Container or null, doc: Null if there is none of that name.}
  Checks:
    type: object
    doc: A run of the configured checks.
    fields:
      applicationId: {type: string or null, doc: From the config.}
      observedAt: {type: Time}
      results: {type: list of Check, doc: Empty if none is configured.}

evidence:
  checks:
    type: Checks
    typical: {applicationId: shop, observedAt: 2026-03-01T09:00:00.000Z, results: []}
