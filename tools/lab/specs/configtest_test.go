package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("A program's own config test", Label("lab"), func() {
	// A rule that names sshd in full lifts its protection. Nothing is reloaded here.
	const policy = "blacklist: [none], rules: [{units: [ssh], decision: allow}]"
	tryReload := func(g *guardian, unit string) gen.ActionResult {
		return g.act(gen.SystemdReloadName, `{"units": "`+unit+`", "dry_run": true}`)
	}

	DescribeTable("stands in the way of a reload, with the error",
		func(unit, file string) {
			if show(unit, "ActiveState") != "active" {
				install("tested.service", sh("systemctl cat "+unit)) // so that no port is taken
				unit = "tested"
			}
			DeferCleanup(Write, "/", Files{file: Read(file)})
			Write("/", Files{file: "bogus setting\n" + Read(file)})
			Expect(tryReload(start(root, allowing(policy)), unit)).To(And(golden.Have(`{"rule": "check"}`), golden.Say("error", file)))
		},
		func(unit, _ string) string { return "of " + unit },
		Entry(nil, "apache2", "/etc/apache2/apache2.conf"),
		Entry(nil, "caddy", "/etc/caddy/Caddyfile"),
		Entry(nil, "haproxy", "/etc/haproxy/haproxy.cfg"),
		Entry(nil, "php8.2-fpm", "/etc/php/8.2/fpm/php-fpm.conf"),
		Entry(nil, "ssh", "/etc/ssh/sshd_config"),
	)

	It("has the unit's own config and user, so that a log which it creates is the program's", func() {
		Write("/srv/tested", Files{"Caddyfile": "{\n admin off\n}\n" +
			":8721 {\n log {\n  output file /srv/tested/access.log {\n   roll_disabled\n  }\n }\n}\n"})
		DeferCleanup(sh, "rm -r /srv/tested")
		sh("chown caddy /srv/tested")
		install("tested.service", "[Service]\nUser=caddy\nEnvironment=FILE=/srv/tested/Caddyfile\n"+
			"ExecStart=/usr/bin/caddy run --config ${FILE}\nExecReload=/bin/true\n")
		Expect(tryReload(start(root, allowing(policy)), "tested")).To(golden.Have(`{"decision": "allow"}`))
		Expect(sh("stat -c %U /srv/tested/access.log")).To(Equal("caddy"))
	})
})
