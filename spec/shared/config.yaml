# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Path:
    type: string
    doc: A path.
    pattern: '^[^\x00-\x1f\x7f-\x9f]*$'
    means: a path without control characters
    max: 4096
  EvidenceFile:
    type: object
    doc: An evidence file.
    fields:
      file: {type: Path, optional: true, doc: Where it is. The file's environment variable wins over this.}
      maxAge: {type: Duration, optional: true, doc: "Evidence that is older, or dated further ahead, gives UNKNOWN."}
  Config:
    type: object
    doc: Guardian's settings.
    fields:
      procfs: {type: Path, optional: true, doc: "Where procfs is mounted, if not at /proc."}
      sysfs: {type: Path, optional: true, doc: "Where sysfs is mounted, if not at /sys."}
      thresholds: {type: Thresholds, default: {}}
      evidence:
        type: object
        doc: The evidence files.
        default: {}
        fields:
          releaseState: {type: EvidenceFile, default: {}, doc: The release-state file.}
          dockerHealth: {type: EvidenceFile, default: {}, doc: The Docker-health file.}
          logEvidence: {type: EvidenceFile, default: {}, doc: The log-evidence file.}

files:
  config:
    type: Config
    title: Config file
    variable: GUARDIAN_CONFIG
    details: |
      No config is needed. Guardian reads the first of `--config`, `GUARDIAN_CONFIG`,
      `$XDG_CONFIG_HOME/guardian/config.yaml` (by default under `~/.config`) and `/etc/guardian/config.yaml`, once, when it
      starts. `--config /dev/null` reads none. Flags win over environment variables, and those over the file.

      The file is YAML, or JSON if its name ends in `.json`, and at most 1 MiB. A relative path in it starts at the file's own
      directory, and `~/` at your home. If the file has a fault, Guardian names its line and does not start.
    example:
      thresholds: {memoryUsedPercent: 80}
      evidence:
        releaseState: {file: /var/lib/shop/release.json}
        dockerHealth: {file: /run/monitor/docker.json, maxAge: 5m}
