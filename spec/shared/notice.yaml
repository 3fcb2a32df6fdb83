# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Concern:
    type: object
    doc: A finding of triage, in short.
    fields:
      kind: {type: string, doc: Its kind.}
      subject: {type: string, doc: The name of what it is about.}
      summary: {type: string, doc: One line.}
  Notice:
    type: object
    doc: What a person should know before a change.
    fields:
      why: {type: list of Concern, optional: true, doc: "The findings that it is meant to mend, root cause first."}
      preview: {type: string, optional: true, multiline: true, doc: "The change itself, such as a diff or a list of files."}
      interrupts: {type: list of string, optional: true, doc: The sites that it will interrupt.}
      checked: {type: list of string, optional: true, doc: "The tests that it has passed, such as its program's config test."}
      warnings: {type: list of string, optional: true, doc: "What to beware of, such as a test that could not be run."}
      undo: {type: string, optional: true, doc: How it is undone.}
  Verification:
    type: object
    doc: What a fresh triage showed after the change.
    fields:
      finding:
        type: enum
        doc: What became of the findings that it was meant to mend.
        values:
          gone: The finding is gone.
          remains: The finding is still there.
          replaced: "The finding is gone, and another has taken its place."
          new: "No finding was about it before, and one is now."
          none: "No finding was about it before, and none is now."
          unknown: Evidence that would tell is missing.
      now: {type: list of Concern, optional: true, doc: "What is wrong with it or behind it now, root cause first."}
      answering: {type: list of string, optional: true, doc: "The sites and checks behind it that were probed again, and work."}
      failing: {type: list of string, optional: true, doc: "Those that were probed again, and fail."}
      unprobed: {type: list of string, optional: true, doc: Those that could not be probed.}
