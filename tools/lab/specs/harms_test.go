package specs

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// harmsApp is a release that starts as the file /srv/harms/release says: at once, slowly, never, or with errors.
const harmsApp = `import http.server, sys, time
release = open("/srv/harms/release").read().strip()
time.sleep({"slow": 2, "stuck": 600}.get(release, 0))
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(500 if release == "broken" else 200)
        self.end_headers()
        self.wfile.write(b"ok")
    def log_message(self, *_): pass
http.server.ThreadingHTTPServer(("127.0.0.1", 8150), Page).serve_forever()
`

var _ = Describe("Every action", Label("lab", "harms"), Ordered, ContinueOnFailure, func() {
	const typo = "/etc/nginx/conf.d/typo.conf"
	release := func(name string) { Write("/srv/harms", Files{"release": name}) }
	breakNginx := func() {
		Write("/", Files{typo: "server { proxy_pas http://127.0.0.1:8150; }\n"})
		DeferCleanup(os.Remove, typo)
	}
	BeforeAll(func() {
		Expect(login.Prepare(member, plain)).To(Succeed())
		Write("/srv/harms", Files{"app.py": harmsApp, "release": "good", "www/index.html": "ok"})
		DeferCleanup(os.RemoveAll, "/srv/harms")
		service("store", "ExecStart=/usr/bin/python3 /srv/harms/app.py\n[Unit]\nStartLimitIntervalSec=0")
		sites(site("store", pass("/", "http://127.0.0.1:8150")) + site("brochure", "root /srv/harms/www;"))
	})
	BeforeEach(func() {
		if release("good"); statusOf("store") != "200" {
			sh("systemctl restart store")
		}
		Eventually(statusOf).WithArguments("store").Should(Equal("200"))
	})

	DescribeTable("refuses to restart or reload nginx on a broken config, with nginx's own error",
		func(settings func() string) {
			breakNginx()
			g, pid := newAccount(root, settings()).connect(), show("nginx", "MainPID")
			Expect([]gen.ActionResult{
				g.act(gen.SystemdRestartName, units("nginx")), g.act(gen.SystemdReloadName, `{"units": "nginx", "dry_run": true}`),
			}).To(HaveEach(And(golden.Have(`{"decision": "deny", "rule": "check"}`), golden.Say("error", `"proxy_pas" in `+typo+":1"))))
			Expect([]string{show("nginx", "MainPID"), statusOf("store"), statusOf("brochure")}).To(Equal([]string{pid, "200", "200"}))
		},
		Entry("as root", func() string { return allowing("") }),
		Entry("over SSH", func() string { return allowing("") + login.Settings("lab") }),
	)

	It("refuses to restart a container on a broken config", func() {
		const config = "pid /tmp/pid; error_log stderr; events {} http { access_log off; }\n"
		Write("/srv/harms", Files{"box/nginx.conf": config})
		sh(`docker run -d --name harms-box --network none -v /usr:/usr:ro -v /srv/harms/box:/box:ro --tmpfs /var/lib/nginx \
			debian nginx -c /box/nginx.conf -g 'daemon off;'`)
		DeferCleanup(sh, "docker rm -f harms-box")
		g, started := newAccount(member, allowing("")).connect(), inspect("harms-box", "State.StartedAt")()
		Expect(g.act(gen.DockerRestartName, `{"container": "harms-box", "dry_run": true}`)).To(golden.Say("checked", "nginx's own test"))
		Write("/srv/harms", Files{"box/nginx.conf": "wroker_processes 2; " + config})
		Expect(g.act(gen.DockerRestartName, `{"container": "harms-box"}`)).To(And(
			golden.Have(`{"status": "REFUSED", "rule": "check"}`), golden.Say("error", `unknown directive "wroker_processes"`)))
		Expect(inspect("harms-box", "State.StartedAt")()).To(Equal(started))
	})

	It("says what a restart will interrupt, and tests the config again at the approval", func() {
		a := newAccount(root, "permissions: {restart: ask}")
		pending := a.connect().act(gen.SystemdRestartName, units("nginx"))
		Expect(pending.Interrupts).To(ContainElements("store.example", "brochure.example"))
		Expect(a.run("pending")).To(And(MatchRegexp(`Interrupts: .*store\.example`), ContainSubstring("Undo: It cannot be undone"),
			ContainSubstring("Checked: The config of nginx.service passes nginx's own test.")))
		breakNginx()
		output, _ := a.command("approve", *pending.ID).Output()
		Expect(string(output)).To(And(HavePrefix("REFUSED"), ContainSubstring("proxy_pas")))
		Expect([]string{statusOf("store"), statusOf("brochure")}).To(HaveEach("200"))
	})

	It("fails a dry run for a user who lacks the rights, and says so of a test that it cannot run", func() {
		a, dryRun := newAccount(plain, allowing("whitelist: [nginx]")), `{"units": "nginx", "dry_run": true}`
		Expect(a.connect().act(gen.SystemdReloadName, dryRun)).To(And(golden.Have(`{"rule": "check"}`), golden.Say("error", "guardian doctor")))
		trust(a)
		Expect(a.connect().act(gen.SystemdReloadName, dryRun)).To(And(
			golden.Have(`{"decision": "allow"}`), golden.Say("warnings", "The config of nginx.service could not be tested")))
	})

	DescribeTable("does not call the restart of a bad release done",
		func(name string) {
			release(name)
			result := newAccount(root, allowing("")+"neverhang: {action_timeout_ms: 6000}").connect().act(gen.SystemdRestartName, units("store"))
			Expect(show("store", "ActiveState")).To(Equal("active"))
			Expect(result).To(And(
				golden.Have(`{"status": "FAILED", "success": false, "verified": {"finding": "new", "failing": ["store.example"]}}`),
				golden.Say("error", "It was restarted, but store.example no longer works.")))
		},
		Entry("that never gets to listen", "stuck"),
		Entry("that answers with errors", "broken"),
	)

	It("says why it is asked for, waits for a slow start, and sees the finding gone", func() {
		sh("systemctl kill -s KILL store")
		waitForFailure("store")
		release("slow")
		a := newAccount(root, "permissions: {restart: ask, start_stop: ask, settle: 0.3s}")
		pending := a.connect().act(gen.SystemdRestartName, units("store"))
		Expect(pending).To(golden.Have(`{"why": [{"subject": "store.service"}], "touches": [{"verb": "start", "name": "store.service"}]}`))
		Expect(a.run("pending")).To(ContainSubstring("\n  start store.service\n  Why: " + pending.Why[0].Summary))
		Expect(a.run("approve", *pending.ID)).To(And(HavePrefix("DONE"), ContainSubstring("The finding is gone.\n  Working: store.example.")))
	})
})
