package specs

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

//go:embed everyday.sh
var everydayServer string

const everydayConfig = `
thresholds: {loadPerCpu: 1000}
triage:
  backups: [{path: /var/backups/shop, maxAge: 26h}, {path: /var/backups/uploads/uploads.tar, maxAge: 26h}]
`

// An assistant is an MCP client that may call only the tools that its server lists, and only twice for each question.
type assistant struct {
	session *mcp.ClientSession
	calls   int
}

// ask calls a tool and returns the result's text, which must fit the tool's schema, be short and hold no secret.
func (a *assistant) ask(tool, arguments string) string {
	GinkgoHelper()
	ctx := context.Background()
	a.calls++
	Expect(a.calls).To(BeNumerically("<=", 2))
	Expect(Must(a.session.ListTools(ctx, nil)).Tools).To(ContainElement(HaveField("Name", tool)))
	result := Must(a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)}))
	text := result.Content[0].(*mcp.TextContent).Text
	GinkgoWriter.Printf("%s %s: %d bytes\n%s\n", tool, arguments, len(text), text)
	Expect(result.IsError).To(BeFalse())
	Expect(result.StructuredContent).To(golden.FitSchemaOf(tool))
	Expect(text).NotTo(MatchRegexp(`tea-and-cups|9f8e7d6c|4111`), "a password, a token, a query string or a literal")
	if tool != gen.HostTriageName { // which has five things to say here
		Expect(len(text)).To(BeNumerically("<", 3*1024))
	}
	return text
}

// answer calls a tool, and returns the result in the tool's own type.
func answer[Result any](a *assistant, tool, arguments string) Result {
	GinkgoHelper()
	return golden.Given[Result](a.ask(tool, arguments))
}

