package specs

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// An account is one user's config and store, which several Guardians share.
type account struct {
	user, home string
	variables  []string
}

func newAccount(user, config string) *account {
	a := &account{user: user, home: sh("dir=$(mktemp -d); chown " + user + " $dir; echo $dir")}
	a.configure(config)
	return a
}

func (a *account) configure(config string) { Write(a.home, Files{"config.yaml": calm + config}) }

func (a *account) command(args ...string) *exec.Cmd {
	command := exec.Command("setpriv",
		append([]string{"--reuid", a.user, "--regid", a.user, "--init-groups", "/opt/guardian/guardian"}, args...)...)
	command.Env, command.Stderr = append([]string{"HOME=" + a.home, "GUARDIAN_CONFIG=" + a.home + "/config.yaml"}, a.variables...),
		GinkgoWriter
	return command
}

func (a *account) connect() *guardian { return connect(a.command("mcp")) }

// run gives the output of a command that has to succeed.
func (a *account) run(args ...string) string {
	GinkgoHelper()
	output, err := a.command(args...).Output()
	Expect(err).NotTo(HaveOccurred(), string(output))
	return string(output)
}

// audit gives the records of a chain that has to verify.
func (a *account) audit(filters ...string) (records []gen.AuditRecord) {
	GinkgoHelper()
	a.run("audit", "--verify")
	for line := range strings.Lines(a.run(append([]string{"audit", "--json"}, filters...)...)) {
		records = append(records, golden.Given[struct {
			Hash   string          `json:"hash"`
			Record gen.AuditRecord `json:"record"`
		}](line).Record)
	}
	return records
}

// trust installs the polkit rule that doctor prints for an account.
func trust(a *account) (rule string) {
	GinkgoHelper()
	const reload = "systemctl reset-failed polkit || true; systemctl restart polkit"
	rule = a.run("doctor", "--polkit", a.user)
	Write("/etc/polkit-1/rules.d", Files{"50-guardian.rules": rule})
	sh(reload)
	DeferCleanup(sh, "rm /etc/polkit-1/rules.d/50-guardian.rules; "+reload)
	return rule
}

