package specs

import (
	"bytes"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("Actions", Label("lab"), func() {
	It("do to a unit what systemctl does, and answer in systemd-mcp's words", func() {
		install("plain.service", "[Service]\nExecReload=/bin/touch /tmp/reloaded\n"+sleeper+"\n[Install]\nWantedBy=multi-user.target\n")
		g := newAccount(root, allowing("")).connect()
		for _, step := range []struct{ tool, more, action, active, file string }{
			{"start", "", "started", "active", "disabled"}, {"reload", "", "reloaded", "active", "disabled"},
			{"restart", "", "restarted", "active", "disabled"},
			{"stop", "", "stopped", "inactive", "disabled"}, {"enable", "", "enabled", "inactive", "enabled"},
			{"disable", "", "disabled", "inactive", "disabled"},
			{"enable", `, "now": true`, "enabled+started", "active", "enabled"},
			{"disable", `, "now": true`, "disabled+stopped", "inactive", "disabled"},
		} {
			pid := show("plain", "MainPID")
			Expect(golden.Given[any](g.text("systemd_"+step.tool, `{"units": "plain"`+step.more+`}`))).
				To(golden.Have(`[{"unit": "plain.service", "success": true, "action": "` + step.action + `"}]`))
			Expect([]any{show("plain", "ActiveState"), show("plain", "UnitFileState"), show("plain", "MainPID") == pid}).
				To(Equal([]any{step.active, step.file, !strings.Contains(step.action, "start") && !strings.Contains(step.action, "stop")}), step.action)
		}
		Expect("/tmp/reloaded").To(BeAnExistingFile())
		sh(`sed -i '1i [Unit]\nDescription=Edited' /etc/systemd/system/plain.service; systemctl start plain 2>&1; ` +
			`sed -i s/Edited/Again/ /etc/systemd/system/plain.service`)
		Expect(g.act(gen.SystemdDaemonReloadName, `{}`)).To(golden.Have(`{"success": true, "action": "daemon-reload"}`))
		Expect(show("plain", "Description")).To(Equal("Again"))
	})

	It("need start_stop to restart what is stopped, and to enable with now", func() {
		install("idle.service", "[Service]\n"+sleeper+"\n[Install]\nWantedBy=multi-user.target\n")
		g := newAccount(root, "permissions: {restart: true, enable_disable: true}").connect()
		Expect([]gen.ActionResult{g.act(gen.SystemdRestartName, units("idle")), g.act(gen.SystemdEnableName, `{"units": "idle", "now": true}`)}).
			To(HaveEach(golden.Have(`{"status": "REFUSED", "rule": "permissions.start_stop"}`)))
		Expect([]string{show("idle", "ActiveState"), show("idle", "UnitFileState")}).To(Equal([]string{"inactive", "disabled"}))
	})

	DescribeTable("foresee in a dry run exactly what systemd then does",
		func(tool, unit string, want ...string) {
			all := []string{"base", "upper", "part", "helper", "foe", "bystander"}
			install("helper.service", "[Service]\n"+sleeper)
			install("foe.service", "[Unit]\nConflicts=helper.service\n[Service]\n"+sleeper)
			service("base", sleeper+"\n[Unit]\nWants=helper.service")
			service("upper", sleeper+"\n[Unit]\nRequires=base.service")
			service("part", sleeper+"\n[Unit]\nPartOf=upper.service")
			service("bystander", sleeper+"\n[Unit]\nWants=base.service")
			sh("systemctl start foe")
			pids := func() map[string]string {
				found := map[string]string{}
				for _, name := range all {
					found[name+".service"] = show(name, "MainPID")
				}
				return found
			}
			a, before := newAccount(root, allowing("")), pids()
			g := a.connect()
			var foreseen, changed, names []string
			for _, t := range g.act(tool, `{"units": "`+unit+`", "dry_run": true}`).Touches {
				foreseen, names = append(foreseen, string(t.Verb)+" "+strings.TrimSuffix(t.Name, ".service")), append(names, t.Name)
			}
			Expect(foreseen).To(ConsistOf(want))
			Expect(pids()).To(Equal(before))
			Expect(a.audit()).To(BeEmpty())

			Expect(g.act(tool, units(unit)).Success).To(BeTrue())
			Eventually(func() []string {
				changed = nil
				for name, pid := range pids() {
					if pid != before[name] {
						changed = append(changed, name)
					}
				}
				return changed
			}).Should(ConsistOf(names))
		},
		Entry("a stop", gen.SystemdStopName, "base", "stop base", "stop upper", "stop part"),
		Entry("a restart", gen.SystemdRestartName, "base", "restart base", "restart upper", "restart part", "start helper", "stop foe"),
		Entry("a start", gen.SystemdStartName, "helper", "start helper", "stop foe"),
	)

	It("fail, with the diagnosis, when a service dies two seconds after its restart", func() {
		service("frail", "ExecStart=/bin/sh -c '[ -e /tmp/frail ] || exec sleep 600; sleep 2; echo unknown directive cache; sleep 0.1; exit 1'")
		sh("sleep 0.2; touch /tmp/frail")
		a := newAccount(root, "permissions: {restart: true}")
		result := a.connect().act(gen.SystemdRestartName, units("frail"))
		Expect(result).To(golden.Have(
			`{"status": "FAILED", "success": false, "diagnosis": [{"kind": "CONFIG_ERROR", "log": "sh: unknown directive cache"}]}`))
		Expect(a.audit("--event", "outcome")).To(golden.Have(`[{"outcomes": [{"status": "FAILED"}]}]`))
	})

	It("judge a unit whose condition failed last time as one that will start", func() {
		service("maybe", sleeper+"\n[Unit]\nConditionPathExists=/tmp/maybe")
		service("wanting", sleeper+"\n[Unit]\nWants=maybe.service local-fs.target")
		Expect(newAccount(root, "permissions: {restart: true}").connect().act(gen.SystemdRestartName, units("wanting"))).
			To(golden.Say("error", "start maybe.service"))
		Expect(newAccount(root, allowing("")).connect().act(gen.SystemdRestartName, units("wanting"))).To(golden.Have(`{"status": "DONE"}`))
	})

	It("do not take a restart by a later step for a crash", func() {
		service("lower", sleeper)
		service("higher", sleeper+"\n[Unit]\nRequires=lower.service")
		Expect(golden.Given[any](newAccount(root, allowing("")).connect().text(gen.SystemdRestartName, units("higher", "lower")))).
			To(golden.Have(`[{"success": true}, {"success": true}]`))
	})

	It("look past a unit that stands for its instances", func() {
		const config = "/etc/postgresql/15/main/postgresql.conf"
		sh("systemctl start postgresql; echo 'shared_bufers = 1' >>" + config)
		DeferCleanup(sh, "sed -i '$d' "+config+"; systemctl stop postgresql; systemctl reset-failed")
		Expect(newAccount(root, allowing("")).connect().act(gen.SystemdRestartName, units("postgresql"))).To(And(
			golden.Have(`{"status": "FAILED", "diagnosis": [{"kind": "CONFIG_ERROR"}]}`), golden.Say("error", "postgresql@15-main.service")))
	})

	DescribeTable("do not call it a success",
		func(tool, settings, status, why string) {
			install("tricky.service", "[Service]\nTimeoutStopSec=1\n"+settings)
			if tool == gen.SystemdReloadName {
				sh("systemctl start tricky")
			}
			g := newAccount(root, allowing("")+"neverhang: {action_timeout_ms: 1000}").connect()
			Expect(g.act(tool, units("tricky"))).To(And(golden.Have(`{"success": false, "status": "`+status+`"}`), golden.Say("error", why)))
		},
		Entry("when the program is missing", gen.SystemdStartName, "ExecStart=/absent", "FAILED", "did not stay up"),
		Entry("when systemd keeps restarting it", gen.SystemdStartName,
			"Restart=always\nRestartSec=0\nExecStart=/bin/sh -c 'sleep 0.15; exit 1'", "FAILED", "It "),
		Entry("when a job fails", gen.SystemdStartName, "Type=oneshot\nExecStart=/bin/false", "FAILED", "did not stay up"),
		Entry("when a condition skips it", gen.SystemdStartName, sleeper+"\n[Unit]\nConditionPathExists=/absent", "FAILED", "skipped"),
		Entry("when a condition skips a job", gen.SystemdStartName, "Type=oneshot\nExecStart=/bin/true\n[Unit]\nConditionPathExists=/absent",
			"FAILED", "skipped"),
		Entry("when an assertion keeps a job from running", gen.SystemdStartName,
			"Type=oneshot\nExecStart=/bin/true\n[Unit]\nAssertPathExists=/absent", "FAILED", "did not run"),
		Entry("when the reload fails", gen.SystemdReloadName, sleeper+"\nExecReload=/bin/false", "FAILED", "old configuration"),
		Entry("when it cannot be reloaded", gen.SystemdReloadName, sleeper, "FAILED", "not applicable"),
		Entry("when it cannot be enabled", gen.SystemdEnableName, sleeper, "FAILED", "static"),
		Entry("when the job outlasts the deadline", gen.SystemdStartName, "Type=notify\n"+sleeper, "UNKNOWN", "Outcome unknown"),
	)

	It("say what is missing when the operating system refuses", func() {
		Expect(newAccount(plain, allowing("")).connect().act(gen.SystemdStopName, units("nginx"))).
			To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", "guardian doctor")))
		Expect(show("nginx", "ActiveState")).To(Equal("active"))
	})

	It("do not do the first half when the second would be denied", func() {
		service("half", sleeper+"\n[Install]\nWantedBy=multi-user.target")
		a := newAccount(plain, allowing("whitelist: [half]"))
		trust(a)
		Expect(a.connect().act(gen.SystemdDisableName, `{"units": "half", "now": true}`)).To(And(
			golden.Have(`{"status": "REFUSED", "rule": "check"}`), golden.Say("error", "does not let this user disable it")))
		Expect(show("half", "ActiveState")).To(Equal("active"))
	})

	It("are loud and on record under a bypass, which lifts the deny list", func() {
		service("guarded", sleeper)
		a := newAccount(root, "permissions: {blacklist: [guarded]}")
		var stderr bytes.Buffer
		command := a.command("--bypass-permissions", "call", gen.SystemdStopName, units("guarded"))
		command.Stderr = &stderr
		Expect(command.Output()).To(And(ContainSubstring(`"success": true`), ContainSubstring(`"warning": "Permissions are bypassed`)))
		Expect(stderr.String()).To(HavePrefix("guardian: WARNING"))
		Expect(a.audit("--who", "root")).To(golden.Have(`[{"event": "intent", "rule": "bypass"}, {"event": "outcome"}]`))
		Expect(a.command("call", gen.SystemdStartName, units("guarded")).Run()).To(MatchError("exit status 1"))
	})

	It("restart a container by name or id, and see one that does not stay up", func() {
		container("steady", "--stop-timeout 0", "sleep 600")
		container("brittle", "", "echo connection refused; exit 1")
		g, started := newAccount(member, allowing("rules: [{containers: [brit*], decision: allow}]")).connect(),
			inspect("steady", "State.StartedAt")()
		Expect(g.text(gen.DockerRestartName, `{"container": "`+inspect("steady", "Id")()[:12]+`"}`)).
			To(HavePrefix(`{"container":"steady","success":true`))
		Expect(inspect("steady", "State.StartedAt")()).NotTo(Equal(started))
		Expect(g.act(gen.DockerRestartName, `{"container": "brittle"}`)).To(golden.Have(
			`{"status": "FAILED", "rule": "permissions.rules[0]", "diagnosis": [{"kind": "CONTAINER_CRASHED", "log": "connection refused"}]}`))
		for _, name := range []string{"absent", "../info", "steady/kill?"} {
			Expect(g.act(gen.DockerRestartName, `{"container": "`+name+`"}`).Rule).To(Equal("resolve"))
		}
	})
})

var _ = Describe("Named fixes", Label("lab"), func() {
	run := func(g *guardian, name string) gen.ActionResult {
		GinkgoHelper()
		return g.act(gen.ExecuteEnvironmentFixName, `{"action": "`+name+`"}`)
	}

	It("restart Redis and PostgreSQL once they are configured, and are what status and triage point to", func() {
		sh("systemctl reset-failed redis-server; systemctl stop redis-server")
		DeferCleanup(sh, "systemctl start redis-server; systemctl stop postgresql")
		a := newAccount(root, "")
		Expect(run(a.connect(), "restart_redis")).To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", "under fixes in the config")))
		a.configure("permissions: {settle: 0.3s}\nfixes: [{name: restart_redis, unit: redis}, {name: restart_postgres, unit: postgresql}]")
		g := a.connect()
		Expect(g.call(gen.HostTriageName, `{}`)).To(golden.Have(
			`{"findings": [{"fix": {"tool": "execute_environment_fix", "arguments": {"action": "restart_redis"}, "needsApproval": false}}]}`))
		Expect(g.call(gen.GetSystemStatusName, `{}`)).To(golden.Have(`{"status": "DEGRADED", "fixes": ["restart_redis", "restart_postgres"],
			"services": [{"name": "redis-server.service", "fix": "restart_redis"}, {"fix": "restart_postgres"}, {"name": "docker_containers"}]}`))
		Expect([]gen.ActionResult{run(g, "restart_redis"), run(g, "restart_postgres")}).To(HaveEach(golden.Have(`{"status": "DONE"}`)))
		Expect(sh("redis-cli ping; pg_isready")).To(And(HavePrefix("PONG"), HaveSuffix("accepting connections")))
		Expect(g.call(gen.GetSystemStatusName, `{}`)).To(golden.Have(`{"status": "HEALTHY"}`))
		Expect(g.act(gen.SystemdRestartName, units("redis")).Status).To(Equal(gen.ActionStatusRefused), "a fix grants nothing else")
	})

	It("empty a directory without following a link or crossing a mount", func() {
		Write("/srv", Files{"precious/a": "keep", "cache/one": "x", "cache/deep/er/two": "x", "cache/.hidden": "x",
			"cache/holds/bound/x": "", "cache/file": ""})
		volume("/srv/cache/mounted", "size=1m")
		sh(`cd /srv/cache; echo keep >mounted/b; ln -s /srv/precious link; ln -s /srv/precious/a deep/link; mkfifo pipe; head -c 2M /dev/zero >big
			mount --bind /srv/precious holds/bound; mount --bind /srv/precious/a file`)
		DeferCleanup(sh, "umount /srv/cache/holds/bound /srv/cache/file")
		g := newAccount(root, "fixes: [{name: clear_cache, directory: /srv/cache}]").connect()
		Expect(typed[gen.GetSystemStatusResult](g.call(gen.GetSystemStatusName, `{}`)).CacheBytes).
			To(HaveValue(BeNumerically("~", 2<<20, 64<<10)))
		Expect(g.act(gen.ExecuteEnvironmentFixName, `{"action": "clear_cache", "dry_run": true}`)).To(golden.Say("state", "9 entries, 2.0 MB"))
		Expect("/srv/cache/big").To(BeAnExistingFile())
		Expect(run(g, "clear_cache")).To(And(golden.Have(`{"status": "DONE", "action": "emptied"}`), golden.Say("state", "mounts left alone: 3")))
		Expect(lines("cd /srv; find cache precious -type f -o -type l -o -type p | sort")).
			To(Equal([]string{"cache/file", "cache/holds/bound/a", "cache/mounted/b", "precious/a"}))
	})

	It("refuse a system path by any name, even under a bypass", func() {
		sh("mkdir -p /srv/real/cache /srv/mask /var/backups/db/old; touch /srv/real/cache/a /var/backups/db/old/a; ln -sfn /srv/real " +
			"/srv/alias; mount --bind /var/backups/db /srv/mask")
		DeferCleanup(sh, "umount /srv/mask")
		for dir, why := range map[string]string{"/var/backups": "system path", "/srv/mask": "system path", "/srv/mask/old": "system path",
			"/srv/alias": "symbolic link", "/srv/alias/cache": "symbolic link", ".": "own files"} {
			g := newAccount(root, "bypass_permissions: true\nfixes: [{name: clear_cache, directory: "+dir+"}]").connect()
			Expect(run(g, "clear_cache")).To(And(golden.Have(`{"status": "REFUSED"}`), golden.Say("error", why)), dir)
		}
		Expect([]string{"/srv/real/cache/a", "/var/backups/db/old/a"}).To(HaveEach(BeAnExistingFile()))
	})

	It("vacuum the journal", func() {
		// Other specs read this boot's lines, so journald is given another directory for a moment.
		restart := "; systemctl reset-failed systemd-journald; systemctl restart systemd-journald; journalctl --flush"
		sh("mount -t tmpfs tmpfs /var/log/journal" + restart + "; seq 20000 | systemd-cat; journalctl --rotate; ls /var/log/journal/*/*@*")
		DeferCleanup(sh, "umount -l /var/log/journal"+restart)
		result := run(newAccount(root, "fixes: [{name: vacuum, journal: 1M}]").connect(), "vacuum")
		Expect(result).To(golden.Have(`{"status": "DONE", "action": "vacuumed"}`))
		Expect(sh("find /var/log/journal -name '*@*'")).To(BeEmpty())
	})

	It("leave the hour's faults for read_environment_logs", func() {
		service("moaner", "Environment=API_TOKEN=plain-words\nExecStart=/bin/sh -c 'echo all well here; echo connection refused for "+
			"$API_TOKEN; sleep 600'")
		logged("connection refused for")
		Expect(start(member, "").text(gen.ReadEnvironmentLogsName, `{"lines": 5}`)).To(And(
			ContainSubstring(`"source":"moaner.service","category":"CONNECTION_REFUSED","message":"connection refused for [REDACTED]"`),
			Not(ContainSubstring("all well here"))))
	})
})
