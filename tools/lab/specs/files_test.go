package specs

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

// patientFiles keeps a busy machine from leaving a workload off the map.
const patientFiles = "neverhang: {status_timeout_ms: 60000, query_timeout_ms: 90000}\n"

const ledgerSite = `server {
  listen 127.0.0.1:8471;
  server_name ledger.test;
  access_log /var/log/nginx/ledger.log;
  location /api {
    proxy_set_header X-Api-Key sesame-in-nginx;
    proxy_pass http://127.0.0.1:8472;
  }
}
`

// installLedger starts an application that runs as plain from a current link, behind nginx.
func installLedger() {
	GinkgoHelper()
	Write("/", Files{
		"etc/nginx/conf.d/ledger.conf": ledgerSite,
		"etc/ledger.vars":              "LEDGER_TOKEN=quiet-ledger-words\n",
		"srv/ledger/releases/1/run":    "echo to the journal $LEDGER_TOKEN; exec busybox httpd -f -p 127.0.0.1:8472\n",
		"srv/ledger/releases/2/run":    "echo cannot start >&2; exit 1\n",
		"srv/ledger/logs/app.log":      "wrote quiet-ledger-words\n",
	})
	DeferCleanup(sh, `rm -rf /srv/ledger /etc/ledger.vars /etc/nginx/conf.d/ledger* /var/log/nginx/ledger.log*; systemctl restart nginx`)
	sh(`ln -s releases/1 /srv/ledger/current; chown -hR plain /srv/ledger; systemctl restart nginx`)
	service("ledger", "User=plain\nEnvironmentFile=/etc/ledger.vars\nEnvironment=MODE=sesame-in-unit\nWorkingDirectory=/srv/ledger/current\n"+
		"ExecStart=/bin/sh ./run --log-file /srv/ledger/logs/app.log")
	sh(`until curl -so /dev/null 127.0.0.1:8472; do sleep 0.1; done`)
}

func (g *guardian) readFiles(arguments string, values ...any) gen.HostReadResult {
	GinkgoHelper()
	result := g.call(gen.HostReadName, fmt.Sprintf(arguments, values...))
	Expect(string(result)).NotTo(MatchRegexp(`sesame|quiet-ledger|root:`))
	Expect(len(result)).To(BeNumerically("<", 4000))
	return typed[gen.HostReadResult](result)
}