// act gives the result for the first target of a tool that changes something.
func (g *guardian) act(tool, arguments string) gen.ActionResult {
	GinkgoHelper()
	result := Must(g.try(context.Background(), tool, arguments))
	text := result.Content[0].(*mcp.TextContent).Text
	Expect(result.StructuredContent).To(golden.FitSchemaOf(tool), text)
	var all []gen.ActionResult
	Expect(json.Unmarshal([]byte("["+strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")+"]"), &all)).To(Succeed())
	Expect(result.IsError).To(Equal(all[0].Status == gen.ActionStatusRefused || all[0].Status == gen.ActionStatusRejected), text)
	return all[0]
}

func (g *guardian) listed() (names []string) {
	for _, tool := range Must(g.ListTools(context.Background(), nil)).Tools {
		names = append(names, tool.Name)
	}
	return names
}

func units(names ...string) string { return `{"units": ` + string(Must(json.Marshal(names))) + `}` }

// allowing has every level on, and does not wait long for a service to settle.
func allowing(more string) string {
	return "permissions: {restart: true, start_stop: true, enable_disable: true, daemon_reload: true, docker_restart: true, settle: 0.3s, " +
		"" + more + "}\n"
}

const sleeper = "ExecStart=/bin/sleep 600"

var _ = Describe("A stopped Redis", Label("lab"), func() {
	DescribeTable("is found, refused by default, waits under ask, runs after approval, is verified, and is all on record",
		func(user string) {
			sh("systemctl reset-failed redis-server; systemctl stop redis-server")
			DeferCleanup(sh, "systemctl start redis-server")
			a := newAccount(user, "")
			g := a.connect()
			Expect(g.call(gen.HostTriageName, `{}`)).
				To(golden.Have(`{"findings": [{"kind": "UNIT_STOPPED", "subject": {"name": "redis-server.service"}}]}`))
			Expect(g.text(gen.HostTriageName, `{}`)).NotTo(ContainSubstring(`"fix"`))
			Expect(g.listed()).NotTo(ContainElement(gen.SystemdStartName))
			Expect(g.act(gen.SystemdStartName, units("redis"))).
				To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", "permissions.start_stop")))

			a.configure("permissions: {start_stop: ask, enable_disable: ask, whitelist: [redis-server], settle: 0.5s}")
			if user != root {
				rule := trust(a)
				report, _ := a.command("doctor").Output()
				Expect(string(report)).To(And(ContainSubstring(rule), ContainSubstring("systemd_disable and systemd_enable need root")))
				for _, other := range []string{"stop nginx", "restart redis-server", "kill redis-server"} {
					Expect(sh("setpriv --reuid " + user + " systemctl --no-ask-password " + other + " 2>&1 || true")).
						To(ContainSubstring("authentication required"))
				}
			}
			g = a.connect()
			fix := typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings[0].Fix
			Expect(fix).To(golden.Have(`{"tool": "systemd_start", "needsApproval": true}`))
			Expect(g.listed()).To(And(ContainElement(*fix.Tool), Not(ContainElement(ContainSubstring("approve")))))
			pending := g.act(*fix.Tool, string(Must(json.Marshal(fix.Arguments))))
			Expect(pending).To(And(golden.Have(`{"status": "PENDING", "success": false}`), golden.Say("error", "guardian approve "+*pending.ID)))
			Expect(g.Close()).To(Succeed(), "the requester has gone")
			Expect(show("redis-server", "ActiveState")).To(Equal("inactive"))

			Expect(a.run("pending")).To(And(HavePrefix(*pending.ID), ContainSubstring("start redis-server.service")))
			Expect(a.run("approve", *pending.ID)).To(HavePrefix("DONE: redis-server.service started"))
			Expect(sh("redis-cli ping")).To(Equal("PONG"))
			Expect(a.command("approve", *pending.ID).Run()).To(MatchError("exit status 1"))
			Expect(a.connect().call(gen.ActionStatusName, `{"id": "`+*pending.ID+`"}`)).To(golden.Have(
				`{"status": "DONE", "results": [{"success": true, "action": "started", "state": "active (running)", "approver": "` + user + `"}]}`))
			Expect(a.audit("--target", "redis")).
				To(golden.Have(`[{"event": "refused", "who": "the MCP client \"lab\"", "rule": "permissions.start_stop"},
				{"event": "asked", "decision": "ask"}, {"event": "approved", "approver": "` + user + `"}, {"event": "intent"}, ` +
					`{"event": "outcome", "outcomes": [{"success": true}]}]`))
		},
		Entry("as root", root),
		Entry("as a user without privileges, with the printed polkit rule", plain),
	)
})

var _ = Describe("A policy that denies sshd.service and allows the rest", Label("lab"), Ordered, ContinueOnFailure, func() {
	var (
		a   *account
		g   *guardian
		pid string
	)
	BeforeAll(func() {
		const wanted = "[Install]\nWantedBy=multi-user.target\n"
		install("rival.service", "[Unit]\nConflicts=sshd.service\n[Service]\n"+sleeper+"\n"+wanted)
		install("friend.service", "[Unit]\nWants=rival.service\n[Service]\n"+sleeper)
		install("leader.service",
			"[Unit]\nPropagatesStopTo=ssh.service\nPropagatesReloadTo=ssh.service\n[Service]\nExecReload=/bin/true\n"+sleeper)
		install("bundle.service", "[Service]\n"+sleeper+"\n"+wanted+"Also=ssh.service\n")
		install("final.service", "[Unit]\nSuccessAction=poweroff\n[Service]\nExecStart=/bin/true")
		install("heir.service", "[Unit]\nOnFailure=rival.service\n[Service]\nExecStart=/bin/false")
		install("alarm.timer", "[Timer]\nOnActiveSec=1\nUnit=reboot.target")
		sh("systemctl start leader; ln -s /lib/systemd/system/ssh.service /etc/systemd/system/door.service; ln -s ssh.service " +
			"/lib/systemd/system/hatch.service")
		DeferCleanup(sh, "rm /etc/systemd/system/door.service /lib/systemd/system/hatch.service; sed -i /Propagates/d "+
			"/etc/systemd/system/leader.service; systemctl daemon-reload")
		a = newAccount(root, allowing("blacklist: [sshd.service]"))
		g, pid = a.connect(), show("ssh", "MainPID")
	})

	DescribeTable("refuses, and records",
		func(tools, unit, rule string) {
			for verb := range strings.FieldsSeq(tools) {
				result := g.act("systemd_"+verb, units("nginx", unit))
				Expect(result).To(golden.Have(`{"status": "REFUSED", "success": false, "rule": "`+rule+`"}`), verb)
				Expect(a.audit("--id", *result.ID)).To(ConsistOf(HaveField("Event", gen.AuditEventRefused)))
			}
			Expect([]string{show("ssh", "MainPID"), show("ssh", "UnitFileState"), show("nginx", "ActiveState")}).
				To(Equal([]string{pid, "enabled", "active"}))
		},
		func(tools, unit, _ string) string { return tools + " of " + unit },
		Entry(nil, "stop restart reload disable", "ssh", "permissions.blacklist: sshd.service"),
		Entry(nil, "stop restart", "ssh.service", "permissions.blacklist: sshd.service"),
		Entry(nil, "stop restart disable", "door", "permissions.blacklist: sshd.service"),
		Entry(nil, "stop restart", "hatch", "permissions.blacklist: sshd.service"),
		Entry(nil, "start restart enable", "rival", "permissions.blacklist: sshd.service"),
		Entry(nil, "start", "friend", "permissions.blacklist: sshd.service"),
		Entry(nil, "start", "heir", "permissions.blacklist: sshd.service"),
		Entry(nil, "stop reload", "leader", "permissions.blacklist: sshd.service"),
		Entry(nil, "disable", "bundle", "permissions.blacklist: sshd.service"),
		Entry(nil, "start", "ssh.socket", "protected"),
		Entry(nil, "stop restart", "sysinit.target", "protected"),
		Entry(nil, "stop", "system.slice", "protected"),
		Entry(nil, "stop restart", "dbus.socket", "protected"),
		Entry(nil, "start restart", "poweroff.target", "protected"),
		Entry(nil, "start", "runlevel0.target", "protected"),
		Entry(nil, "start", "rescue.target", "protected"),
		Entry(nil, "start", "final", "protected"),
		Entry(nil, "start", "alarm.timer", "protected"),
		Entry(nil, "start enable", "debug-shell.service", "protected"),
		Entry(nil, "stop", "ss*", "resolve"),
		Entry(nil, "stop", "--all", "resolve"),
		Entry(nil, "stop", "-.mount", "resolve"),
		Entry(nil, "stop enable", "/lib/systemd/system/ssh.service", "resolve"),
		Entry(nil, "stop", "ssh\nnginx", "resolve"),
		Entry(nil, "stop", "", "resolve"),
	)

	It("allows the rest", func() {
		sh("systemctl reset-failed nginx")
		Expect(g.act(gen.SystemdRestartName, units("nginx"))).To(golden.Have(`{"status": "DONE"}`))
	})

	It("gives polkit no unit or verb that it would refuse, and a user's name as text", func() {
		rule := a.run("doctor", "--polkit", `a" || "b`, "--bypass-permissions")
		Expect(rule).To(And(ContainSubstring(`"nginx.service": ["start","stop","restart","try-restart","reload","ref"]`),
			ContainSubstring(`"rival.service": ["stop","reload","ref"]`), ContainSubstring(`=== "a\" || \"b" &&`)))
		for _, unit := range []string{"ssh.service", "door.service", "dbus.socket", "multi-user.target", "debug-shell.service", "final.service"} {
			Expect(rule).NotTo(ContainSubstring(`"` + unit + `"`))
		}
	})

	It("refuses to stop the unit that Guardian runs in", func() {
		output := sh(fmt.Sprintf(
			`systemd-run -q --pipe --wait --collect --unit keeper -E HOME=%s guardian --config %[1]s/config.yaml call systemd_stop `+
				`'{"units": "keeper"}' || true`, a.home))
		Expect(output).To(ContainSubstring("which Guardian itself runs in"))
	})
})

var _ = Describe("Approval through the client", Label("lab"), func() {
	var (
		a         *account
		asked     []string
		meanwhile func()
	)
	BeforeEach(func() {
		service("asked", sleeper)
		a, asked, meanwhile = newAccount(root, "permissions: {start_stop: ask}"), nil, func() {}
	})
	answering := func(revision string, answer *mcp.ElicitResult) *guardian {
		client := mcp.NewClient(&mcp.Implementation{Name: "lab", Version: "1"}, &mcp.ClientOptions{
			ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				asked = append(asked, r.Params.Message)
				meanwhile()
				return answer, nil
			},
		})
		session := Must(client.Connect(context.Background(), &mcp.CommandTransport{Command: a.command("mcp")},
			&mcp.ClientSessionOptions{ProtocolVersion: revision}))
		DeferCleanup(session.Close)
		Expect(session.InitializeResult().ProtocolVersion).To(Equal(revision))
		return &guardian{ClientSession: session}
	}
	accept := func(approve bool) *mcp.ElicitResult {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"approve": approve}}
	}

	for _, revision := range []string{"2025-06-18", "2026-07-28"} {
		DescribeTable("in revision "+revision,
			func(answer *mcp.ElicitResult, status gen.ActionStatus, state string) {
				Expect(answering(revision, answer).act(gen.SystemdStopName, units("asked")).Status).To(Equal(status))
				Expect(asked).To(ConsistOf(ContainSubstring("\nstop asked.service\n")))
				Expect(show("asked", "ActiveState")).To(Equal(state))
			},
			Entry("acts on a yes", accept(true), gen.ActionStatusDone, "inactive"),
			Entry("takes a form sent back unticked for a no", accept(false), gen.ActionStatusRejected, "active"),
			Entry("takes a no", &mcp.ElicitResult{Action: "decline"}, gen.ActionStatusRejected, "active"),
			Entry("goes on waiting when the question is dismissed", &mcp.ElicitResult{Action: "cancel"}, gen.ActionStatusPending, "active"),
		)
	}

	It("reports an answer that was given elsewhere when the question is dismissed", func() {
		for _, revision := range []string{"2025-06-18", "2026-07-28"} {
			meanwhile = func() { a.run("reject", strings.Fields(a.run("pending"))[0]) }
			Expect(answering(revision, &mcp.ElicitResult{Action: "cancel"}).act(gen.SystemdStopName, units("asked")).Status).
				To(Equal(gen.ActionStatusRejected))
			Expect(a.run("pending")).To(HavePrefix("Nothing waits"))
		}
	})

	It("is not used if the config says so", func() {
		a.configure("permissions: {start_stop: ask, elicitation: false}")
		Expect(answering("2026-07-28", accept(true)).act(gen.SystemdStopName, units("asked")).Status).To(Equal(gen.ActionStatusPending))
		Expect(asked).To(BeEmpty())
	})

	It("takes no answer that it did not ask for", func(ctx context.Context) {
		g := a.connect()
		id := *g.act(gen.SystemdStopName, units("asked")).ID
		result := Must(g.CallTool(ctx, &mcp.CallToolParams{
			Name: gen.SystemdStopName, Arguments: map[string]string{"units": "asked"}, RequestState: id,
			InputResponses: mcp.InputResponseMap{"approval": accept(true)},
		}))
		Expect(result.StructuredContent).To(golden.Have(`{"results": [{"status": "PENDING", "id": "` + id + `"}]}`))
		Expect(a.run("reject", id, "--reason", "not now")).To(HavePrefix("REJECTED"))
		Expect(g.call(gen.ActionStatusName, `{"id": "`+id+`"}`)).To(golden.Have(`{"status": "REJECTED", "results": [{"error": "not now"}]}`))
		Expect(show("asked", "ActiveState")).To(Equal("active"))
	})

	It("leaves the request waiting, and exits, when the client's input ends during the question", func(context.Context) {
		server := a.command("mcp")
		server.Stdin = strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
				`"capabilities":{"elicitation":{}},"clientInfo":{"name":"brief","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"systemd_stop","arguments":{"units":"asked"}}}`)
		Expect(server.Output()).To(ContainSubstring(`"status":"PENDING"`))
	}, SpecTimeout(time.Minute))

	It("judges an approval by the requester's policy as it is now, its variables included", func() {
		a.configure("")
		a.variables = []string{"SYSTEMD_MCP_ALLOW_START_STOP=ask"}
		g := a.connect()
		first, second := *g.act(gen.SystemdStopName, units("asked")).ID, *g.act(gen.SystemdStopName, units("nginx")).ID
		a.variables = nil
		a.configure("permissions: {blacklist: [nginx]}")
		Expect(a.run("approve", first)).To(HavePrefix("DONE"))
		output, _ := a.command("approve", second, "--bypass-permissions").Output()
		Expect(string(output)).To(And(HavePrefix("REFUSED"), ContainSubstring("deny list")))
	})
})
