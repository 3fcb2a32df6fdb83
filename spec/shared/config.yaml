# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  Path:
    type: string
    doc: A path.
    pattern: '^[^\x00-\x1f\x7f-\x9f]*$'
    means: a path without control characters
    max: 4096
  Endpoint: {type: string, doc: A host and port., pattern: '^\S+:\d{1,5}$', means: a host and port such as 127.0.0.1:5432}
  EvidenceFile:
    type: object
    doc: An evidence file.
    fields:
      file: {type: Path, optional: true, doc: Where it is. The file's environment variable wins over this.}
      maxAge: {type: Duration, optional: true, doc: "Evidence that is older, or dated further ahead, gives UNKNOWN."}
  Milliseconds: {type: integer, doc: A length of time., min: 10, max: 3600000}
  Neverhang:
    type: object
    doc: Deadlines, circuit breakers and health probes.
    fields:
      status_timeout_ms: {type: Milliseconds, default: 5000, doc: The deadline of the status class.}
      query_timeout_ms: {type: Milliseconds, default: 10000, doc: The deadline of the query class.}
      action_timeout_ms: {type: Milliseconds, default: 30000, doc: The deadline of the action class.}
      heavy_timeout_ms: {type: Milliseconds, default: 60000, doc: The deadline of the heavy class.}
      diagnostic_timeout_ms: {type: Milliseconds, default: 90000, doc: The deadline of the diagnostic class.}
      adaptive_timeout: {type: boolean, default: true, doc: Stretch a deadline for a source that is usually slow.}
      circuit_failure_threshold: {type: integer, min: 1, max: 1000, default: 5, doc: The failures that open a breaker.}
      circuit_failure_window_ms: {type: Milliseconds, default: 60000, doc: The time in which they must fall.}
      circuit_open_duration_ms: {type: Milliseconds, default: 30000, doc: How long it stays open.}
      circuit_recovery_threshold: {type: integer, min: 1, max: 1000, default: 2, doc: The successes that close it again.}
      health_check_interval_ms: {type: Milliseconds, default: 30000, doc: Between probes of a source that works.}
      health_degraded_interval_ms: {type: Milliseconds, default: 5000, doc: Between probes of one that does not.}
      health_check_timeout_ms: {type: Milliseconds, default: 2000, doc: The deadline of a probe.}
  CheckSetting:
    type: object
    doc: One check of the application. Give exactly one of http, tcp, unit and container.
    fields:
      name: {type: Label, optional: true, doc: "What results call it. By default its address, without credentials or query."}
      http: {type: WebAddress, optional: true, doc: Passes if a GET answers 200 to 399. A redirect is not followed.}
      status: {type: integer, optional: true, min: 100, max: 599, doc: The only HTTP status that passes.}
      tcp: {type: Endpoint, optional: true, doc: Passes if it accepts a connection.}
      unit: {type: UnitName, optional: true, doc: Passes if this system unit is up or idle by design.}
      container: {type: ContainerName, optional: true, doc: Passes if it runs and is not unhealthy.}
      timeout: {type: Duration, default: 3s, doc: How long an HTTP or TCP check waits.}
  TriageSettings:
    type: object
    doc: What triage looks at, besides what it finds by itself.
    fields:
      logs:
        type: list of object
        doc: Services' own log files.
        maxItems: 64
        default: []
        fields:
          unit: {type: UnitName, doc: The service.}
          file: {type: Path, min: 1, doc: "Its log. Of several files that match a *, the newest is read."}
      files: {type: list of AbsolutePath, maxItems: 64, default: [], doc: "More configs and logs that [host_read](../../questions.md#configs-and-logs) may show. A * stands for any text in a name."}
      certificates:
        type: list of object
        doc: Certificates. Give a file or an endpoint.
        maxItems: 64
        default: []
        fields:
          file: {type: Path, min: 1, optional: true, doc: PEM or DER.}
          key: {type: Path, min: 1, optional: true, doc: The private key that must match the file.}
          endpoint: {type: Endpoint, optional: true, doc: An address that speaks TLS.}
      backups:
        type: list of object
        doc: Backups that must be fresh.
        maxItems: 64
        default: []
        fields:
          path: {type: Path, min: 1, doc: "A file, a directory or a pattern with *. Its newest copy is [held against its forerunners](../../questions.md#backups)."}
          maxAge: {type: Duration, doc: How old it may be.}
      probe: {type: boolean, default: true, doc: "Send the [probes](../../triage.md#probes) to this host's sites and databases."}
      ping: {type: boolean, default: true, doc: "If false, it turns the probes off too."}
      skipSites: {type: list of Label, maxItems: 200, default: [], doc: "Sites that get no probe, by any of their names. A * stands for any text."}
      quiet: {type: Quiet, inline: true}
  SSHDestination:
    type: string
    doc: A host as ssh takes it.
    pattern: '^[\w\[][\w.@:%/+\[\]-]{0,254}$'
    means: a destination such as web1 or admin@192.0.2.7
  HostSetting:
    type: object
    doc: One host. Each of permissions, fixes, checks and triage that it has replaces the whole top-level one.
    fields:
      name: {type: SSHDestination, doc: "What tools, history and the audit log call it. `local` is the machine that Guardian runs on."}
      address: {type: SSHDestination, optional: true, doc: What ssh connects to. By default the name.}
      groups: {type: list of Label, maxItems: 64, default: [], doc: The groups that it is in.}
      permissions: {type: Permissions, optional: true}
      fixes: {type: list of Fix, maxItems: 64, optional: true, doc: What execute_environment_fix can run there.}
      checks: {type: list of CheckSetting, maxItems: 32, optional: true, doc: "What app.health checks, from there."}
      triage: {type: TriageSettings, optional: true}
  SSHSettings:
    type: object
    doc: The [hosts](../../servers.md) to work on, in place of this machine. SYSTEMD_MCP_SSH_HOST wins over host and hosts.
    fields:
      enabled: {type: boolean, optional: true, doc: "host counts only if this is true, and hosts unless it is false."}
      host: {type: string, optional: true, doc: "The only host: an alias of ssh_config, or user@host."}
      config: {type: Path, optional: true, doc: "An ssh_config file, in place of the user's and the system's."}
      hosts: {type: list of HostSetting, maxItems: 1000, default: [], doc: Several hosts. The first is the default.}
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
      application: {type: Label, optional: true, doc: The name of the application that the checks are of.}
      checks: {type: list of CheckSetting, maxItems: 32, default: [], doc: "What triage checks, and app.health too when no release-state file is set."}
      triage: {type: TriageSettings, default: {}}
      databases: {type: list of DatabaseLogin, maxItems: 200, default: [], doc: Logins for the database servers that need one.}
      docker:
        type: object
        doc: The container runtime.
        default: {}
        fields:
          socket: {type: Path, optional: true, doc: "Its socket, if not a usual one. A unix:// address in DOCKER_HOST wins over this."}
      permissions: {type: Permissions, default: {}}
      bypass_permissions: {type: boolean, default: false, doc: "Allow every action. [The gate](../../fixes.md#bypass) says what that lifts."}
      fixes: {type: list of Fix, maxItems: 64, default: [], doc: What execute_environment_fix can run.}
      fallback:
        type: object
        optional: true
        doc: A model that adds its [analysis](../../watch.md#a-models-diagnosis) to systemd_diagnose. A fault here costs only that analysis.
        fields:
          enabled: {type: boolean, default: false, doc: Send the unit's redacted state and log to the model.}
          provider: {type: string, default: anthropic, doc: "ollama, openai, anthropic or gemini."}
          model: {type: string, optional: true, doc: "Its name there. For anthropic, by default claude-haiku-4-5."}
          url: {type: WebAddress, optional: true, doc: "The server's base URL, if not the provider's usual one."}
          api_key_env: {type: string, optional: true, doc: "The variable that holds the key. By default SYSTEMD_MCP_FALLBACK_KEY, then, unless `url` is set, the provider's usual one."}
          max_context_lines: {type: integer, default: 200, doc: The most log lines to send. The diagnosis has 50.}
          max_tokens: {type: integer, default: 500, doc: For the answer.}
      ssh: {type: SSHSettings, optional: true}
      neverhang: {type: Neverhang, default: {}}
      watch: {type: WatchSettings, default: {}}
      serve: {type: ServeSettings, default: {}}
      alerts: {type: AlertSettings, default: {}}
      agent: {type: AgentSettings, default: {}}
      supervision: {type: SupervisionSettings, default: {}}
      fleet: {type: FleetSettings, default: {}}

files:
  config:
    type: Config
    title: Config file
    variable: GUARDIAN_CONFIG
    typed: true
    details: |
      No config is needed. Guardian reads the first of `--config`, `GUARDIAN_CONFIG`, `SYSTEMD_MCP_CONFIG`,
      `$XDG_CONFIG_HOME/guardian/config.yaml` (by default under `~/.config`), `/etc/guardian/config.yaml` and
      `~/.config/systemd-mcp/config.json`, once, when it starts. `--config /dev/null` reads none. Flags win over environment variables, and those over the file.

      The file is YAML, or JSON if its name ends in `.json`, and at most 1 MiB. A relative path in it starts at the file's own
      directory, and `~/` at your home. If the file has a fault, Guardian names its line and does not start. A fault in
      systemd-mcp's file lets it start with the defaults, and allow no action.

      Save it as UTF-8, and indent YAML with spaces. A value may be written in any way that has one meaning. The JSON Schema,
      and so your editor, knows only the short form.

      | Value | Short form | Also read | Refused |
      |---|---|---|---|
      | A duration | `15m`, `1h30m` | `15min`, `1 hour 30 minutes`, `2w`, `500ms`, `PT15M`, `0`. A `year` is 365.25 days, and a `month` a twelfth of that. | `600`, `1h30`, `1,5h`, and `15M`, which to systemd is months |
      | A key that ends in `_ms` | `5000` | Any duration | |
      | A time | `2026-01-31T09:30:00Z` | `2026-01-31 09:30 UTC`, `2026-01-31 10:30:00 +0100` | One without its zone |
      | A size | `200M` | `200MB`, `200 MiB`, `1.5g`. Each unit is 1024 of the one before. | `200` |
      | A threshold whose key ends in `Percent` | `80` | `80%` | |
      | One of some words | `allow` | Any case | `yes` and `on` for a permission, which could be `allow` or `ask` |
      | True or false, in YAML | `true` | `yes`, `no`, `on`, `off`, with or without quotes | `1` |
      | A number, in YAML | `1.5` | The same in quotes | `1,5` |
    example:
      thresholds: {memoryUsedPercent: 80}
      checks: [{http: "http://127.0.0.1:3000/health"}, {unit: nginx}]
      evidence:
        dockerHealth: {file: /run/monitor/docker.json, maxAge: 5m}
