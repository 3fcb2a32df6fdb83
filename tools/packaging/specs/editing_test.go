package specs

import (
	"fmt"
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

// These come last, since the others need a host that has never had the package.
var _ = Describe("Editing through the packaged service", Label("lab", "container"), Ordered, ContinueOnFailure, SpecPriority(-1), func() {
	const (
		file, link    = "/etc/nginx/sites-available/shop", "/etc/nginx/sites-enabled/shop"
		site          = "server {\n  listen 80;\n  server_name shop.example;\n  location / { proxy_pass http://127.0.0.1:%d; }\n}\n"
		config        = "/etc/guardian/config.yaml"
		longDeadlines = "neverhang: {status_timeout_ms: 20000, query_timeout_ms: 40000}\n"
	)
	var agent, supervisor string
	siteStatus := func() string { return sh(`curl -s -o /dev/null -w '%{http_code}' -H 'Host: shop.example' 127.0.0.1`) }
	ask := func(tool, arguments string) string {
		output, _ := try("/", "GUARDIAN_TOKEN="+agent+" guardian call --toolsets core --connect "+address+" "+tool+" '"+arguments+"'")
		return output
	}
	// approved has the service itself carry out a request, from its sandbox.
	approved := func(tool, arguments string) (id, outcome string) {
		GinkgoHelper()
		asked := ask(tool, arguments)
		Expect(asked).To(ContainSubstring(`"PENDING"`))
		id = regexp.MustCompile(`"id": *"([^"]+)"`).FindStringSubmatch(asked)[1]
		outcome, _ = try("/", "GUARDIAN_TOKEN="+supervisor+" guardian approve --connect "+address+" "+id+" 2>&1")
		return id, outcome
	}
	edit := func(old, piece string) string {
		return fmt.Sprintf(`{"path": %q, "old": %q, "new": %q}`, link, old, piece)
	}

	BeforeAll(func() {
		Expect("/run/guardian-lab").To(BeAnExistingFile(), "these specs change the host, so they run only in the lab")
		GinkgoT().Setenv("PATH", "/usr/sbin:/usr/bin")
		DeferCleanup(sh, `systemctl stop shop; rm -rf /srv/shop /etc/polkit-1/rules.d/50-guardian.rules `+file+" "+link+`
			systemctl reload nginx; dpkg --purge guardian`)
		shIn(packages(older), "dpkg -i ./*.deb")
		Write("/", Files{file: fmt.Sprintf(site, 8001), "srv/shop/index.html": "<h1>Shop</h1>"})
		sh("systemd-run --unit shop busybox httpd -f -p 127.0.0.1:8000 -h /srv/shop; ln -s " + file + " " + link + "; systemctl reload nginx")
		Write("/", Files{config: Read(config) + longDeadlines + "permissions: {edit: [/etc/nginx/sites-available], settle: 1s}\n"})
		sh("systemctl restart guardian")
		agent = sh("guardianctl token create assistant --role agent")
		supervisor = sh("guardianctl token create owner --role supervisor")
		Eventually(siteStatus).Should(Equal("502"))
	})

	It("is refused before anyone is asked, until polkit has the rule", func() {
		Expect(ask(gen.ConfigEditName, edit("8001", "8000"))).To(And(ContainSubstring("REFUSED"), ContainSubstring("guardianctl doctor")))
		rule := sh("guardianctl doctor --polkit guardian | tee /etc/polkit-1/rules.d/50-guardian.rules; systemctl restart polkit")
		Expect(rule).To(And(ContainSubstring("guardian-root@"), ContainSubstring("nginx.service"), Not(ContainSubstring(`"stop"`))))
		Expect(sh("systemd-analyze verify --man=no guardian-root@a.service 2>&1")).To(BeEmpty())
	})

	It("mends a wrong upstream port", func() {
		Expect(sh("GUARDIAN_TOKEN=" + agent + " guardian --toolsets core tools --connect " + address)).To(And(
			ContainSubstring(gen.ConfigEditName), ContainSubstring(gen.ActionUndoName), Not(ContainSubstring(gen.SystemdHealthName))))
		_, outcome := approved(gen.ConfigEditName, edit("8001", "8000"))
		Expect(outcome).To(And(HavePrefix("DONE: "), ContainSubstring("nginx accepts it")))
		Expect([]string{siteStatus(), sh("stat -c %U " + file)}).To(Equal([]string{"200", "root"}))
	})

	It("refuses a broken edit", func() {
		_, outcome := approved(gen.ConfigEditName, edit("listen", "lissen"))
		Expect(outcome).To(And(ContainSubstring("put back"), ContainSubstring(`unknown directive "lissen"`)))
		Expect([]string{siteStatus(), Read(file)}).To(Equal([]string{"200", fmt.Sprintf(site, 8000)}))
	})

	It("undoes an edit", func() {
		id, _ := approved(gen.ConfigEditName, edit("listen 80;", "listen 80; gzip off;"))
		Expect(Read(file)).To(ContainSubstring("gzip off"))
		_, outcome := approved(gen.ActionUndoName, `{"id": "`+id+`"}`)
		Expect(outcome).To(HavePrefix("DONE: "))
		Expect(Read(file)).To(Equal(fmt.Sprintf(site, 8000)))
	})

	It("has the root helper go by root's policy, and not by the caller's", func() {
		const wider, main = "/srv/shop/wider.yaml", "/etc/nginx/nginx.conf"
		Write("/", Files{wider: longDeadlines + "permissions: {edit: [/etc/nginx]}\n"})
		was := Read(main)
		refusal, _ := try("/", "guardianctl --config "+wider+
			` call config_edit '{"path": "`+main+`", "old": "sendfile on", "new": "sendfile off"}'`)
		Expect(refusal).To(And(ContainSubstring("REFUSED"), ContainSubstring("root helper refused"), ContainSubstring("permissions.edit")))
		Expect(Read(main)).To(Equal(was))
		Eventually(sh).WithArguments("journalctl -u 'guardian-root@*'").Should(MatchRegexp("write-config " + main + ".*root helper refused"))
	})

	It("has the root helper refuse a policy that others could write", func() {
		DeferCleanup(os.Chmod, config, os.FileMode(0o644))
		Expect(os.Chmod(config, 0o666)).To(Succeed())
		Expect(ask(gen.ConfigEditName, edit("8000", "8001"))).To(ContainSubstring("writable by root alone"))
	})

	It("gives the service no right of its own to write, and no other user the helper", func() {
		const unit = "guardian-root@guardian-0123456789abcdef0123456789abcdef"
		sh("! runuser -u guardian -- test -w " + file)
		Expect(sh("! runuser -u nobody -- systemctl --no-ask-password start " + unit + " 2>&1")).To(
			MatchRegexp("Access denied|authentication required"))
	})
})
