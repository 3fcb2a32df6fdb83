version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - forbidigo
    - ginkgolinter
    - gochecknoinits
    - gocognit
    - gocritic
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard:
      rules:
        judgment-is-pure:
          list-mode: strict
          files: ["**/internal/{classify,lazy,measure,next,packet,phrase,pick,topology,triage}/**", "!$test"]
          allow:
            - cmp
            - fmt
            - maps
            - math$
            - net$ # to write and split addresses: forbidigo bars its I/O
            - net/netip
            - net/url
            - path$
            - regexp
            - slices
            - strconv
            - strings
            - sync$
            - time$
            - github.com/go-json-experiment/json$
            - guardian/gen
            - guardian/internal/classify
            - guardian/internal/lazy
            - guardian/internal/measure
            - guardian/internal/next
            - guardian/internal/packet
            - guardian/internal/phrase
            - guardian/internal/pick
            - guardian/internal/stamp
            - guardian/internal/topology
            - guardian/internal/triage
            - guardian/internal/unitname
        only-the-gate-acts:
          files: ["$all", "!**/internal/gate/**", "!**/internal/action/**"]
          deny:
            - pkg: guardian/internal/action
              desc: every change passes the gate
        the-generator-runs-without-gen:
          files: ["**/tools/specgen/**", "**/internal/document/**", "!**/tools/specgen/golden/**", "!$test"]
          deny:
            - pkg: guardian/gen
              desc: go generate must work when gen/ is empty
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close]
    exhaustive:
      default-signifies-exhaustive: true
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|print|println|os\.Stdout)$
          msg: in guardian mcp, standard output carries the protocol alone
        - pattern: ^time\.(Now|Since|Until|Sleep|After)$
          msg: a pure package reads no clock
        - pattern: ^net\.(Dial|File|Interface|Listen|Lookup|Resolve|DefaultResolver)
          msg: a pure package reaches no network
        - pattern: \.(Systemd|System|User)\.Command$|\.Runtime\.(Restart|Start|Recreate)$|\.StopSession$
          msg: only package action changes the host
    lll:
      line-length: 140
    gocognit:
      min-complexity: 30
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments:
            - allowedPackages: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, guardian/internal/testkit]
  exclusions:
    rules:
      - path: ^(tools|cmd)/
        linters: [forbidigo]
      - path-except: ^internal/(classify|lazy|measure|next|packet|phrase|pick|topology|triage)/
        text: a pure package
      - path: ^internal/action/
        text: changes the host

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
