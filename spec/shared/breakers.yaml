# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Circuit:
    type: enum
    doc: The state of a circuit breaker.
    values:
      closed: Reads go through.
      open: Reads fail at once.
      half_open: A few reads go through, to see whether the source is back.
  SourceStatus:
    type: enum
    doc: How well a source answers.
    values:
      healthy: It answers.
      degraded: The probe or a recent read failed, or it is recovering.
      unhealthy: Its breaker is open.
