package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
	"guardian/tools/specgen/golden"
)

const shopApp = `import contextlib, os, flask, psycopg2
app = flask.Flask(__name__)
@app.get("/")
def home():
    with contextlib.closing(psycopg2.connect(os.environ["DATABASE_URL"])):
        return "ok"
`

// chain is each root's kind and subject, followed by those of its effects.
func chain(roots []gen.Root) (links []string) {
	for _, root := range roots {
		links = append(links, string(root.Kind)+" "+root.Subject.Name)
		for _, effect := range root.Effects {
			links = append(links, string(effect.Kind)+" "+effect.Subject.Name+" because of "+effect.CausedBy)
		}
	}
	return links
}

var _ = Describe("A server with two sites", Label("lab", "stack"), Ordered, ContinueOnFailure, func() {
	const postgres = "postgresql@15-main.service"
	const psql = "cd /; runuser -u postgres -- psql -qc "
	BeforeAll(func() {
		Expect(login.Prepare(member, plain)).To(Succeed())
		running(postgres + " php8.2-fpm")
		sh(psql + `"create user shop password 'sample-pass'"`)
		DeferCleanup(sh, psql+"'drop user shop'")
		Write("/srv", Files{"shop/app.py": shopApp, "blog/index.php": "<?php echo 'ok';"})
		service("shop", "User=www-data\nWorkingDirectory=/srv/shop\n"+
			"Environment=DATABASE_URL=postgres://shop:sample-pass@127.0.0.1:5432/postgres\n"+
			"ExecStart=/usr/bin/gunicorn -b 127.0.0.1:8000 app:app")
		waitForPort(8000)
		sites(site("shop", pass("/", "http://127.0.0.1:8000")) + site("blog", "root /srv/blog; index index.php;",
			`location ~ \.php$ { include snippets/fastcgi-php.conf; fastcgi_pass unix:/run/php/php8.2-fpm.sock; }`))
		Eventually(statusOf).WithArguments("shop").Should(Equal("200"))
		Eventually(statusOf).WithArguments("blog").Should(Equal("200"))
	})

	It("is mapped in under 4 KB, from each site to its database and with no password", func() {
		near := start(root, "")
		text := near.text(gen.HostMapName, `{}`)
		Expect(len(text)).To(BeNumerically("<", 4000))
		Expect(text).NotTo(ContainSubstring("sample-pass"))
		mapped := typed[gen.HostMapResult](near.call(gen.HostMapName, `{}`))
		Expect(mapped.Sites).To(ContainElements(
			golden.Have(`{"name": "shop.example", "routes": [{"path": "/", "to": [{"address": "127.0.0.1:8000", "workload": "shop.service"}]}]}`),
			And(HaveField("Name", "blog.example"),
				HaveField("Routes", ContainElement(golden.Have(`{"to": [{"workload": "php8.2-fpm.service"}]}`))))))
		Expect(mapped.Workloads).
			To(ContainElement(golden.Have(`{"name": "shop.service", "connects": [{"workload": "` + postgres + `", "basis": "configured"}]}`)))
		Expect(typed[gen.HostMapResult](start(root, login.Settings("lab")).call(gen.HostMapName, `{}`)).Sites).To(Equal(mapped.Sites))
	})

	It("is printed as a tree by guardian map", func() {
		tree := newAccount(root, "").run("map")
		Expect(tree).To(MatchRegexp(`(?m)^shop\.example .*\n└─ /\n +└─ .* shop\.service.*\n +└─ .* ` + postgres))
		Expect(tree).To(MatchRegexp(`(?m)^blog\.example.*\n(.*\n)?.*php8\.2-fpm\.service`))
	})

	It("is healthy, and triage says that its sites answer", func() {
		Expect(triage(root, "")).To(And(beHealthy, HaveField("Summary", ContainSubstring("3 sites and 2 databases answer"))))
	})

	When("the database refuses the app's password, while every unit runs", func() {
		var local []gen.Root
		BeforeAll(func() {
			sh(psql + `"alter user shop password 'another-pass'"`)
			Expect(statusOf("shop")).To(Equal("500"))
			local = triage(root, "").Findings
		})

		It("has one root cause, of which the site is an effect", func() {
			Expect(local).To(golden.Have(`[{"severity": "critical"}]`))
			Expect(local[0].Log).To(HaveValue(ContainSubstring(`password authentication failed for user "shop"`)))
			Expect(local[0].Effects).To(ContainElement(HaveField("Subject.Name", "shop.example")))
		})

		It("has the same over SSH", func() {
			far := start(root, calm+login.Settings("lab"))
			for range 2 { // the second asks ahead
				Expect(chain(typed[gen.HostTriageResult](far.call(gen.HostTriageName, `{}`)).Findings)).To(Equal(chain(local)))
			}
		})

		It("has the same in fleet_triage, once for both hosts", func() {
			g := start(root, calm+fleetOf("", "{name: local}", "{name: web1, address: lab}"))
			Expect(typed[gen.FleetTriageResult](g.call(gen.FleetTriageName, `{}`)).Findings).To(HaveExactElements(And(
				HaveField("Kind", string(local[0].Kind)), HaveField("Subject", local[0].Subject),
				HaveField("Hosts", ConsistOf("local", "web1")), HaveField("Affects", ContainElement("shop.example")))))
		})

		It("has the same in serve, also while it reuses its probes, and is one incident", func() {
			s, triages := serve(newAccount(root, quickly)), map[string]bool{}
			s.incident(local[0].Subject.Name, gen.IncidentStateOpen)
			Eventually(func() map[string]bool {
				status := s.status()
				Expect(chain(status.Findings)).To(Equal(chain(local)))
				Expect(status.Incidents).To(HaveLen(1))
				triages[status.TriagedAt.String()] = true
				return triages
			}).Should(HaveLen(3))
		})

		DescribeTable("is not healthy to a user without root, who is told what could not be seen", func(user, config string, unseen ...string) {
			result := triage(user, config)
			Expect(result.Status).To(Equal(gen.StatusCritical))
			Expect(chain(result.Findings)).To(ContainElement(ContainSubstring("shop.example")))
			for _, words := range unseen {
				Expect(result).To(golden.Say("notChecked", words))
			}
		},
			Entry("in the groups", member, "", "Only root", postgresLog),
			Entry("in no group", plain, "", "Only root", postgresLog, "systemd-journal group"),
			Entry("over SSH", root, login.Settings("lab-plain"), "Only root", postgresLog, "systemd-journal group"),
		)

		It("is not healthy to a user who may not read the site's config", func() {
			sh("chmod 600 /etc/nginx/conf.d/lab.conf")
			DeferCleanup(sh, "chmod 644 /etc/nginx/conf.d/lab.conf")
			result := triage(plain, "")
			Expect(result.Status).NotTo(Equal(gen.StatusHealthy))
			Expect(result.NotChecked).To(ContainElement(HaveField("Why", ContainSubstring("/etc/nginx/conf.d/lab.conf"))))
		})

		It("is not healthy through an sshd that forwards nothing", func() {
			const file = "etc/ssh/sshd_config.d/stack.conf"
			Write("/", Files{file: "DisableForwarding yes\n"})
			DeferCleanup(sh, "rm /"+file+"; systemctl reset-failed ssh; systemctl restart ssh")
			sh("systemctl reset-failed ssh; systemctl restart ssh")
			result := triage(root, login.Settings("lab"))
			Expect(result.Status).NotTo(Equal(gen.StatusHealthy))
			Expect(result.NotChecked).To(ContainElement(HaveField("What", ContainSubstring("shop.example"))))
		})
	})
})
