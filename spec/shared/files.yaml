# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  AbsolutePath:
    type: string
    doc: A path from the root.
    pattern: '^/[^\x00-\x1f\x7f-\x9f]*$'
    means: a path that starts with /
    max: 4096
  FileRefusal:
    type: enum
    doc: Why a file is not shown.
    values:
      unlisted: is not a config or log that the map knows. Call host_read without arguments for those, or add it to triage.files in the config
      secrets: "holds keys, passwords or an environment, and is never shown"
      system: "belongs to the kernel or to Guardian itself, and is never shown"
      denied: belongs to a unit on the deny list
      link: is reached through a link that a user other than root could have pointed at someone else's file
      hardlink: "has a second name, so it could be any file of its file system"
      foreign: "is named by a workload that may not read it itself. To show it, add it to triage.files in the config"
      unlike: "is not named like a log, or is not the kind of file that its workload says. To show it, add it to triage.files in the config"
      binary: is not text
  ReadableFiles:
    type: object
    doc: The files of one workload.
    fields:
      of: {type: string, doc: "Its name, or triage.files for those that the operator lists."}
      inside: {type: boolean, optional: true, doc: The paths are inside that container.}
      configs: {type: list of string, optional: true, doc: Its configs.}
      logs: {type: list of string, optional: true, doc: "Its logs, without their rotations."}
  Excerpt:
    type: object
    doc: One page of a file, a log or the list of files. Its text is redacted.
    fields:
      kind:
        type: enum
        doc: What it is from.
        values:
          config: A config.
          log: A log file.
          stream: The log of a unit or a container.
          search: All configs.
          list: The list of files.
      name: {type: string, doc: "The file, unit or container."}
      refusal: {type: FileRefusal or null}
      gap: {type: Gap or null}
      lines:
        type: list of object
        default: []
        doc: In order.
        fields:
          file: {type: string, default: "", doc: "Its file, in a search."}
          number: {type: Count, default: 0, doc: 0 if it is not known.}
          text: {type: string, doc: The line.}
      totalLines: {type: Count, default: 0, doc: Of a config.}
      files: {type: list of ReadableFiles, default: [], doc: Of the list.}
      rotations: {type: list of string, default: [], doc: Of a log.}
      nextPage: {type: string, default: "", doc: Empty on the last page.}
      omissions: {type: list of Omission, default: [], doc: What was not read.}
      secretsUnread: {type: boolean, default: false, doc: Not all workloads' secrets are known.}
      withheld: {type: boolean, default: false, doc: The deny list has taken lines out.}
  Change:
    type: object
    doc: The last change to what fails, in the half hour before it began to. It may not be the cause.
    fields:
      kind:
        type: enum
        doc: What kind.
        values:
          config: A config was written.
          unit_file: A unit file or a drop-in was written.
          release: A current link was switched.
          container: The container was created.
      of: {type: Subject, doc: The workload that was changed.}
      path: {type: string, optional: true, doc: The file or the link.}
      to: {type: string, optional: true, doc: "Where the link leads now, or the container's image."}
      time: {type: Time}

evidence:
  excerpt:
    type: Excerpt
    typical: {kind: config, name: /etc/nginx/nginx.conf}
