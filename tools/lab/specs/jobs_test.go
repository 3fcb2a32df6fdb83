package specs

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
)

var _ = Describe("Jobs", Label("lab"), Ordered, ContinueOnFailure, func() {
	const backups = "triage: {backups: [{path: /srv/jobs-dumps, maxAge: 26h}]}\n"
	ask := func(g *guardian) gen.HostJobsResult { return typed[gen.HostJobsResult](g.call(gen.HostJobsName, `{}`)) }
	stateOfEach := func(r gen.HostJobsResult) map[string]gen.JobState {
		states := map[string]gen.JobState{}
		for _, job := range r.Jobs {
			states[job.Name] = job.State
		}
		return states
	}
	timer := func(name, settings string) {
		install(name+".service", "[Service]\nType=oneshot\n"+settings+"\n")
		install(name+".timer", "[Timer]\nOnActiveSec=10ms\nOnCalendar=daily\nAccuracySec=1ms\n")
		sh("systemctl start " + name + ".timer")
	}

	BeforeAll(func() {
		DeferCleanup(func() {
			sh(`systemctl stop cron; crontab -r -u member; rm -r /etc/cron.d/jobs-* /srv/jobs-dumps; mv /etc/default/cron{.kept,}`)
		})
		// Cron runs @reboot lines as it starts, which spares the wait for a whole minute. -L 5 has it log failures too.
		Write("/etc/cron.d", Files{
			"jobs-dump": "DB_PASSWORD=tulip-meadow-41\n@reboot root false --password=walnut-river-77 tulip-meadow-41 | gzip > " +
				"/srv/jobs-dumps/$(date +\\%F)/db.sql.gz\n@reboot root exit 3\n",
			"jobs-dotted.sh": "@reboot root touch /srv/jobs-dumps/.dotted\n",
			"jobs-unended":   "@reboot root touch /srv/jobs-dumps/.unended",
			"jobs-spoiled":   "@reboot root touch /srv/jobs-dumps/.spoiled\n0 24 * * * root true\n",
		})
		sh(`cd /srv; mkdir -p jobs-dumps/{2020-01-01,$(date +%F)}; head -c 90000 /dev/urandom > jobs-dumps/2020-01-01/db.sql.gz
			touch -d yesterday jobs-dumps/2020-01-01{/*,}; echo '@reboot echo	"héllo" >/dev/null' | crontab -u member -
			cp /etc/default/cron{,.kept}; echo 'EXTRA_OPTS="-L 5"' >> /etc/default/cron; rm -f /run/crond.reboot; systemctl restart cron`)
		timer("jobs-good", "ExecStart=/bin/true")
		timer("jobs-bad", "ExecStart=/bin/sh -c 'echo no room for it; sleep 0.2; exit 4'")
		timer("jobs-once", "RemainAfterExit=yes\nExecStart=/bin/true")
		install("jobs-off.timer", "[Timer]\nOnCalendar=daily\nUnit=jobs-good.service\n")
		waitForFailure("jobs-bad")
		logged("failed with exit status 3")
		logged("(member) CMD")
		Eventually(func() string { return sh(`cat /srv/jobs-dumps/*/db.sql.gz | wc -c`) }).Should(Equal("90020"))
	})

	DescribeTable("are judged as cron and systemd ran them",
		func(config func() string) {
			g := start(root, backups+config())
			r := ask(g)
			Expect(r.Status).To(Equal(gen.StatusWarning))
			for name, want := range map[string]gen.JobState{
				"/etc/cron.d/jobs-dump:2": gen.JobStateStarted, "/etc/cron.d/jobs-dump:3": gen.JobStateFailed,
				"/etc/cron.d/jobs-dotted.sh:1": gen.JobStateBroken, "/etc/cron.d/jobs-unended:1": gen.JobStateBroken,
				"/etc/cron.d/jobs-spoiled:1": gen.JobStateBroken, "/var/spool/cron/crontabs/member:4": gen.JobStateStarted,
				"jobs-good.timer": gen.JobStateSucceeded, "jobs-bad.timer": gen.JobStateFailed,
				"jobs-once.timer": gen.JobStateBroken, "jobs-off.timer": gen.JobStateDisabled,
			} {
				Expect(stateOfEach(r)).To(HaveKeyWithValue(name, want))
			}
			Expect(sh(`ls -A /srv/jobs-dumps`)).NotTo(ContainSubstring("."), "cron ran a file that it should ignore")
			Expect(r.Jobs).To(ContainElement(HaveField("Said", HaveValue(Equal("no room for it")))))
			Expect(r.Packaged).To(BeNumerically(">", 10))
			Expect(r.Backups).To(ConsistOf(And(HaveField("State", gen.BackupReportStateTooSmall),
				HaveField("Bytes", HaveValue(BeEquivalentTo(20))), HaveField("UsualBytes", HaveValue(BeEquivalentTo(90000))))))
			Expect(g.text(gen.HostJobsName, `{}`)).NotTo(Or(ContainSubstring("tulip"), ContainSubstring("walnut")))
		},
		Entry("on this host", func() string { return "" }),
		Entry("over SSH", func() string {
			Expect(login.Prepare()).To(Succeed())
			return through("")
		}),
	)

	It("say what a plain user may not read", func() {
		Expect(ask(start(plain, "")).NotChecked).To(ContainElements(HaveField("What", "/var/spool/cron/crontabs"),
			HaveField("What", "cron's log")))
	})

	It("hide the command and the log of a unit on the deny list", func() {
		text := start(root, "permissions: {blacklist: [jobs-bad.service]}").text(gen.HostJobsName, `{"filter": "jobs-bad"}`)
		Expect(text).To(And(ContainSubstring("jobs-bad.timer"), Not(ContainSubstring("no room"))))
	})

	It("say that cron has stopped", func() {
		sh("systemctl stop cron")
		Expect(ask(start(root, "")).Jobs).To(ContainElement(HaveField("Problem", HaveValue(ContainSubstring("cron is not running")))))
	})
})

