package specs

import (
	"context"
	"os/exec"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
)

const recipesConfig = `
thresholds: {cpuRisePoints: 100, loadPerCpu: 1000}
neverhang: {status_timeout_ms: 20000, query_timeout_ms: 30000}
permissions: {rollback: ask, restart: ask, whitelist: [florist, nginx], clean: [/srv/florist/log], settle: 1s}
fixes:
  - {name: clear_cache, directory: /srv/florist/cache, decision: ask}
  - name: renew
    description: Renews the florist's certificate.
    command: [/srv/florist/certify, "90"]
    user: root
    decision: ask
    mends: [{kind: CERTIFICATE_EXPIRING}]
`

// floristSetUp starts the example site: nginx with TLS, in front of a unit that is released through a link. Its log is on a small disk.
const floristSetUp = `
cd /srv/florist; chmod +x certify releases/*/run; ./certify 90; ln -s releases/1 current
mkdir log; mount -t tmpfs -o size=8m,mode=755 tmpfs log
systemctl daemon-reload; systemctl start florist; systemctl reload nginx`

var floristFiles = Files{
	"srv/florist/releases/1/run":        "#!/bin/sh\nexec busybox httpd -f -p 127.0.0.1:8472\n",
	"srv/florist/releases/1/index.html": "tulips",
	"srv/florist/releases/2/run":        "#!/bin/sh\necho 'ModuleNotFoundError: No module named roses' >&2; exit 1\n",
	"srv/florist/cache/deep/page":       "cached",
	"srv/florist/certify": `#!/bin/sh
cd /srv/florist && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days "$1" -keyout key.pem -out cert.pem \
  -subj /CN=florist.example -addext subjectAltName=DNS:florist.example 2>/dev/null && echo "renewed for $1 days"
`,
	"etc/systemd/system/florist.service": "[Service]\nWorkingDirectory=/srv/florist/current\n" +
		"ExecStart=/srv/florist/current/run\nRestart=always\n",
	"etc/nginx/sites-enabled/florist": `server { listen 443 ssl; server_name florist.example;
		ssl_certificate /srv/florist/cert.pem; ssl_certificate_key /srv/florist/key.pem; location / { proxy_pass http://127.0.0.1:8472; } }`,
}