// These specs leave the host changed, so they get a lab of their own.
var _ = Describe("On an everyday server", Label("lab", "everyday", "container"), Ordered, ContinueOnFailure, func() {
	BeforeAll(func() {
		Expect("/run/guardian-lab").To(BeAnExistingFile(), "these specs change the host, so they run only in the lab")
		GinkgoT().Setenv("PATH", "/usr/local/bin:/usr/sbin:/usr/bin")
		Write("/", Files{"root/everyday.sh": everydayServer})
		sh("bash -e /root/everyday.sh >/root/everyday.log 2>&1 || { cat /root/everyday.log; exit 1; }")
		shIn(packages(newer), `dpkg -i guardian_*.deb`)
		Write("/", Files{"etc/guardian/config.yaml": everydayConfig})
		sh("systemctl restart guardian; guardianctl token create assistant --role agent >/root/token")
		grant := regexp.MustCompile(`sudo -u postgres psql.*`).FindString(sh("guardianctl doctor || true"))
		Expect(grant).NotTo(BeEmpty())
		sh(grant)
	})

	DescribeTableSubtree("an assistant", func(flags string) {
		var a *assistant
		BeforeEach(func() {
			server := exec.Command("/usr/bin/guardian", strings.Fields("mcp --toolsets core "+flags)...)
			client := mcp.NewClient(&mcp.Implementation{Name: "everyday", Version: "1"}, nil)
			a = &assistant{session: Must(client.Connect(context.Background(), &mcp.CommandTransport{Command: server}, nil))}
			DeferCleanup(a.session.Close)
		})

		It("learns how many requests failed, on which paths, and what is slow", func() {
			r := answer[gen.HostRequestsResult](a, gen.HostRequestsName, `{"site": "shop.example"}`)
			Expect(r.Status).To(BeElementOf(gen.StatusWarning, gen.StatusCritical))
			Expect(fmt.Sprint(r.Failed)).To(Equal(sh(`grep -c ' 5[0-9][0-9] GET ' /var/log/nginx/shop.log`)))
			Expect(r.Failing).To(ContainElement(And(HaveField("Request", "GET /api/checkout"), HaveField("Failed", BeEquivalentTo(12)))))
			Expect(r.Slowest[0].Request).To(Equal("GET /api/search"))
			Expect(r.Began).NotTo(BeNil())
		})

		It("is shown the config that serves /api", func() {
			source := regexp.MustCompile(`"/api".*?"(/etc/nginx/[^"]+:\d+)"`).FindStringSubmatch(a.ask(gen.HostMapName, `{"site": "shop.example"}`))
			Expect(source).NotTo(BeNil())
			r := answer[gen.HostReadResult](a, gen.HostReadName, `{"path": "`+source[1]+`"}`)
			Expect(r.Lines).To(ContainElements(MatchRegexp(`^8\W+location /api`), MatchRegexp(`^10\W+proxy_pass http://127.0.0.1:8000`)))
		})

		It("reads what the app's log says", func() {
			Expect(a.ask(gen.HostReadName, `{"unit": "shop", "grep": "NameError", "limit": 3}`)).To(ContainSubstring("'gateway' is not defined"))
		})

		It("learns who holds the database's lock", func() {
			blocker := sh(`cd /; sudo -u postgres psql -Atc "select pid from pg_stat_activity where state = 'idle in transaction'"`)
			Eventually(sh).WithArguments(`cd /; sudo -u postgres psql -Atc "select now() - min(waitstart) > '6s' from pg_locks"`).Should(Equal("t"))
			r := answer[gen.HostDatabasesResult](a, gen.HostDatabasesName, `{}`)
			Expect(r.Status).To(BeElementOf(gen.StatusWarning, gen.StatusCritical))
			Expect(r.Databases).To(HaveLen(3))
			Expect(r.Databases[0].Name).To(Equal("postgresql@15-main.service"))
			Expect(r.Databases[0].Locks).To(HaveLen(1))
			Expect(fmt.Sprint(*r.Databases[0].Locks[0].Blocker)).To(ContainSubstring(blocker))
			Expect(r.Databases[1:]).To(HaveEach(HaveField("Status", gen.StatusHealthy)))
		})

		It("learns that one of last night's backups is empty", func() {
			r := answer[gen.HostJobsResult](a, gen.HostJobsName, `{}`)
			Expect(r.Status).To(Equal(gen.StatusWarning))
			Expect(r.Summary).To(And(ContainSubstring("/var/backups/shop"), ContainSubstring("20 "), Not(ContainSubstring("uploads"))))
			Expect(r.Jobs).To(ContainElements(
				And(HaveField("Name", ContainSubstring("shop-backup")), HaveField("Schedule", "30 2 * * *")),
				And(HaveField("Name", "uploads-backup.timer"), HaveField("LastRun", Not(BeNil()))),
			))
		})

		It("learns what is exposed, and who tried to log in", func() {
			r := answer[gen.HostExposureResult](a, gen.HostExposureName, `{}`)
			Expect(r.Status).To(Equal(gen.StatusCritical))
			Expect(r.Summary).To(And(ContainSubstring("6380"), ContainSubstring("password")))
			Expect(r.Ports).To(ContainElements(HaveField("Port", BeEquivalentTo(22)), HaveField("Port", BeEquivalentTo(443))))
			Expect(r.Ports).NotTo(ContainElement(HaveField("Port", BeElementOf(int64(5432), int64(6379), int64(8081)))))
			Expect(r.Problems).To(ContainElement(HaveField("Kind", BeEquivalentTo("SSH_ROOT_PASSWORD"))))
			Expect(r.Logins.Failed).To(BeEquivalentTo(3))
		})

		It("learns what changed before it broke", func() {
			r := answer[gen.HostChangesResult](a, gen.HostChangesName, `{"since": "1h"}`)
			Expect(r.Changes).To(ContainElement(And(HaveField("Subject", "/srv/shop/current"), HaveField("What", ContainSubstring("releases/2")))))
			Expect(r.Changes).To(ContainElement(HaveField("Subject", HaveSuffix("sites-enabled/site"))))
		})

		It("learns whose log fills the disk", func() {
			r := answer[gen.HostDisksResult](a, gen.HostDisksName, `{"largest": "/var/lib/docker/containers"}`)
			Expect(r.Largest.Files[0].Path).To(HaveSuffix("-json.log"))
			Expect(r.Largest.Files[0].Container).To(HaveValue(Equal("blog_worker_1")))
		})

		It("learns that a renewed certificate is not the one that is served", func() {
			r := answer[gen.HostCertificatesResult](a, gen.HostCertificatesName, `{}`)
			Expect(r.Status).To(Equal(gen.StatusWarning))
			Expect(r.Sites).To(ConsistOf(
				And(HaveField("Site", HavePrefix("blog.example")), HaveField("SameAsFile", HaveValue(BeFalse()))),
				And(HaveField("Site", HavePrefix("shop.example")), HaveField("SameAsFile", HaveValue(BeTrue()))),
			))
		})

		It("hears of the backup and the failing page from triage, with next steps that it can take", func() {
			r := answer[gen.HostTriageResult](a, gen.HostTriageName, `{}`)
			Expect(fmt.Sprint(r.Findings)).To(And(ContainSubstring("/var/backups/shop"), ContainSubstring("/api/checkout")))
			listed := Must(a.session.ListTools(context.Background(), nil)).Tools
			for _, f := range r.Findings {
				if f.Next.Tool != nil {
					Expect(listed).To(ContainElement(HaveField("Name", *f.Next.Tool)))
				}
			}
		})
	},
		Entry("as root", "--config /etc/guardian/config.yaml"),
		Entry("through the packaged service, with an agent's token", "--connect "+address+" --token-file /root/token"),
	)
})