var _ = Describe("Reading configs and logs", Label("lab", "files"), Ordered, ContinueOnFailure, func() {
	const settings = patientFiles + "triage: {files: [/srv/ledger/notes/*]}\n"
	var g *guardian
	BeforeAll(func() {
		installLedger()
		Write("/srv/ledger", Files{
			"notes/todo":       "renew the domain\n",
			"notes/server":     "-----BEGIN EC PRIVATE KEY-----\n",
			"box/redis.conf":   "port 7000\nrequirepass sesame-in-box\n",
			"box/redis-server": "echo one; echo two; echo three; sleep 600\n",
			"docker-compose.yml": "services:\n  box:\n    image: busybox\n    container_name: ledger-box\n    network_mode: none\n" +
				"    entrypoint: [/app/redis-server, /redis.conf]\n    stop_signal: SIGKILL\n    volumes: [./box:/app]\n" +
				"    environment:\n      MODE: sesame-in-compose\n",
		})
		sh(`cd /srv/ledger; sed -i '1i #!/bin/sh' box/redis-server; chmod +x box/redis-server; docker-compose up -d
			docker exec ledger-box cp /app/redis.conf /redis.conf
			echo 'GET /old?who=ann' | gzip >/var/log/nginx/ledger.log.2.gz`)
		DeferCleanup(sh, "docker rm -f ledger-box")
		logged("to the journal")
		g = start(root, settings)
	})

	DescribeTable("shows the config that serves a path, and the logs", func(connect func() *guardian) {
		g := connect()
		Expect(g.readFiles(`{"grep": "location /api"}`).Lines).To(ContainElement("/etc/nginx/conf.d/ledger.conf:5:   location /api {"))
		Expect(g.readFiles(`{"path": "/etc/nginx/conf.d/ledger.conf:6", "lines": 3}`).Lines).To(HaveExactElements(
			"5:   location /api {", HavePrefix("6:     proxy_set_header X-Api-Key [REDACTED]"), "7:     proxy_pass http://127.0.0.1:8472;"))
		Expect(g.readFiles(`{"path": "/var/log/nginx/ledger.log.2.gz"}`).Lines).To(HaveExactElements("1: GET /old?[REDACTED]"))
		Expect(g.readFiles(`{"unit": "ledger", "since": "1h"}`).Lines).To(ContainElements(
			HaveSuffix("to the journal [REDACTED]"), HaveSuffix("app.log: wrote [REDACTED]")))
		Expect(g.readFiles(`{"container": "ledger-box", "path": "/redis.conf"}`).Lines).To(
			HaveExactElements("1: port 7000", "2: requirepass [REDACTED]"))
	},
		Entry("as root", func() *guardian { return g }),
		Entry("over SSH", func() *guardian {
			Expect(login.Prepare()).To(Succeed())
			return start(root, settings+login.Settings("lab"))
		}),
	)

	It("lists what can be read, and no more", func() {
		var listed []string
		for page := g.readFiles(`{}`); ; page = g.readFiles(`{"page": %q}`, *page.NextPage) {
			for _, files := range page.Files {
				listed = append(append(listed, files.Configs...), files.Logs...)
			}
			if page.NextPage == nil {
				break
			}
		}
		Expect(listed).To(ContainElements("/etc/nginx/nginx.conf", "/etc/nginx/conf.d/ledger.conf", "/var/log/nginx/ledger.log",
			"/etc/systemd/system/ledger.service", "/srv/ledger/logs/app.log", "/srv/ledger/docker-compose.yml", "/srv/ledger/notes/todo"))
		Expect(listed).NotTo(ContainElement(MatchRegexp(`ledger.vars|notes/server|ssh|json.log`)))
	})

	It("hides the variables of a unit and a Compose file", func() {
		Expect(g.readFiles(`{"grep": "MODE[=:]"}`).Lines).To(ContainElements(HaveSuffix("MODE=[REDACTED]"), HaveSuffix("MODE: [REDACTED]")))
		Expect(g.readFiles(`{"grep": "sesame"}`).Lines).To(BeEmpty())
	})

	It("pages through a container's log and a journal", func() {
		last := g.readFiles(`{"container": "ledger-box", "lines": 2}`)
		Expect(last.Lines).To(HaveExactElements(HaveSuffix("two"), HaveSuffix("three")))
		Expect(g.readFiles(`{"container": "ledger-box", "lines": 2, "page": %q}`, *last.NextPage)).To(
			And(HaveField("Lines", HaveExactElements(HaveSuffix("one"))), HaveField("NextPage", BeNil())))
		both, newer := g.readFiles(`{"unit": "ledger", "lines": 2}`), g.readFiles(`{"unit": "ledger", "lines": 1}`)
		Expect(append(g.readFiles(`{"unit": "ledger", "lines": 1, "page": %q}`, *newer.NextPage).Lines, newer.Lines...)).To(Equal(both.Lines))
	})

	It("withholds what is not on the list, and what a workload puts in place of its log", func() {
		for _, name := range []string{"/etc/ledger.vars", "/var/log/nginx/../../../etc/shadow", "/proc/1/environ", "/srv/ledger/notes/server"} {
			Expect(g.readFiles(`{"path": %q}`, name).Status).To(Equal(gen.StatusWithheld), name)
		}
		const log = "/srv/ledger/logs/app.log"
		sh("mv " + log + " /srv/ledger/kept")
		DeferCleanup(sh, "mv -f /srv/ledger/kept "+log)
		for _, swap := range []string{"ln -sf /etc/shadow ", "ln -sf /var/log/nginx/error.log ", "ln -f /srv/ledger/notes/todo "} {
			sh(swap + log)
			Expect(g.readFiles(`{"path": %q}`, log).Status).To(Equal(gen.StatusWithheld), swap)
		}
	})

	It("lends a workload none of its own rights", func() {
		sh(`install -m 600 /etc/hostname /var/log/ledger-private.log`)
		DeferCleanup(sh, "rm /var/log/ledger-private.log")
		service("ledger-liar", "User=plain\nExecStart=/usr/bin/python3 -c 'import time; time.sleep(600)' "+
			"--log-file /etc/shadow --error-log /var/log/ledger-private.log")
		Expect(g.readFiles(`{"path": "/var/log/ledger-private.log"}`).Summary).To(ContainSubstring("may not read it itself"))
		Expect(g.readFiles(`{"unit": "ledger-liar"}`).Lines).To(HaveEach(ContainSubstring("systemd")))
	})

	It("keeps to the deny list", func() {
		denying := start(root, patientFiles+"permissions: {blacklist: [ledger]}\ntriage: {files: [/srv/ledger/logs/*]}")
		Expect(denying.failure(gen.HostReadName, `{"unit": "ledger"}`).Category).To(Equal(gen.FailureCategoryPermissionDenied))
		Expect(denying.readFiles(`{"path": "/srv/ledger/logs/app.log"}`).Summary).To(ContainSubstring("deny list"))
	})

	It("says what a plain user may not read, and what is wrong with a call", func() {
		Expect(start(plain, patientFiles).readFiles(`{"path": "/var/log/nginx/error.log"}`)).To(golden.Have(`{"status": "UNKNOWN"}`))
		Expect(g.failure(gen.HostReadName, `{"unit": "no-such-ledger"}`).Category).To(Equal(gen.FailureCategoryNotFound))
		for argument, value := range map[string]string{"grep": "(", "page": "next", "path": "nginx.conf"} {
			Expect(g.text(gen.HostReadName, fmt.Sprintf(`{%q: %q}`, argument, value))).To(ContainSubstring(argument + ": "))
		}
	})
})