// These run after the specs that need a fresh host.
var _ = Describe("The packaged service's recipes", Label("lab", "container"), Ordered, ContinueOnFailure, SpecPriority(-1), func() {
	var assistant *mcp.ClientSession
	call := func(tool, arguments string, into any) {
		GinkgoHelper()
		Expect(Must(assistant.ListTools(context.Background(), nil)).Tools).To(ContainElement(HaveField("Name", tool)))
		result := Must(assistant.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)}))
		text := result.Content[0].(*mcp.TextContent).Text
		GinkgoWriter.Println(tool, text)
		Expect(json.Unmarshal([]byte(regexp.MustCompile(`^\[|\]$`).ReplaceAllString(text, "")), into)).To(Succeed(), text)
	}
	// mend requests an action as the assistant, approves it as a supervisor so that the service carries it out, and returns the outcome.
	mend := func(tool, arguments string) string {
		GinkgoHelper()
		var asked gen.ActionResult
		call(tool, arguments, &asked)
		Expect(asked.Status).To(Equal(gen.ActionStatusPending))
		return sh("GUARDIAN_TOKEN=$(cat /run/florist-owner) guardian approve --connect " + address + " " + *asked.ID)
	}
	rootsOfTriage := func() []gen.Root {
		var triage gen.HostTriageResult
		call(gen.HostTriageName, `{}`, &triage)
		return triage.Findings
	}
	const visit = "curl -s --cacert /srv/florist/cert.pem --resolve florist.example:443:127.0.0.1 https://florist.example/ || true"

	BeforeAll(func() {
		Expect("/run/guardian-lab").To(BeAnExistingFile(), "these specs change the host, so they run only in the lab")
		GinkgoT().Setenv("PATH", "/usr/sbin:/usr/bin")
		shIn(packages(newer), "dpkg -i guardian_*.deb")
		DeferCleanup(sh, `dpkg --purge guardian; systemctl stop florist; umount /srv/florist/log
			rm -r /srv/florist /run/florist-* /etc/systemd/system/florist.service /etc/nginx/sites-enabled/florist
			rm /etc/polkit-1/rules.d/50-guardian.rules
			systemctl daemon-reload; systemctl reset-failed; systemctl reload nginx`)
		Write("/", floristFiles)
		Write("/", Files{"etc/guardian/config.yaml": recipesConfig})
		sh(floristSetUp)
		sh(`guardianctl doctor --polkit guardian >/etc/polkit-1/rules.d/50-guardian.rules; systemctl restart polkit guardian; umask 077
			guardianctl token create florist-owner --role supervisor >/run/florist-owner
			guardianctl token create florist-assistant --role agent >/run/florist-assistant`)
		server := exec.Command("guardian", "mcp", "--toolsets", "core", "--connect", address, "--token-file", "/run/florist-assistant")
		client := mcp.NewClient(&mcp.Implementation{Name: "packages", Version: "1"}, nil)
		assistant = Must(client.Connect(context.Background(), &mcp.CommandTransport{Command: server}, nil))
		DeferCleanup(assistant.Close)
		Eventually(sh).WithArguments(visit).Should(Equal("tulips"))
	})

	It("roll back a bad release", func() {
		sh("ln -sfn releases/2 /srv/florist/current; systemctl restart florist")
		Eventually(sh).WithArguments("systemctl show --value -p SubState florist").Should(Equal("failed"))
		Expect(sh(visit)).To(ContainSubstring("502"))
		Expect(mend(gen.ReleaseRollbackName, `{"target": "florist"}`)).To(HavePrefix("DONE: "))
		Expect(sh("readlink /srv/florist/current; " + visit)).To(Equal("releases/1\ntulips"))
	})

	It("free a full disk", func() {
		sh("cd /srv/florist/log; head -c 4M /dev/zero >app.log.1; touch -d -9days app.log.1; cat /dev/zero >app.log || true")
		Expect(rootsOfTriage()).To(ContainElement(HaveField("Kind", gen.FindingKindDiskFull)))
		Expect(mend(gen.FilesCleanName, `{"path": "/srv/florist/log"}`)).To(HavePrefix("DONE: "))
		Expect(mend(gen.FilesCleanName, `{"path": "/srv/florist/log/app.log", "truncate": true}`)).To(HavePrefix("DONE: "))
		Expect(sh("cd /srv/florist/log; stat -c '%n %s' *")).To(Equal("app.log 0"))
		Expect(rootsOfTriage()).NotTo(ContainElement(HaveField("Kind", gen.FindingKindDiskFull)))
	})

	It("empty a directory that is root's", func() {
		Expect(mend(gen.ExecuteEnvironmentFixName, `{"action": "clear_cache"}`)).To(HavePrefix("DONE: "))
		Expect(sh("ls -A /srv/florist/cache")).To(BeEmpty())
	})

	It("renew a certificate, and reload it", func() {
		sh("/srv/florist/certify 2; systemctl reload nginx")
		Eventually(rootsOfTriage).Should(ContainElement(And(
			HaveField("Kind", gen.FindingKindCertificateExpiring), HaveField("Fix.Arguments.Action", HaveValue(Equal("renew"))))))
		Expect(mend(gen.ExecuteEnvironmentFixName, `{"action": "renew"}`)).To(And(HavePrefix("DONE: "), ContainSubstring("renewed for 90 days")))
		Expect(sh(visit)).To(BeEmpty(), "nginx still serves the old one")
		Expect(mend(gen.SystemdReloadName, `{"units": "nginx"}`)).To(HavePrefix("DONE: "))
		Eventually(sh).WithArguments(visit).Should(Equal("tulips"))
	})
})
