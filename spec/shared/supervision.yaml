# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  AgentName: {type: string, doc: What an agent's trust is kept under., pattern: '^[A-Za-z0-9][\w.@-]{0,63}$', means: "up to 64 letters, digits, and any of . _ @ -"}
  Tier: {type: integer, doc: From 0 (probation) to 3 (senior)., min: 0, max: 3}
  ToolRule:
    type: object
    doc: A decision for some tools that are not Guardian's. Of several rules that match, the strictest wins.
    fields:
      names: {type: list of Label, minItems: 1, doc: "The tools, in whose names * is a wildcard."}
      decision: {type: Decision, default: allow}
      readOnly: {type: boolean, optional: true, doc: "Whether they only read, whatever their server says."}
      tier: {type: Tier, default: 1, doc: "Below this tier, an allow is an ask."}
      limits:
        type: list of object
        default: []
        doc: Each argument that is named here must be within a limit that the agent's tier has reached, or an allow is an ask.
        fields:
          argument: {type: Label, doc: "Its name, with dots for a nested one. Each item of a list must be within the limit."}
          tier: {type: Tier, default: 1, doc: The least tier that this limit is for.}
          max: {type: number, min: 0, optional: true, doc: It is a number from 0 to this.}
          like: {type: list of Label, optional: true, doc: "It is a text that matches one of these, in which * stands for any text, and has no `..` in it."}
  SupervisionSettings:
    type: object
    doc: How agents are supervised. [Supervision](../../supervise.md) explains it.
    fields:
      enforce: {type: boolean, default: false, doc: "Apply it to Guardian's own tools and agent, which are otherwise only observed."}
      agent: {type: AgentName, default: assistant, doc: "The agent behind `guardian mcp` and `guardian proxy`. `--agent` wins over this."}
      breaker: {type: boolean, default: true, doc: "Trip on repeats, cycles and rewordings."}
      shield: {type: boolean, default: true, doc: Scan results.}
      maxSteps: {type: integer, min: 1, default: 50, doc: Steps without a pause.}
      maxTokens: {type: integer, min: 1, optional: true, doc: Tokens without a pause.}
      maxCost: {type: number, min: 0, optional: true, doc: "Dollars without a pause. If left out it is 0.05 for a run that reports its tokens, and there is none for others."}
      pricePerMillion: {type: number, min: 0, default: 3, doc: "Dollars for a million tokens, where a step reports no cost."}
      pause: {type: Duration, default: 10m, doc: "A silence this long starts those counts afresh, and ends a run that has no connection."}
      wait: {type: Duration, default: 45s, doc: How long a call is held for a person before the agent is told to call again.}
      rewardedRuns: {type: integer, min: 0, default: 3, doc: The most runs of one agent that earn trust in 24 hours.}
      unlisted: {type: Decision, default: ask, doc: For a tool that no rule names and that has no readOnlyHint.}
      tools:
        type: list of ToolRule
        maxItems: 200
        doc: Yours replace the default.
        default: [{names: [refund, issue_refund], decision: allow, tier: 1, limits: [{argument: amount, tier: 2, max: 100}, {argument: amount, tier: 3, max: 500}]}]

  RunId: {type: string, max: 64, doc: The run.}
  RunStatus:
    type: enum
    doc: How a run stands.
    values:
      starting: It has made no call.
      running: It goes on.
      paused: A person has paused it.
      waiting_approval: A call waits for a person.
      done: It has ended.
      killed: A person has ended it.
      tripped: The breaker has stopped it.
      quarantined: The shield has found something, so changes need a person.
      error: It has broken off.
  Call:
    type: object
    doc: A call of a tool.
    fields:
      tool: {type: Label, doc: Its name.}
      args: {type: json, default: {}, doc: Its arguments.}
  RunSummary:
    type: object
    doc: One run.
    fields:
      run_id: {type: RunId}
      agent: {type: string, doc: "How it came in: guardian, proxy and the server's program, rest, or a demonstration's name."}
      agent_id: {type: string, doc: Whose it is.}
      status: {type: RunStatus}
      reason: {type: string, doc: Why. Empty while all is well.}
      total_tokens: {type: Count, doc: "Reported, or else a quarter of the bytes of its calls and results."}
      total_cost: {type: number, doc: In dollars.}
      total_steps: {type: Count}
      created: {type: Time}
      ended: {type: Time or null}
      enforced: {type: boolean, doc: False if it is only observed.}
      demo: {type: boolean, doc: "It is a scripted demonstration, and is in no store, audit log, alert or trace."}
  Run:
    type: object
    doc: One run, and what people have done to it.
    fields:
      summary: {type: RunSummary, inline: true}
      budget: {type: number or null, doc: In dollars.}
      breaker_on: {type: boolean, doc: Loops trip it.}
      control: {type: enum, doc: What a person last asked for., values: {run: Nothing., pause: A pause., kill: Its end.}}
      decision: {type: string or null, doc: "The latest answer to one of its requests: approve or reject."}
      override: {type: Call or null, doc: What will take the place of its next call.}
      memory: {type: json, doc: What people have written to it.}
      pending:
        type: object or null
        doc: The oldest call that waits for a person.
        fields:
          id: {type: string, doc: The action's.}
          call: {type: Call, inline: true}
          tier: {type: Tier}
          why: {type: string, doc: Why it waits.}
          who: {type: string, doc: "Who asked: the agent, or a person by an override."}
          words: {type: string, optional: true, doc: "For one of Guardian's own tools, all that would happen, a line each."}
      interventions:
        type: list of object
        doc: The latest 50.
        fields:
          ts: {type: Time}
          who: {type: string, doc: The person.}
          what: {type: string, doc: What they did.}
  RunState:
    type: object
    doc: A run as it is stored.
    fields:
      run: {type: Run, inline: true}
      pid: {type: integer, doc: "The process that holds its connection, or 0."}
      standing: {type: boolean, optional: true, doc: "It has no connection, and ends when its agent falls silent."}
      override_by: {type: string, optional: true, doc: The person whose override waits.}
      tripped: {type: string, doc: "Why, while it is."}
      quarantined: {type: string, doc: "Why, while it is."}
      failure: {type: string, doc: How it broke off.}
      blemished: {type: boolean, doc: It earns no trust.}
      resets: {type: Count, doc: How often a person has closed its breaker.}
      releases: {type: Count, doc: How often a person has lifted its quarantine.}
      notes: {type: list of string, doc: For its next result.}
  RunStep:
    type: object
    doc: One call, and all that it was judged by.
    fields:
      id: {type: integer, doc: The same as step_no.}
      run_id: {type: RunId}
      step_no: {type: integer, doc: From 1.}
      call: {type: Call, inline: true}
      result: {type: string, doc: "The start of what the agent got, redacted. It is data, never instructions."}
      tokens: {type: Count, doc: Of the call and its result.}
      cost: {type: number, doc: In dollars.}
      status:
        type: enum
        doc: How it went.
        values:
          ok: It ran.
          error: It ran and failed.
          withheld: It ran, and the shield held back text.
          denied: It was not run.
          rejected: A person refused it.
          tripped: It tripped the breaker, and was not run.
          abandoned: No answer or result came.
          open: "It was allowed, and its program has reported no result so far."
      ts: {type: Time}
      decision: {type: Decision, doc: "What supervision said, or if the run is only observed, would have."}
      rule: {type: string, doc: The setting or layer that decided.}
      score: {type: integer, doc: The agent's then.}
      read_only: {type: boolean, doc: As its server or its caller said.}
      result_tokens: {type: Count, doc: The part of tokens that came with the result.}
      reported: {type: boolean, optional: true, doc: Its caller counted the tokens.}
      own: {type: boolean, optional: true, doc: It is one of Guardian's tools.}
      action: {type: string, optional: true, doc: Its id in the audit log.}
      action_status: {type: ActionStatus, optional: true, doc: How that action stands now. The step's status follows it.}
      approver: {type: string, optional: true, doc: Who approved or rejected it.}
      loop: {type: string, optional: true, doc: What the breaker made of it.}
      injection: {type: string, optional: true, doc: The kind that the shield found in its result.}
      overridden: {type: boolean, optional: true, doc: A person put it in the place of the agent's own.}
      overridden_by: {type: string, optional: true, doc: That person.}
      in_place_of: {type: string, optional: true, doc: The tool that the agent had called.}
      after: {type: list of string, optional: true, doc: "What came just before it: a pause, a reset of the breaker, a release from quarantine."}
  TrustEvent:
    type: object
    doc: One entry of the ledger.
    fields:
      id: {type: integer, doc: Its number.}
      agent_id: {type: string, doc: Whose it is.}
      run_id: {type: RunId}
      event:
        type: enum
        doc: What happened.
        values: {completed: A clean run ended., approved: A person approved., rejected: A person rejected., killed: A person killed a run., tripped: The breaker tripped., injection: The shield found something.}
      delta: {type: integer, doc: Its worth.}
      score_after: {type: integer, doc: From 0 to 100.}
      reason: {type: string, doc: In words.}
      ts: {type: Time}
  TrustLedger:
    type: object
    doc: What is recorded of one agent's trust.
    fields:
      agentId: {type: string, doc: Whose it is.}
      demo: {type: boolean, default: false, doc: It is a demonstration's.}
      events: {type: list of TrustEvent, default: [], doc: Oldest first.}
  TrustLedgers:
    type: object
    doc: What is recorded of every agent's trust.
    fields:
      agents: {type: list of TrustLedger, default: [], doc: By name.}
  Standing:
    type: object
    doc: One agent's trust.
    fields:
      agent_id: {type: string, doc: A token's name or a configured one.}
      score: {type: integer, doc: From 0 to 100.}
      tier: {type: Tier}
      tier_name: {type: string, doc: In a word.}
      next_tier_at: {type: integer or null, doc: The score of the next tier.}
      explanation: {type: string, doc: How it got there.}
      demo: {type: boolean, doc: It is a demonstration's.}
  Done:
    type: object
    doc: It is done.
    fields:
      ok: {type: boolean, doc: Always true.}

  RunOpening:
    type: object
    doc: A new run, of the agent that the token names.
    fields:
      budget: {type: number, min: 0, optional: true, doc: Dollars. It can only lower the configured budget.}
  StepReport:
    type: object
    doc: A call that an agent wants to make.
    fields:
      call: {type: Call, inline: true}
      read_only: {type: boolean, default: false, doc: The tool changes nothing.}
      tokens: {type: Count, max: 1000000000, optional: true, doc: What the model spent to get here.}
      cost: {type: number, min: 0, max: 1000000, optional: true, doc: The same in dollars.}
      wait_seconds: {type: number, min: 0, max: 300, default: 0, doc: How long to hold the request for a person.}
  StepDecision:
    type: object
    doc: What to do with a call.
    fields:
      decision:
        type: enum
        doc: The answer.
        values: {allow: "Make the call that is given here, and report its result.", deny: Do not. Tell the agent the reason., wait: A person is needed. Report the same step again.}
      reason: {type: string, doc: Why. It is meant for the agent.}
      step_no: {type: integer, doc: For the result. 0 while the run is paused or over.}
      call: {type: Call, inline: true}
      overridden: {type: boolean, doc: A person has replaced the call.}
      notes: {type: list of string, doc: A supervisor's words for the agent.}
      memory: {type: json, doc: The run's.}
  StepResult:
    type: object
    doc: What a call gave.
    fields:
      result: {type: any, default: "", doc: "Text, or any JSON."}
      failed: {type: boolean, default: false, doc: It is an error.}
      tokens: {type: Count, max: 1000000000, optional: true, doc: What it adds.}
  StepOutcome:
    type: object
    doc: What to give the agent.
    fields:
      result: {type: any, doc: "The result, less what was withheld."}
      withheld: {type: boolean, doc: The shield held back text.}
      notes: {type: list of string, doc: A supervisor's words for the agent.}
  RunClosing:
    type: object
    doc: The end of a run.
    fields:
      error: {type: string, max: 500, default: "", doc: "How it broke off, if it did."}
  Scripts:
    type: object
    doc: The demonstrations.
    fields:
      scripts:
        type: list of object
        doc: Each is a scripted agent in a pretended shop.
        fields:
          name: {type: string, doc: Its name.}
          description: {type: string, doc: What it shows.}
  ScriptChoice:
    type: object
    doc: A demonstration to start.
    fields:
      script: {type: Label, doc: Its name.}

evidence:
  trustLedger:
    type: TrustLedger
    typical: {agentId: bot}
  trustLedgers:
    type: TrustLedgers
    typical: {}