var _ = Describe("What changed", Label("lab", "files"), Ordered, ContinueOnFailure, func() {
	BeforeAll(installLedger)
	changes := func(g *guardian, arguments string) []gen.Event {
		result := g.call(gen.HostChangesName, arguments)
		Expect(string(result)).NotTo(ContainSubstring("sesame"))
		return typed[gen.HostChangesResult](result).Changes
	}

	It("gives a redacted diff, a reload and a new image while serve runs", func() {
		container("ledger-app", "--stop-signal KILL", "sleep 600")
		a := newAccount(root, patientFiles+"watch: {interval: 1s, triage: 1s}\n")
		serve(a)
		stored := func() string {
			return sh(`python3 -c 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute("select name, text from copies"))' ` +
				a.home + "/.local/state/guardian/guardian.db")
		}
		Eventually(stored, "90s").Should(ContainSubstring("ledger.conf"))
		began := sh("date -u +%FT%T.%3NZ; sleep 0.05")
		sh(`sed -i 's/location .api/location \/v2/' /etc/nginx/conf.d/ledger.conf; systemctl reload nginx
			docker commit ledger-app ledger:2; docker rm -f ledger-app; docker run -d --network none --name ledger-app ledger:2; journalctl --sync`)
		DeferCleanup(sh, "docker rmi -f ledger:2")
		Eventually(stored, "90s").Should(And(ContainSubstring("/v2"), ContainSubstring("ledger:2")))
		Expect(stored()).NotTo(ContainSubstring("sesame"))

		g := a.connect()
		Expect(changes(g, `{"since": "`+began+`"}`)).To(ContainElements(
			And(golden.Have(`{"kind": "config", "subject": "/etc/nginx/conf.d/ledger.conf", "what": "edited"}`),
				HaveField("Diff", HaveValue(ContainSubstring("-  location /api {\n+  location /v2 {\n")))),
			golden.Have(`{"kind": "reload", "subject": "nginx.service", "what": "reloaded"}`),
			And(golden.Have(`{"kind": "image", "subject": "ledger-app"}`), HaveField("What", MatchRegexp(`^changed to ledger:2 .* from busybox`))),
		))
		Expect(changes(g, `{"until": "`+began+`", "path": "/etc/nginx/conf.d/ledger.conf"}`)).To(HaveExactElements(HaveField("What", "written")))
	})

	It("names the release that came just before an outage, here and over SSH", func() {
		sh(`ln -sfn releases/2 /srv/ledger/current; systemctl restart ledger || true`)
		waitForFailure("ledger")
		Expect(login.Prepare()).To(Succeed())
		for _, settings := range []string{"", login.Settings("lab")} {
			g := start(root, patientFiles+settings)
			Expect(typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings).To(ContainElement(golden.Have(`{
				"subject": {"name": "ledger.service"}, "change": {"kind": "release", "path": "/srv/ledger/current", "to": "/srv/ledger/releases/2"}}`)))
			Expect(changes(g, `{"path": "/srv/ledger/current"}`)).To(HaveExactElements(HaveField("What", "switched to /srv/ledger/releases/2")))
		}
	})

	It("names the edit that broke a route, with a next step that shows its line", func() {
		Write("/etc/nginx/conf.d", Files{"ledger.conf": strings.Replace(ledgerSite, "8472", "8479", 1)})
		sh("ln -sfn releases/1 /srv/ledger/current; systemctl restart ledger; systemctl restart nginx")
		g := start(root, patientFiles)
		Expect(typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings).To(ContainElement(golden.Have(`{
			"change": {"kind": "config", "path": "/etc/nginx/conf.d/ledger.conf"},
			"next": {"tool": "host_read", "arguments": {"path": "/etc/nginx/conf.d/ledger.conf:7"}}}`)))
	})

	It("leads to the line of a config that nginx refuses", func() {
		sh(`sed -i 's/server_name/server_nam/' /etc/nginx/conf.d/ledger.conf; systemctl reload nginx || true; journalctl --sync`)
		g := start(root, patientFiles)
		Expect(typed[gen.HostTriageResult](g.call(gen.HostTriageName, `{}`)).Findings).To(ContainElement(golden.Have(
			`{"kind": "CONFIG_ERROR", "next": {"tool": "host_read", "arguments": {"path": "/etc/nginx/conf.d/ledger.conf:3"}}}`)))
		Expect(changes(g, `{"since": "1m"}`)).To(ContainElement(golden.Have(`{"kind": "reload", "what": "failed to reload"}`)))
	})
})
