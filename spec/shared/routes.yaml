# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Role:
    type: enum
    doc: What a token may do.
    values: # each may do all that the one before it may
      viewer: Read.
      agent: Also ask the gate for changes.
      supervisor: Also approve and reject, and see and control runs.
  Token:
    type: object
    doc: A token, without its secret.
    fields:
      name: {type: string, doc: What the audit log calls its holder.}
      role: {type: Role}
      createdAt: {type: Time}
      revokedAt: {type: Time or null}
  Problem:
    type: object
    doc: Why a request has no answer.
    fields:
      error: {type: string, doc: In words.}
      detail: {type: string, doc: The same.}
      failure: {type: Failure, optional: true}
  Waiting:
    type: object
    doc: A request that waits for a person.
    fields:
      record: {type: AuditRecord}
      words: {type: string, doc: "All that would happen, a line each."}
  Pending:
    type: object
    doc: The requests that wait.
    fields:
      pending: {type: list of Waiting, doc: Oldest first.}
  HostChoice:
    type: object
    doc: Picks one of the watched hosts.
    fields:
      host: {type: string, optional: true, doc: "Its name in the config. Without it, the first."}
  StreamChoice:
    type: object
    doc: Picks the host whose events are sent.
    fields:
      choice: {type: HostChoice, inline: true}
      access_token: {type: string, optional: true, doc: "The token, for an EventSource, which can send no header."}
  WatchedFleet:
    type: object
    doc: The hosts that are watched.
    fields:
      default: {type: string, doc: The host of a request that names none.}
      status: {type: status, statuses: [CRITICAL, WARNING, UNKNOWN, HEALTHY], doc: The worst of the hosts'. At least WARNING while one's alerts cannot be sent.}
      summary: {type: string, doc: Its reason.}
      hosts:
        type: list of object
        doc: Worst first.
        fields:
          name: {type: string, doc: Its name in the config.}
          groups: {type: list of string, doc: Those that it is in.}
          status: {type: status, statuses: [CRITICAL, WARNING, UNKNOWN, HEALTHY], doc: The verdict of its latest poll. UNKNOWN if that is old.}
          summary: {type: string, doc: Its reason.}
          unreachable: {type: boolean, doc: It cannot be reached over SSH.}
          cautions: {type: list of Caution, doc: Its endpoints that fail.}
          findings: {type: Count, doc: Its root causes.}
          pending: {type: Count, doc: Requests that wait for a person.}
          samples: {type: list of Sample, doc: The latest value of each measure.}
  Rejection:
    type: object
    doc: A person's no.
    fields:
      reason: {type: string, max: 1000, default: "", doc: What the requester is told.}
  AuditQuery:
    type: object
    doc: Picks records.
    fields:
      id: {type: string, default: "", doc: Only this action's.}
      event: {type: AuditEvent, optional: true}
      since: {type: Duration, optional: true, doc: Only those of this last stretch of time.}
      tool: {type: string, default: "", doc: Only this tool's.}
      target: {type: string, default: "", doc: "Only what touches this unit, container or directory. It may hold *."}
      who: {type: string, default: "", doc: Only those with this text in the name of the requester or approver.}
      after: {type: Count, default: 0, doc: Only those with a higher number.}
      before: {type: Count, optional: true, doc: Only those with a lower number.}
      search: {type: string, max: 200, optional: true, doc: "Words that must all be in its id, event, tool, targets, host, rule, reason or people, in any case."}
      order: {type: enum, optional: true, doc: Which come first., values: {oldest: The default., newest: The latest.}}
      limit: {type: integer, min: 1, max: 500, default: 100, doc: The first so many.}
  AuditLine:
    type: object
    doc: One record.
    fields:
      record: {type: AuditRecord}
      text: {type: string, doc: "The record as it was hashed, byte for byte."}
      hash: {type: string, doc: Its link of the chain.}
      news: {type: string, doc: "What it adds to the action's earlier records, in words."}
      subjects: {type: list of string, doc: "The units, containers or files that it is about, by their own names."}
      what: {type: string, doc: "What is done to them, such as restart redis.service."}
  AuditPage:
    type: object
    doc: Part of the audit log.
    fields:
      lines: {type: list of AuditLine, doc: In the query's order.}
      more: {type: boolean, doc: "There are more. Ask again with the last one's number as `after`, or for the newest first as `before`."}
  Anchor:
    type: object
    doc: What to check besides the chain.
    fields:
      anchor: {type: string, max: 128, default: "", doc: A hash from an earlier time that the chain must hold.}
  AuditHead:
    type: object
    doc: The end of a chain that verifies.
    fields:
      records: {type: Count, doc: Its length.}
      hash: {type: string, doc: Its last hash.}

routes:
  dashboard: {route: GET /, doc: The dashboard. The page itself holds nothing of the host., input: HostChoice, media: text/html}
  docs: {route: GET /docs, doc: This reference as a page., media: text/html}
  openApi: {route: GET /openapi.json, doc: This reference as an OpenAPI 3.1 document., media: application/json}
  health: {route: GET /healthz, doc: "200 while polling goes on, whatever the verdict, and 503 otherwise.", media: text/plain}
  whoami: {route: GET /api/whoami, role: viewer, doc: The caller's own token., result: Token}
  status: {route: GET /api/status, role: viewer, doc: What the latest poll saw., input: HostChoice, result: Overview}
  fleet: {route: GET /api/fleet, role: viewer, doc: The verdict of every watched host., result: WatchedFleet}
  map: {route: GET /api/map, role: viewer, doc: "The map as a graph, with the path from each failing site to its root cause.", input: HostChoice, result: MapGraph}
  uptime: {route: GET /api/uptime, role: viewer, doc: An uptime bar for each site., input: UptimeQuery, result: Uptime}
  incidents: {route: GET /api/incidents, role: viewer, doc: List and search incidents., input: IncidentQuery, result: IncidentPage}
  incident: {route: "GET /api/incidents/{id}", role: viewer, doc: "One incident of any watched host, with its evidence.", result: IncidentRecord}
  postMortem: {route: "GET /api/incidents/{id}/postmortem", role: viewer, doc: The same as a post-mortem in Markdown., media: text/markdown}
  testAlert: {route: POST /api/alerts/test, role: supervisor, doc: "Send a test alert to each endpoint, once. `host` may be in the query too.", input: HostChoice, result: AlertTest}
  events:
    route: GET /events
    role: viewer
    doc: Server-sent events. `status` comes at once and after each poll, and `logs` when the journal has new lines.
    input: StreamChoice
    media: text/event-stream
    events: {status: Overview, logs: LogLines}
  metrics: {route: GET /metrics, role: viewer, doc: Verdicts and findings for Prometheus., input: HostChoice, media: text/plain}
  poll: {route: POST /api/poll, role: viewer, doc: "Run a full triage now. `host` may be in the query too.", input: HostChoice, result: Overview}
  listTools: {route: GET /api/tools, role: viewer, doc: "The tools that this token may call, as MCP lists them.", media: application/json}
  call: {route: "POST /api/tools/{name}", role: viewer, doc: "Call a tool. The body is its arguments, of which `host` may be in the query too.", anyTool: true}
  mcp: {route: POST /mcp, role: viewer, doc: "MCP over streamable HTTP, without sessions.", media: text/event-stream}
  remediate: {route: POST /api/agent-remediate, role: agent, doc: "Ask the gate for a named fix. `host` may be in the query or the body.", tool: execute_environment_fix}
  pending: {route: GET /api/pending, role: viewer, doc: The requests that wait for a person., result: Pending}
  approve: {route: "POST /api/actions/{id}/approve", role: supervisor, doc: Approve a request and carry it out., result: ActionReport}
  reject: {route: "POST /api/actions/{id}/reject", role: supervisor, doc: Reject a request., input: Rejection, result: ActionReport}
  audit: {route: GET /api/audit, role: viewer, doc: Read the audit log., input: AuditQuery, result: AuditPage}
  verify: {route: GET /api/audit/verify, role: viewer, doc: Check the audit log's chain., input: Anchor, result: AuditHead}

  openRun: {route: POST /api/runs, role: agent, doc: Open a supervised run., input: RunOpening, result: RunSummary}
  step: {route: "POST /api/runs/{run_id}/steps", role: agent, doc: "Report a call before it is made, and get a decision.", input: StepReport, result: StepDecision}
  stepResult: {route: "POST /api/runs/{run_id}/steps/{step_no}/result", role: agent, doc: "Report its result, and get what the agent may see.", input: StepResult, result: StepOutcome}
  closeRun: {route: "POST /api/runs/{run_id}/close", role: agent, doc: End a run., input: RunClosing, result: RunSummary}
  scripts: {route: GET /scripts, role: supervisor, doc: List the demonstrations., result: Scripts}
  demo: {route: POST /runs, role: supervisor, doc: Start a demonstration., input: ScriptChoice, result: RunSummary}
  resetDemo: {route: POST /api/demo/reset, role: supervisor, doc: "End and forget the demonstrations, so that their agent has its starting trust again.", result: Done}
  policy: {route: "GET /policy", role: supervisor, tool: get_policy}
  agents: {route: "GET /agents", role: supervisor, tool: list_agents}
  agent: {route: "GET /agents/{agent_id}", role: supervisor, tool: get_agent_trust}
  runs: {route: "GET /runs", role: supervisor, tool: list_runs}
  run: {route: "GET /runs/{run_id}", role: supervisor, tool: get_run, with: {steps: 10000}}
  pauseRun: {route: "POST /runs/{run_id}/pause", role: supervisor, tool: pause_run}
  resumeRun: {route: "POST /runs/{run_id}/resume", role: supervisor, tool: resume_run}
  killRun: {route: "POST /runs/{run_id}/kill", role: supervisor, tool: kill_run}
  approveRun: {route: "POST /runs/{run_id}/approve", role: supervisor, tool: approve_action}
  rejectRun: {route: "POST /runs/{run_id}/reject", role: supervisor, tool: reject_action}
  memory: {route: "PATCH /runs/{run_id}/memory", role: supervisor, tool: edit_run_memory}
  override: {route: "POST /runs/{run_id}/override", role: supervisor, tool: override_tool_call}

webhooks:
  alert: Alert
