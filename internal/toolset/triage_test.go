package toolset

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// faultyFiles is a machine on which reading a file named denied is refused, even to root, and one named panics hits a bug.
type faultyFiles struct{ target.Target }

func (f faultyFiles) ReadFile(ctx context.Context, name string, limit int64) ([]byte, error) {
	switch path.Base(name) {
	case "denied":
		return nil, fs.ErrPermission
	case "panics":
		panic("a bug")
	}
	return f.Target.ReadFile(ctx, name, limit)
}

// buggyDialer is a machine on which every connection hits a bug.
type buggyDialer struct{ target.Target }

func (buggyDialer) Dial(context.Context, string, string) (net.Conn, error) {
	panic("a bug in dialling")
}

var _ = Describe("A host whose only process is an nginx", func() {
	var root string
	site := func(name string) string {
		return "server { listen 80; server_name " + name + "; return 204; }\n"
	}
	BeforeEach(func() {
		root = Machine(nil)
		Write(root, Files{
			"proc/7/stat":    "7 (nginx) S 1 0 0 0 0 0 0 0 0 0 150 50 0 0 20 0 1 0 60000 0 10" + strings.Repeat(" 0", 28) + "\n",
			"proc/7/cmdline": "nginx: master process nginx -c " + root + "/nginx.conf",
			"proc/7/fd/0":    "",
			"proc/net/tcp":   "heading\n0: 00000000:0050 00000000:0000 0A 00000000:00000000 00:00000000 00000000 0 0 99 1 0 100 0 0 10 0\n",
			"nginx.conf":     "error_log stderr; http { access_log off; include sites/*; }",
			"sites/shop":     site("shop.example"),
		})
		Expect(os.Symlink("socket:[99]", root+"/proc/7/fd/3")).To(Succeed())
		GinkgoT().Setenv("PATH", root) // which has no journalctl
	})
	// open sends no probe, and reaches neither this machine's systemd nor its Docker.
	open := func(triage, more string) hostTools {
		Write(root, Files{"c.yaml": "procfs: proc\nsysfs: sys\ntriage: {probe: false, " + triage + "}\n" + more})
		settings := Must(config.Load(config.Flags{Config: root + "/c.yaml"}, func(string) string { return "" }))
		settings.SystemBus, settings.UserBus, settings.DockerSockets = root+"/absent", root+"/absent", []string{root + "/absent"}
		sources := NewSources(settings, false, time.Now)
		DeferCleanup(sources.Close)
		sources.Live.files.Target = faultyFiles{sources.target}
		return sources.hostTools()
	}

	DescribeTable("has in notChecked the config that was not read, and keeps its other sites",
		func(ctx context.Context, files Files, file string, gap gen.Gap) {
			Write(root, files)
			m := open("", "")
			unread := ContainElement(And(HaveField("What", HavePrefix("config of nginx")), HaveField("Why", HaveSuffix(file+" "+gap.Meaning()+"."))))
			Expect(m.HostTriage(ctx, gen.HostTriageInput{})).To(HaveField("NotChecked", unread))
			Expect(m.HostMap(ctx, gen.HostMapInput{})).To(And(HaveField("NotChecked", unread), golden.Have(`{"sites": [{"name": "shop.example"}]}`)))
		},
		Entry("for a site's file that may not be read", Files{"sites/denied": ""}, "/sites/denied", gen.GapDenied),
		Entry("for a reader that panics", Files{"sites/more": "include panics;", "panics": ""}, "/panics", gen.GapUnreadable),
		Entry("for includes beyond the limit",
			nestedIncludes(limit.ProxyIncludeDepth), fmt.Sprint("/level", limit.ProxyIncludeDepth-2), gen.GapTooLarge),
	)

	It("says so when the time for working out fixes runs out", func(ctx context.Context) {
		m := open("", "")
		result := gen.HostTriageResult{Findings: []gen.Root{{Finding: gen.Finding{Kind: gen.FindingKindUnitFailed}}}}
		m.addFixes(ctx, &result, nil)
		Expect(result.Limitations).To(BeEmpty())

		ended, end := context.WithCancel(ctx)
		end()
		m.addFixes(ended, &result, nil)
		Expect(result.Limitations).To(ConsistOf(gen.HostTriageCaveatFixesLate))
	})

	It("has the site in its 501st included file", func(ctx context.Context) {
		for i := range 501 {
			Write(root, Files{fmt.Sprintf("sites/%03d", i): site(fmt.Sprint("s", i, ".example"))})
		}
		Expect(open("", "").HostMap(ctx, gen.HostMapInput{Site: new("s500.example")})).
			To(golden.Have(`{"status": "MAPPED", "sites": [{"name": "s500.example"}]}`))
	})

	It("is not healthy while a path in triage.logs leads nowhere", func(ctx context.Context) {
		Write(root, Files{"shop.log": "started\n"})
		const what = "log file of shop.service"
		Expect(open("logs: [{unit: shop, file: shop.log}]", "").HostTriage(ctx, gen.HostTriageInput{})).
			To(HaveField("NotChecked", Not(ContainElement(HaveField("What", what)))))

		result := Must(open("logs: [{unit: shop, file: shpo.log}]", "").HostTriage(ctx, gen.HostTriageInput{}))
		Expect(result.Status).NotTo(Equal(gen.StatusHealthy))
		Expect(result.NotChecked).To(ContainElement(And(HaveField("What", what),
			HaveField("Why", MatchRegexp(`/shpo\.log .*triage\.logs names it`)))))
	})

	It("runs the configured checks though a release-state file is set", func(ctx context.Context) {
		failing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusInternalServerError)
		}))
		DeferCleanup(failing.Close)
		Write(root, Files{"release.json": Read(InRepository("testdata/evidence/" + gen.ReleaseStateFile.Name + ".json"))})
		m := open("", "evidence: {releaseState: {file: release.json}}\nchecks: [{name: shop, http: '"+failing.URL+"'}]")
		Expect(m.HostTriage(ctx, gen.HostTriageInput{})).
			To(HaveField("Findings", ContainElement(golden.Have(`{"kind": "CHECK_FAILED", "subject": {"name": "shop"}}`))))
		Expect(m.GetSystemStatus(ctx, gen.GetSystemStatusInput{})).To(golden.Have(`{"status": "DEGRADED", "services": [{"name": "shop"}]}`))
	})

	It("makes one fresh triage for all the calls that arrive during another", func(ctx context.Context) {
		const callers = 20
		var requests atomic.Int64
		fixed := make(chan struct{})
		shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 1 {
				<-fixed
				w.WriteHeader(http.StatusInternalServerError)
			}
		}))
		DeferCleanup(shop.Close)
		m := open("", "checks: [{name: shop, timeout: 60s, http: '"+shop.URL+"'}]")
		triage := func(into chan<- gen.HostTriageResult) {
			result, _ := m.HostTriage(ctx, gen.HostTriageInput{})
			into <- result
		}
		before, after := make(chan gen.HostTriageResult, 1), make(chan gen.HostTriageResult, callers)
		go triage(before)
		Eventually(requests.Load).Should(BeEquivalentTo(1))
		for range callers {
			go triage(after)
		}
		Eventually(m.shared.Waiting).Should(Equal(callers))
		close(fixed)

		failure := HaveField("Findings", ContainElement(HaveField("Kind", gen.FindingKindCheckFailed)))
		Expect(<-before).To(failure)
		for range callers {
			Expect(<-after).NotTo(failure)
		}
		Expect(requests.Load()).To(BeEquivalentTo(2))
	})

	It("logs a probe that panics, and has its site in notChecked", func(ctx context.Context) {
		log, m := CaptureLog(), open("", "")
		Write(root, Files{"sites/shop": "server { listen 80; server_name shop.example; root /srv; }"})
		m.Live.collector.Settings.Triage.Probe = true
		m.Live.files.Target = buggyDialer{m.target}
		Expect(m.HostTriage(ctx, gen.HostTriageInput{})).
			To(HaveField("NotChecked", ContainElement(HaveField("What", "requests to shop.example"))))
		Expect(string(log.Contents())).To(ContainSubstring("a bug in dialling"))
	})
})

// nestedIncludes is a site's file that includes level0, which includes level1, and so on.
func nestedIncludes(depth int) Files {
	files := Files{"sites/nested": "include level0;"}
	for i := range depth {
		files[fmt.Sprint("level", i)] = fmt.Sprintf("include level%d;", i+1)
	}
	return files
}
