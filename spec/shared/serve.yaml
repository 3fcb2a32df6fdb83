# yaml-language-server: $schema=../../gen/schemas/spec/shared.json
types:
  WebAddress: {type: string, doc: A URL., pattern: '^https?://[^\s/]+\S*$', means: an http or https URL}
  Variable: {type: string, doc: An environment variable., pattern: '^[A-Za-z_]\w*$', means: the name of an environment variable}
  WatchSettings:
    type: object
    doc: How `guardian serve` polls. [Watching](../../watch.md) explains it.
    fields:
      name: {type: Label, optional: true, doc: What the dashboard and alerts call this server. By default its host name.}
      interval: {type: Duration, default: 4s, doc: Between polls. From 0.01s to 1h.}
      triage: {type: Duration, default: 30s, doc: The longest time between full triages.}
      patience: {type: Duration, default: 30s, doc: How long a warning must last to become an incident.}
      recovery: {type: Duration, default: 8s, doc: How long a finding must stay away for its incident to close. Each return makes that 4 times as long.}
      flapWindow: {type: Duration, default: 10m, doc: "A finding that returns within this is the same incident. It also bounds `recovery`."}
      keep: {type: Duration, default: 400d, doc: How long history and incidents are kept.}
  ServeSettings:
    type: object
    doc: Where `guardian serve` listens. [HTTP](../../watch.md#the-http-api) explains it.
    fields:
      listen: {type: string, default: "127.0.0.1:3001", doc: "An address and port. `--listen` wins over this."}
      url: {type: WebAddress, optional: true, doc: "The address that people reach it at, for links. Its host is accepted in Host and Origin."}
      hosts: {type: list of Label, default: [], doc: More names or addresses to accept in Host.}
      tls:
        type: object
        optional: true
        doc: Serve HTTPS. The files are read again when they change.
        fields:
          certificate: {type: Path, min: 1, doc: "PEM, with its chain."}
          key: {type: Path, min: 1, doc: PEM.}
      plainHttp: {type: boolean, default: false, doc: Serve an address other than loopback without TLS.}
  Destination:
    type: object
    doc: An address. Give url or urlEnv.
    fields:
      url: {type: WebAddress, optional: true, doc: It is never shown.}
      urlEnv: {type: Variable, optional: true, doc: The variable that holds the URL.}
      tokenEnv: {type: Variable, optional: true, doc: The variable that holds a bearer token for it.}
  AlertSettings:
    type: object
    doc: Where `guardian serve` sends news. [Alerts](../../watch.md#alerts) explains it.
    fields:
      endpoints:
        type: list of object
        doc: Each gets every alert of its severity.
        maxItems: 16
        default: []
        fields:
          name: {type: Label, optional: true, doc: What its outbox is kept and shown under. By default its format.}
          format:
            type: enum
            default: json
            doc: What is sent.
            values: {json: The whole alert., slack: A message for Slack and its like., ntfy: A notification.}
          destination: {type: Destination, inline: true}
          severity: {type: enum, default: warning, doc: The least that it gets., values: {warning: All., critical: Only critical incidents.}}
      heartbeat:
        type: object
        optional: true
        doc: A URL that gets a GET for as long as polling goes on.
        fields:
          destination: {type: Destination, inline: true}
          interval: {type: Duration, default: 60s, doc: Between requests.}
  AgentSettings:
    type: object
    doc: The remediation agent of `guardian serve`. [The agent](../../watch.md#the-remediation-agent) explains it.
    fields:
      enabled: {type: boolean, default: false, doc: Ask the gate for a fix when an incident opens.}
      cooldown: {type: Duration, default: 30s, doc: The least time between two of its requests.}
      attempts: {type: integer, min: 1, max: 100, default: 3, doc: Requests for one incident before it calls a person.}
      model:
        type: object
        optional: true
        doc: A model that chooses among the allowed fixes.
        fields:
          provider:
            type: enum
            doc: Whose wire format it speaks.
            values: {ollama: Ollama., openai: OpenAI or any server that is compatible., anthropic: Anthropic., gemini: Gemini.}
          model: {type: Label, doc: Its name there.}
          url: {type: WebAddress, optional: true, doc: "The server's base URL, if not the provider's usual one."}
          api_key_env: {type: Variable, optional: true, doc: "The variable that holds the key, by default the provider's usual one, unless `url` is set."}
          max_tokens: {type: integer, min: 1, default: 1024, doc: For one answer.}
          timeout: {type: Duration, default: 60s, doc: For one answer.}
