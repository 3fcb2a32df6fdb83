# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Silence:
    type: object
    doc: Mutes alerts and the remediation agent for a while. What it covers is still recorded, and still counts in the verdict.
    fields:
      id: {type: string, doc: Of the action that made it.}
      host: {type: string, optional: true, doc: Absent for the machine that Guardian runs on.}
      subject: {type: string, doc: "The name of a finding's subject, in which * stands for any text."}
      kind: {type: string, optional: true, doc: The only kind of finding that it covers.}
      reason: {type: string, doc: "Why, in its maker's words."}
      who: {type: string, doc: Who asked for it.}
      approver: {type: string, optional: true, doc: Who approved it.}
      since: {type: Time, doc: When it began.}
      until: {type: Time, doc: When it ends.}
  Silences:
    type: object
    doc: The silences that are in force.
    fields:
      silences: {type: list of Silence, doc: Oldest first.}
  Muting:
    type: object
    doc: What the audit log says of one host's silences.
    fields:
      silences: {type: list of Silence, doc: Oldest first.}
      unreadable: {type: boolean, default: false, doc: The log could not be read.}
  SilenceOrder:
    type: object
    doc: A person's own silence.
    fields:
      choice: {type: HostChoice, inline: true}
      subject: {type: Label, doc: "The name of a finding's subject, or * for the whole host."}
      kind: {type: Label, optional: true, doc: Only this kind of finding.}
      for: {type: Duration, doc: How long. At most 7d.}
      reason: {type: Label, doc: Why.}

evidence:
  muting:
    type: Muting
    typical: {silences: []}

routes:
  silences: {route: GET /api/silences, role: viewer, doc: The silences that are in force on any host., result: Silences}
  silence: {route: POST /api/silences, role: supervisor, doc: Mute alerts and the agent for a while., input: SilenceOrder, result: Silence}
  endSilence: {route: "POST /api/silences/{id}/end", role: supervisor, doc: End a silence now., result: Silence}