var _ = Describe("Served and renewed certificates", Label("lab"), Ordered, ContinueOnFailure, func() {
	const file = "/etc/letsencrypt/live/renewed.example/fullchain.pem"
	issue := func(days string) {
		sh(`cd /etc/letsencrypt/archive/renewed.example; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days ` + days +
			` -subj /CN=renewed.example -addext subjectAltName=DNS:renewed.example -keyout privkey1.pem -out cert1.pem 2>&1
			cp cert1.pem chain1.pem; cp cert1.pem fullchain1.pem`)
	}
	ask := func(config string) (site gen.HostCertificatesSites, renewal gen.Renewal) {
		r := typed[gen.HostCertificatesResult](start(root, config).call(gen.HostCertificatesName, `{}`))
		return pick.First(r.Sites, func(s gen.HostCertificatesSites) bool { return s.Site == "renewed.example:8453" }),
			pick.OrZero(pick.First(r.Certificates, func(c gen.HostCertificatesCertificates) bool { return c.Source == file }).Renewal)
	}

	BeforeAll(func() {
		DeferCleanup(func() {
			sh(`systemctl stop certbot.timer; systemctl reset-failed certbot || true
				rm -rf /etc/letsencrypt/{archive,live,renewal}/renewed.example* /var/log/letsencrypt /etc/nginx/conf.d/renewed.conf; ` +
				`systemctl restart nginx`)
		})
		// The site itself stands for the authority, so a renewal fails without leaving the host.
		Write("/etc", Files{
			"nginx/conf.d/renewed.conf": "server { listen 8453 ssl; server_name renewed.example; root /var/www/html; ssl_certificate " + file +
				"; ssl_certificate_key " + strings.Replace(file, "fullchain", "privkey", 1) + "; }\n",
		})
		sh(`cd /etc/letsencrypt; mkdir -p {archive,live}/renewed.example renewal
			for part in cert privkey chain fullchain; do
				ln -s ../../archive/renewed.example/${part}1.pem live/renewed.example/$part.pem
				echo "$part = $PWD/live/renewed.example/$part.pem"
			done > renewal/renewed.example.conf
			printf '[renewalparams]\nauthenticator = webroot\nwebroot_path = /var/www/html,\nserver = https://127.0.0.1:8453/\n` +
			`' >> renewal/renewed.example.conf`)
		issue("80")
		sh("systemctl restart nginx")
	})

	It("say that no job renews one while certbot's timer is off", func() {
		site, renewal := ask("")
		Expect(site.SameAsFile).To(HaveValue(BeTrue()))
		Expect(renewal).To(And(HaveField("By", gen.RenewalToolCertbot), HaveField("Note", HaveValue(MatchRegexp("no timer|certbot.timer")))))
	})

	It("give certbot's timer and its last word", func() {
		sh("systemctl start certbot.timer certbot.service")
		_, renewal := ask("")
		Expect(renewal).To(And(HaveField("Job", HaveValue(Equal("certbot.timer"))), HaveField("Note", BeNil()),
			HaveField("Last.Outcome", gen.RenewalOutcomeNotDue)))
	})

	It("see a file that nginx has not loaded, and a renewal that failed, over SSH too", func() {
		issue("20")
		sh("! systemctl start certbot.service")
		Expect(login.Prepare()).To(Succeed())
		for _, config := range []string{"", through("")} {
			site, renewal := ask(config)
			Expect(site).To(And(HaveField("SameAsFile", HaveValue(BeFalse())), HaveField("DaysLeft", HaveValue(BeNumerically("~", 80, 1)))))
			Expect(renewal).To(And(HaveField("Last.Outcome", gen.RenewalOutcomeFailed),
				HaveField("Note", HaveValue(HavePrefix("could not be renewed: ")))))
		}
	})

	It("send no request when probes are off", func() {
		const requests = `grep -c guardian-probe /var/log/nginx/access.log`
		before := sh(requests)
		site, _ := ask("triage: {probe: false}")
		Expect(site).To(And(HaveField("DaysLeft", BeNil()), HaveField("Problem", HaveValue(HavePrefix("was not asked")))))
		Expect(sh(requests)).To(Equal(before))
	})
})
