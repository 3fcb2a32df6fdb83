# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Request:
    type: object
    doc: A call of a tool that changes something.
    fields:
      tool: {type: string, doc: The tool.}
      targets: {type: list of string, doc: "The units, the container or the fix, as they were asked for."}
      now: {type: boolean, optional: true, doc: Also start or stop.}
      arguments: {type: json, optional: true, doc: "Its other arguments, where they differ from their defaults."}
  TargetType:
    type: enum
    doc: What is changed.
    values: {unit: A unit., container: A container., directory: A directory., journal: The journal., manager: systemd itself., call: A call of another program's tool.}
  Touch:
    type: object
    doc: One thing that an action would do.
    fields:
      verb: {type: Verb}
      type: {type: TargetType, optional: true, doc: "Set for a job that is a part of another action, such as the reload after an edit."}
      name: {type: string, doc: "To what: its own name, and no alias."}
      aliases: {type: list of string, optional: true, doc: A unit's other names.}
      through: {type: string, optional: true, doc: The unit that leads to this. Absent for what was asked for.}
      oneshot: {type: boolean, optional: true, doc: It is a job that runs and ends.}
      later: {type: boolean, optional: true, doc: "It may happen later: at a boot, on a trigger, or when a unit ends."}
      hazard: {type: string, optional: true, doc: "What makes it dangerous, besides its name."}
  Step:
    type: object
    doc: What one target of a request comes to.
    fields:
      asked: {type: string, doc: As it was asked for.}
      type: {type: TargetType}
      name: {type: string, doc: Its own name.}
      id: {type: string, optional: true, doc: "A container's id, the size that the journal is cut to, or the hash of a call's arguments."}
      verbs: {type: list of Verb, doc: "What is done to it, in order."}
      running: {type: boolean, doc: It is neither stopped nor failed.}
      touches: {type: list of Touch, doc: All that would happen.}
      problem: {type: string, optional: true, doc: Why it cannot be done.}
      detail: {type: string, optional: true, doc: "How much a directory or the journal holds, or a call's arguments."}
      binding: {type: string, optional: true, doc: "What an approval is bound to, such as a file's hash."}
      notice: {type: Notice, inline: true}
      kept:
        type: object
        optional: true
        doc: What an undo needs.
        fields:
          by: {type: string, doc: The tool whose undo reads it.}
          data: {type: json, doc: As that tool's spec says.}
  ActionStatus:
    type: enum
    doc: How an action stands.
    values:
      DONE: It ran, and fresh evidence shows that it worked.
      FAILED: It ran, and did not work.
      UNKNOWN: "Outcome unknown: it began, and was interrupted or ran out of time. It is not tried again."
      RUNNING: It is under way.
      PENDING: It waits for a person.
      APPROVED: A person has approved a call of another program's tool, which the agent has yet to make.
      REFUSED: The gate refused it. Nothing was changed.
      REJECTED: A person rejected it. Nothing was changed.
      EXPIRED: Nobody approved it in time. Nothing was changed.
      DRY_RUN: Nothing was changed.
  UnfinishedJob:
    type: object
    doc: A job of systemd's that outlasted its action.
    fields:
      unit: {type: string, doc: Whose job it is.}
      seenAt: {type: Time, doc: When it was last seen running.}
  Outcome:
    type: object
    doc: How it went for one target.
    fields:
      success: {type: boolean, doc: "It was done and verified. Never true in a dry run."}
      status: {type: ActionStatus}
      action: {type: string, optional: true, doc: "What was done, such as started or enabled+started."}
      error: {type: string, optional: true, doc: Why it was not.}
      state: {type: string, optional: true, doc: "What the evidence shows afterwards, or in a dry run now."}
      output: {type: string, optional: true, multiline: true, doc: "The last 20 lines that a fix's command printed, redacted."}
      verified: {type: Verification, optional: true}
      diagnosis: {type: list of Finding, optional: true, doc: "Triage's findings about a failure, root cause first."}
      unfinished: {type: UnfinishedJob, optional: true, doc: "Set until the job's end is known, which action_status then gives."}
  ActionResult:
    type: object
    doc: One target's outcome, and the decision behind it.
    fields:
      outcome: {type: Outcome, inline: true}
      id: {type: string, optional: true, doc: For action_status and the audit log. A dry run has none.}
      decision: {type: Decision, doc: For the request as a whole.}
      rule: {type: string, doc: The setting or rule that decided.}
      touches: {type: list of Touch, optional: true, doc: "All that would happen: in a dry run, and while it waits for a person."}
      notice: {type: Notice, inline: true}
      approver: {type: string, optional: true, doc: Who approved or rejected it.}
      warning: {type: string, optional: true, doc: That permissions are bypassed.}
  UnitActionResult:
    type: object
    doc: How it went for one unit.
    fields:
      unit: {type: string, doc: Its own name.}
      result: {type: ActionResult, inline: true}
  TargetResult:
    type: object
    doc: How it went for one target.
    fields:
      target: {type: string, doc: Its own name.}
      result: {type: ActionResult, inline: true}
  Acted:
    type: object
    doc: The gate's answer for one target, before a tool gives it its own shape.
    fields:
      asked: {type: string, doc: As it was asked for.}
      name: {type: string, doc: Its own name.}
      result: {type: ActionResult}
  ActionReport:
    type: object
    doc: How an action stands.
    fields:
      id: {type: string, doc: The action's.}
      status: {type: ActionStatus}
      request: {type: Request, inline: true}
      requestedAt: {type: Time}
      results:
        type: list of object
        doc: One for each target.
        fields:
          target: {type: string, doc: Its own name.}
          result: {type: ActionResult, inline: true}
  Origin:
    type: object
    doc: Where the requester's policy came from, so that it can be read again at approval.
    fields:
      config: {type: string, doc: The config file. Empty for none.}
      variables: {type: list of string, doc: "The SYSTEMD_MCP_ALLOW_* variables and SYSTEMD_MCP_SSH_HOST, each as NAME=value."}
      host: {type: string, optional: true, doc: Whose policy it is. Absent for the machine that Guardian runs on.}
      route: {type: string, optional: true, doc: "That host's address, and the ssh_config file if one is set."}
  AuditEvent:
    type: enum
    doc: What happened.
    values:
      refused: The gate refused.
      asked: It waits for a person.
      approved: A person approved.
      rejected: A person rejected.
      expired: "Nobody answered in time, an approval was not used in time, or the request was withdrawn."
      intent: It is about to run.
      outcome: "It has run, or was interrupted. A job that outlasts its action gets a second outcome when it ends."
      control: "A person took control of a supervised run: overrode a call, paused, resumed or killed it, or edited its memory."
  AuditRecord:
    type: object
    doc: One record of the audit log.
    fields:
      seq: {type: integer, doc: Its place from 1.}
      time: {type: Time}
      id: {type: string, doc: The action's.}
      event: {type: AuditEvent}
      who: {type: string, doc: The requester.}
      run: {type: string, optional: true, doc: The supervised run that it came from.}
      host: {type: string, optional: true, doc: The host that it is about. Absent for the machine that Guardian runs on.}
      request: {type: Request, inline: true}
      decision: {type: Decision}
      rule: {type: string, doc: The setting or rule that decided.}
      reason: {type: string, optional: true, doc: Why it was refused or rejected.}
      approver: {type: string, optional: true, doc: Who approved or rejected it.}
      askedAt: {type: Time, optional: true, doc: When the request was first resolved.}
      steps: {type: list of Step, doc: What the request came to.}
      until: {type: Time, optional: true, doc: "When a request expires, or by when an action will have ended."}
      origin: {type: Origin, optional: true}
      pid: {type: integer, optional: true, doc: The process that acts.}
      outcomes: {type: list of Outcome, optional: true, doc: One for each step.}

  Environment:
    type: object
    doc: The CPUs' use, and what the named fixes act on. Triage has it only while guardian serve is polling.
    fields:
      cpuPercent: {type: number or null, doc: "Of all CPUs, in a short sample."}
      cacheBytes: {type: integer or null, doc: In the directory of the fix clear_cache.}
      cacheGap: {type: Gap or null, doc: Why that directory could not be measured.}
      targets: {type: list of Check, doc: The unit or container of each fix that has one. A check's name is the fix's.}
      fixes: {type: list of string, doc: Those that the policy could allow.}

evidence:
  environment:
    type: Environment
    typical: {cpuPercent: 12.34, targets: [], fixes: []}
