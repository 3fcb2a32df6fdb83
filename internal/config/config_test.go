package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	. "guardian/internal/testkit"
)

func TestConfig(t *testing.T) { Run(t, "Config") }

type env map[string]string

func load(flags config.Flags, variables env) (config.Settings, error) {
	return config.Load(flags, func(name string) string { return variables[name] })
}

func loadText(name, text string) (config.Settings, error) {
	return load(config.Flags{Config: filepath.Join(Tree(Files{name: text}), name)}, nil)
}

var _ = Describe("Settings", func() {
	It("are the specs' defaults without a file, and with one that says nothing", func() {
		Expect(Must(load(config.Flags{Config: os.DevNull}, nil)).Thresholds).To(Equal(gen.DefaultThresholds()))
		for _, text := range []string{"", "thresholds:\n  # loadPerCpu: 3\nevidence:\n"} {
			Expect(Must(loadText("c.yaml", text)).Thresholds).To(Equal(gen.DefaultThresholds()))
		}
	})

	DescribeTable("name the line of a triage setting that cannot be meant",
		func(text, want string) {
			Expect(loadText("c.yaml", "triage:\n  "+text)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "ignore: [{reason: all}]", "line 2, column 12: triage.ignore[0]: needs a kind or a subject"),
		Entry(nil, "ignore: [{kind: DISK}]", "must be one of MOUNT_HUNG"),
		Entry(nil, "silences: [{subject: a}]", "until"),
		Entry(nil, "silences: [{subject: a, until: 2026-02-30T00:00:00Z}]", "is not a date and time that exists"),
		Entry(nil, "certificates: [{key: a.key}]", "needs a file"),
		Entry(nil, "certificates: [{file: a, endpoint: 'a:443'}]", "needs a file"),
	)

	DescribeTable("name the line of a policy that cannot be meant",
		func(text, want string) {
			Expect(loadText("c.yaml", text)).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, "permissions: {restart: yes}", "permissions.restart: must be one of allow, ask, deny"),
		Entry(nil, "permissions: {rules: [{decision: allow}]}", "needs units or containers"),
		Entry(nil, "permissions: {rules: [{units: ['a['], decision: deny}]}", "malformed pattern"),
		Entry(nil, "fixes: [{name: a, unit: a, journal: 1M}]", "needs exactly one of"),
		Entry(nil, "fixes: [{name: a, unit: a}, {name: a, unit: b}]", "fixes[1]: has the name of an earlier fix"),
	)

	It("come from systemd-mcp's file if Guardian has none, however it was saved", func() {
		const path, text = ".config/systemd-mcp/config.json", `{"permissions": {"read": true, "restart": true, "start_stop": false,
			"whitelist": ["app-*.service"]}, "fallback": {"enabled": false}, "neverhang": {"action_timeout_ms": 9000}}`
		for how, save := range Encodings() {
			home := Tree(Files{path: save(text)})
			for _, variables := range []env{{"HOME": home}, {"SYSTEMD_MCP_CONFIG": home + "/" + path}} {
				p := Must(load(config.Flags{}, variables)).Policy
				Expect([]any{p.Restart, p.StartStop, p.Whitelist, p.Broken}).
					To(Equal([]any{gen.DecisionAllow, gen.DecisionDeny, []string{"app-*.service"}, ""}), how)
			}
		}
		Expect(Must(load(config.Flags{}, env{"HOME": Tree(Files{path: text, ".config/guardian/config.yaml": ""})})).Policy.Restart).
			To(Equal(gen.DecisionDeny))
	})

	It("allow nothing, and still read, if that file has a fault", func() {
		p := Must(load(config.Flags{Bypass: true}, env{"HOME": Tree(Files{".config/systemd-mcp/config.json": `{"permissions": {`})})).Policy
		Expect(p).To(And(HaveField("Broken", ContainSubstring("config.json: line 1")), HaveField("Bypass", false), HaveField("Read", true)))
	})

	It("override one threshold and keep the others, in YAML and in JSON", func() {
		want := gen.DefaultThresholds()
		want.LoadPerCPU = 0
		Expect(Must(loadText("c.yaml", "thresholds: {loadPerCpu: 0}")).Thresholds).To(Equal(want))
		Expect(Must(loadText("c.json", "{\n\t\"thresholds\": {\"loadPerCpu\": 0}}")).Thresholds).To(Equal(want))
	})

	It("take flags over variables, and variables over the file", func() {
		root := Tree(Files{
			"flag.yaml": "procfs: /file/proc\nsysfs: /file/sys\nevidence: {releaseState: {file: /file/r}, dockerHealth: {file: /file/d}}",
			"env.yaml":  "not read",
		})
		settings := Must(load(config.Flags{Config: root + "/flag.yaml", Procfs: "/flag/proc"}, env{
			"GUARDIAN_CONFIG":                          root + "/env.yaml",
			"MEMORYOS_VPS_GUARDIAN_RELEASE_STATE_FILE": "/env/r",
			"MEMORYOS_VPS_GUARDIAN_DOCKER_HEALTH_FILE": "",
			"MEMORYOS_VPS_GUARDIAN_LOG_EVIDENCE_FILE":  "/env/l",
		}))
		Expect([]string{settings.Procfs, settings.Sysfs, settings.Release.Path, settings.Docker.Path, settings.Logs.Path}).
			To(Equal([]string{"/flag/proc", "/file/sys", "/env/r", "/file/d", "/env/l"}))
	})

	It("find the usual file, and start its paths at its directory or at home", func() {
		home := Tree(Files{
			".config/guardian/config.yaml": "evidence: {releaseState: {file: r.json}, logEvidence: {file: ~/l.json}}",
			"xdg/guardian/config.yaml":     "",
		})
		settings := Must(load(config.Flags{}, env{"HOME": home}))
		Expect(settings.Release.Path).To(Equal(home + "/.config/guardian/r.json"))
		Expect(settings.Logs.Path).To(Equal(home + "/l.json"))
		Expect(Must(load(config.Flags{}, env{"HOME": home, "XDG_CONFIG_HOME": home + "/xdg"})).File).To(Equal(home + "/xdg/guardian/config.yaml"))
	})

	DescribeTable("read a maximum age",
		func(text string, want time.Duration) {
			Expect(Must(loadText("c.yaml", "evidence: {logEvidence: {maxAge: "+text+"}}")).Logs.MaxAge).To(HaveValue(Equal(want)))
		},
		Entry(nil, "90s", 90*time.Second),
		Entry(nil, "1h30m", 90*time.Minute),
		Entry(nil, "1.5d", 36*time.Hour),
		Entry(nil, "99999d99999d", limit.LongestDuration),
	)

	DescribeTable("refuse a file with a fault",
		func(text, want string) {
			Expect(loadText("c.yaml", text)).Error().To(MatchError(ContainSubstring("c.yaml: " + want)))
		},
		Entry(nil, "thresholds:\n  loadPerCPU: 3", `line 2, column 3: thresholds.loadPerCPU: unknown key; the nearest known one is "loadPerCpu"`),
		Entry(nil, "thresholds:\n  memoryUsedPercent: 850", "line 2, column 3: thresholds.memoryUsedPercent: must be a number (0 to 100)"),
		Entry(nil, "evidence:\n  logEvidence:\n    maxAge: 600", "line 3, column 5: evidence.logEvidence.maxAge: must be a duration such as 90s"),
		Entry(nil, "checks: [{tcp: 'a:1', unit: b}]", "line 1, column 10: checks[0]: needs exactly one of"),
		Entry(nil, "checks: [{http: 'file:///etc/passwd'}]", "line 1, column 11: checks[0].http: must be an http or https URL"),
		Entry(nil, "- a", "line 1, column 1: must be an object"),
	)

	It("refuse a named file that is not there, and a path with control characters", func() {
		Expect(load(config.Flags{}, env{"GUARDIAN_CONFIG": Tree(nil) + "/typo.yaml"})).Error().To(MatchError(os.ErrNotExist))
		Expect(load(config.Flags{Config: os.DevNull}, env{gen.LogEvidenceFile.Variable: "/a\nb"})).Error().
			To(MatchError(HavePrefix(gen.LogEvidenceFile.Variable + " must be a path")))
	})
})
