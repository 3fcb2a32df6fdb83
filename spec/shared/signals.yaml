# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Signal:
    type: object
    doc: One tool's verdict as part of a wider answer.
    fields:
      category:
        type: enum
        doc: What the signal is about.
        values:
          VPS_HEALTH: Host health
          CAPACITY: Capacity
          APPLICATION_HEALTH: Application
          DEPLOYMENT: Deployment
          DOCKER: Containers
      source: {type: string or null, doc: Which source spoke. The host is local-node-os.}
      status:
        type: status
        doc: The verdict.
        statuses: [HEALTHY, DEGRADED, OK, PRESSURED, IN_FLIGHT, PENDING, FAILED, UNKNOWN, UNAVAILABLE]
      summary: {type: string, doc: The verdict in words.}
