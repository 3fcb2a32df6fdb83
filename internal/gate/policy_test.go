package gate_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/gate"
	. "guardian/internal/testkit"
)

var _ = Describe("The policy", func() {
	// decision is "DECISION RULE" for a call such as "systemd_stop a.service". A unit named stopped.service is.
	decision := func(config, call string, brings ...gen.Touch) string {
		w, words := newWorld(Tree(nil), policy(config)), strings.Fields(call)
		w.Stopped["stopped.service"], w.Brings = true, brings
		a := w.gate().Try(context.Background(), gen.Request{Tool: words[0], Targets: words[1:]})
		return string(a.Decision) + " " + a.Rule
	}
	const all = "restart: true, start_stop: true, enable_disable: true"
	permissions := func(more string) string { return "permissions: {" + more + "}\n" }
	fix := func(unit, more string) string { return "fixes: [{name: mend, unit: " + unit + more + "}]\n" }

	DescribeTable("decides a request",
		func(config, call, want string) { Expect(decision(config, call)).To(Equal(want)) },
		Entry("by default", "", "systemd_restart a.service", "deny permissions.restart"),
		Entry("by its level", permissions("restart: true"), "systemd_restart a.service", "allow permissions.restart"),
		Entry("to restart what is stopped", permissions("restart: true"), "systemd_restart stopped.service", "deny permissions.start_stop"),
		Entry("by the stricter of two levels", permissions("restart: true, start_stop: ask"), "systemd_restart stopped.service",
			"ask permissions.start_stop"),
		Entry("for a container, which the units' levels do not cover", permissions(all), "docker_restart web", "deny permissions.docker_restart"),
		Entry("for a container, by a rule", permissions("rules: [{containers: [we*], decision: ask}]"), "docker_restart web",
			"ask permissions.rules[0]"),
		Entry("off the allow list", permissions(all+", whitelist: [app-*]"), "systemd_stop a.service", "deny permissions.whitelist"),
		Entry("on both lists", permissions(all+", whitelist: [a], blacklist: [b, a*]"), "systemd_stop a.service",
			"deny permissions.blacklist: a*"),
		Entry("as a whole", permissions(all+", blacklist: [b]"), "systemd_stop a.service b.service", "deny permissions.blacklist: b"),
		Entry("by a rule, in place of the level", permissions("rules: [{units: [a], actions: [stop], decision: allow}]"),
			"systemd_stop a.service", "allow permissions.rules[0]"),
		Entry("that a rule is not for", permissions("rules: [{units: [a], actions: [stop], decision: allow}]"), "systemd_stop b.service",
			"deny permissions.start_stop"),
		Entry("by the strictest rule", permissions("rules: [{units: ['*'], decision: true}, {units: [a], decision: false}]"),
			"systemd_stop a.service", "deny permissions.rules[1]"),
		Entry("for a way in, with an empty deny list", permissions(all+", blacklist: []"), "systemd_stop ssh.service", "deny protected"),
		Entry("for a way in, under a wildcard", permissions("blacklist: [], rules: [{units: ['*'], decision: allow}]"),
			"systemd_stop wg-quick@wg0.service", "deny protected"),
		Entry("for a way in that a rule names", permissions("blacklist: [], rules: [{units: [sshd], decision: ask}]"),
			"systemd_restart ssh.service", "ask permissions.rules[0]"),
		Entry("that a rule names and the deny list too", permissions("rules: [{units: [ssh], decision: allow}]"),
			"systemd_restart ssh.service", "deny permissions.blacklist: sshd.service"),
		Entry("for Guardian", permissions(all), "systemd_stop guardian.service", "deny protected"),
		Entry("under a bypass", "bypass_permissions: true", "systemd_start poweroff.target", "allow bypass"),
		Entry("for a host with a policy of its own", permissions(all)+"ssh: {hosts: [{name: far, permissions: {}}]}",
			"systemd_restart a.service", "deny permissions.restart"),
		Entry("under a deny list that cannot match", permissions(all+", blacklist: ['a[']"), "systemd_restart b.service", "deny config"),
		Entry("for a fix, which is its own grant", fix("stopped.service", ""), "execute_environment_fix mend", "allow fixes.mend"),
		Entry("for a fix that asks", fix("a.service", ", decision: ask")+permissions(all), "execute_environment_fix mend", "ask fixes.mend"),
		Entry("for a fix whose level asks", fix("a.service", "")+permissions("restart: ask"), "execute_environment_fix mend",
			"ask permissions.restart"),
		Entry("for a fix on the deny list", fix("ssh.service", ""), "execute_environment_fix mend", "deny permissions.blacklist: sshd.service"),
		Entry("for a fix that is off", fix("a.service", ", decision: deny"), "execute_environment_fix mend", "deny fixes.mend"),
		Entry("for a fix that is not configured", "bypass_permissions: true", "execute_environment_fix restart_redis", "deny fixes"),
	)

	DescribeTable("judges what a restart brings with it",
		func(config string, t gen.Touch, want string) {
			t.Through = new("a.service")
			Expect(decision(config, "systemd_restart a.service", t)).To(Equal(want))
		},
		Entry("a start", permissions("restart: true"), gen.Touch{Verb: gen.VerbStart, Name: "b.service"}, "deny permissions.start_stop"),
		Entry("its own job", permissions("restart: true"), gen.Touch{Verb: gen.VerbStart, Name: "b.service", Oneshot: new(true)},
			"allow permissions.restart"),
		Entry("a slice", permissions("restart: true, whitelist: [a]"), gen.Touch{Verb: gen.VerbStart, Name: "system-a.slice"},
			"allow permissions.restart"),
		Entry("a unit off the allow list", permissions(all+", whitelist: [a]"), gen.Touch{Verb: gen.VerbRestart, Name: "b.service"},
			"deny permissions.whitelist"),
		Entry("a denied unit, by an alias", permissions(all+", blacklist: [c]"),
			gen.Touch{Verb: gen.VerbStop, Name: "b.service", Aliases: []string{"c.service"}}, "deny permissions.blacklist: c"),
		Entry("a reboot, later", permissions(all), gen.Touch{Verb: gen.VerbStart, Name: "reboot.target", Later: new(true)}, "deny protected"),
	)

	It("takes a level from the environment over the file, and allows nothing on a value that it cannot read", func() {
		const restart = "SYSTEMD_MCP_ALLOW_RESTART"
		Expect(gate.CouldAllow(policy("", restart, "1"), gen.SystemdReloadName)).To(BeTrue())
		Expect(gate.CouldAllow(policy("", restart, "1"), gen.SystemdStopName)).To(BeFalse())
		Expect(gate.AllowsAnything(policy(permissions("restart: true"), restart, "0"))).To(BeFalse())
		Expect(gate.AllowsAnything(policy(permissions(all), restart, "maybe"))).To(BeFalse())
		Expect(gate.AllowsAnything(policy("", "SYSTEMD_MCP_BYPASS", "1"))).To(BeTrue())
	})

	It("lists what polkit cannot grant", func() {
		Expect(gate.NeedsBeyondPolkit(policy(permissions(all) + "fixes: [{name: tidy, journal: 1M}]"))).
			To(ConsistOf(HavePrefix("systemd_disable and systemd_enable need root"), HavePrefix("tidy needs root")))
	})
})
