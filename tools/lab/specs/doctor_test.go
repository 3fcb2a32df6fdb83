package specs

import (
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/tools/specgen/golden"
)

var _ = Describe("Doctor's report", Label("lab"), func() {
	report := func(a *account) string {
		output, _ := a.command("doctor").Output() // its exit code also tells of sources that this user may not read
		return string(output)
	}

	It("warns of each name in the policy that matches nothing, with the nearest real one", func() {
		sh("docker create --name shop-db-1 busybox true")
		DeferCleanup(sh, "docker rm -f shop-db-1")
		found := newAccount(root, `permissions:
  blacklist: [Nginx]
  whitelist: ["redsi*"]
  rules: [{units: [redis-servre], decision: deny}, {containers: [db, "Shop-*"], decision: deny}]`).run("doctor")
		for _, warning := range []string{
			`permissions.blacklist: "Nginx" matches no unit here, so it denies nothing\n.* is nginx.service\n`,
			`permissions.whitelist: "redsi\*" matches no unit here, so it has no effect\n.* is redis.service\n`,
			`permissions.rules\[0\].units: "redis-servre" .*\n.* is redis-server.service\n`,
			`permissions.rules\[1\].containers: "db" matches no container .*\n.* is shop-db-1\n`,
			`permissions.rules\[1\].containers: "Shop-\*" .*\n.* is shop-db-1\n`,
		} {
			Expect(found).To(MatchRegexp(`WARNING +policy +` + warning))
		}
		Expect(newAccount(root, `permissions: {rules: [{containers: ["shop-*"], decision: deny}]}`).run("doctor")).
			NotTo(ContainSubstring("WARNING"))
	})

	It("has no warning for the default list, a copy of it, an alias, a pattern, a template or its instance", func() {
		Expect(newAccount(root, "").run("doctor")).NotTo(ContainSubstring("WARNING"))
		Expect(newAccount(root, `permissions: {blacklist: [sshd, firewalld, iptables.service, "systemd-*", redis, "ngin?", apt-daily.timer,
  "postgresql@.service", "postgresql@9-old", "pg_dump@*", pg_dump]}`).run("doctor")).NotTo(ContainSubstring("WARNING"))
	})

	It("says what polkit lets a user do, for each unit and verb, and does none of it", func() {
		const restarting = "permissions: {restart: allow, whitelist: [nginx, redis-server]}"
		state := func() string {
			return sh("systemctl show -p InvocationID,ActiveState,StateChangeTimestampMonotonic,ExecReload,Job nginx redis-server")
		}
		before, a := state(), newAccount(member, restarting)
		Expect(report(a)).To(And(
			MatchRegexp(`PROBLEM +actions .* restart/try-restart/reload nginx.service, or .* redis-server.service`),
			Not(MatchRegexp(`ok +actions`))))

		trust(a)
		Expect(report(a)).To(And(MatchRegexp(`ok +actions +.*systemd_restart`), Not(ContainSubstring("PROBLEM")),
			MatchRegexp(`WARNING +actions .*config test .* nginx.service\n`)))

		By("outgrowing the rule")
		a.configure("permissions: {restart: allow, start_stop: allow, whitelist: [nginx]}")
		Expect(report(a)).To(MatchRegexp(`PROBLEM +actions .*polkit does not let this user start/stop nginx.service\n`))
		Expect(a.audit()).To(BeEmpty())
		Expect(a.connect().act(gen.SystemdStopName, units("nginx"))).To(golden.Have(`{"status": "REFUSED", "rule": "check"}`))
		Expect(state()).To(Equal(before))
	})

	It("finds a unit that is newer than the rule, among many", func() {
		a := newAccount(member, `permissions: {restart: allow, whitelist: ["*.timer", "a*", "zz*"]}`)
		Expect(strings.Count(trust(a), `"restart"`)).To(BeNumerically(">", 10))
		unitFile := "/run/systemd/system/zz-new.service"
		Expect(os.WriteFile(unitFile, []byte("[Service]\n"+sleeper), 0o644)).To(Succeed())
		DeferCleanup(sh, "rm "+unitFile+"; systemctl daemon-reload")
		sh("systemctl daemon-reload")
		Expect(report(a)).To(MatchRegexp(`PROBLEM +actions .*polkit does not let this user restart zz-new.service\n`))
	})

	It("starts nothing for a user who may, not even a target that could be isolated", func() {
		unitFile := "/run/systemd/system/alone.target"
		Expect(os.WriteFile(unitFile, []byte("[Unit]\nAllowIsolate=yes\n"), 0o644)).To(Succeed())
		DeferCleanup(sh, "rm "+unitFile+"; systemctl daemon-reload")
		sh("systemctl daemon-reload; systemctl stop redis-server")
		DeferCleanup(sh, "systemctl reset-failed redis-server || true; systemctl start redis-server")
		a := newAccount(member, "permissions: {start_stop: allow, whitelist: [alone.target, redis-server, nginx]}")
		Expect(trust(a)).To(ContainSubstring(`"alone.target": ["start"`))
		Expect(report(a)).To(MatchRegexp(`ok +actions`))
		Expect(sh("systemctl is-active alone.target redis-server nginx || true")).To(Equal("inactive\ninactive\nactive"))
	})

	It("names the other privileges that a user lacks", func() {
		cache := sh("dir=$(mktemp -d); chmod 755 $dir; echo $dir")
		config := "permissions: {daemon_reload: ask, docker_restart: ask, clean: [/var/log/nginx]}\n" +
			"fixes: [{name: logs, journal: 200MB}, {name: cache, directory: " + cache + "}]"
		Expect(report(newAccount(plain, config))).To(And(
			MatchRegexp(`PROBLEM +actions +this user lacks the privilege for systemd_daemon_reload`),
			MatchRegexp(`PROBLEM +actions +no container can be restarted`),
			MatchRegexp(`PROBLEM +fix logs +.*does not let this user.*\n.*root helper`),
			MatchRegexp(`PROBLEM +fix cache +.*does not let this user`),
			MatchRegexp(`WARNING +actions +files_clean can change only what this user may write\n.*root helper`),
		))
		Expect(newAccount(root, config).run("doctor")).To(MatchRegexp(`ok +actions`))
	})

	It("leads out of a store that was cut to 0 bytes, which refuses every action until then", func() {
		a := newAccount(root, "permissions: {daemon_reload: allow}")
		a.run("call", gen.SystemdDaemonReloadName)
		Expect(os.Truncate(a.home+"/.local/state/guardian/guardian.db", 0)).To(Succeed())
		g := a.connect()
		Expect(g.act(gen.SystemdDaemonReloadName, `{}`)).To(golden.Have(`{"status": "REFUSED", "rule": "audit"}`))
		Expect(report(a)).To(And(MatchRegexp(`PROBLEM +store .*cut to 0 bytes`), Not(MatchRegexp(`ok +actions`))))
		a.run("doctor", "--new-store")
		Expect(g.act(gen.SystemdDaemonReloadName, `{}`).Success).To(BeTrue())
		Expect(a.audit()).To(HaveLen(2))
	})
})
