package cli_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/cli"
	. "guardian/internal/testkit"
	"guardian/internal/triage"
	"guardian/tools/specgen/golden"
)

// Two sites: the shop has an application whose database has failed, and the blog has only files.
const (
	shopUnits = `{"units": [
		{"name": "nginx.service", "loadState": "loaded", "activeState": "active", "engine": "nginx", "proxy": {"sites": [
			{"names": ["shop.example"], "listens": [{"port": 80, "wire": "http"}], "routes": [
				{"path": "/", "backends": [{"host": "127.0.0.1", "port": 8000, "wire": "http"}]},
				{"path": "/api", "backends": [{"host": "127.0.0.1", "port": 8000, "wire": "http"}]}]},
			{"names": ["blog.example"], "listens": [{"port": 80, "wire": "http"}], "routes": [{"path": "/", "root": "/var/www/blog"}]}]}},
		{"name": "shop.service", "loadState": "loaded", "activeState": "active", "own": true,
			"dials": [{"host": "localhost", "port": 5432, "wire": "postgres", "source": "DATABASE_URL"}]},
		{"name": "postgresql.service", "loadState": "loaded", "activeState": "failed", "engine": "postgres", "listens": [{"port": 5432}]}]}`
	shopPorts = `{"listeners": [
		{"protocol": "tcp", "port": 80, "owner": {"pid": 5, "unit": "nginx.service"}},
		{"protocol": "tcp", "port": 8000, "addresses": ["127.0.0.1"], "owner": {"pid": 6, "unit": "shop.service"}}]}`
)

var _ = Describe("guardian map", func() {
	var (
		ports  gen.Ports
		server *httptest.Server
	)
	// The map comes from a server, so that this machine's own workloads stay out of it.
	BeforeEach(func() {
		ports = golden.Given[gen.Ports](shopPorts)
		server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer GinkgoRecover()
			Expect(r.URL.Path).To(Equal("/api/tools/host_map"))
			var in gen.HostMapInput
			Expect(json.UnmarshalRead(r.Body, &in)).To(Succeed())
			clock, units := gen.Clock{Now: TimeAt("2026-03-01T09:00:00.000Z")}, golden.Given[gen.Services](shopUnits)
			Expect(json.MarshalWrite(w, triage.HostMap(clock, gen.HostSample{}, units, gen.Containers{}, gen.Processes{}, ports, gen.Stack{},
				in))).To(Succeed())
		}))
		DeferCleanup(server.Close)
	})
	run := func(args ...string) outcome {
		var stdout, stderr bytes.Buffer
		env := map[string]string{"GUARDIAN_TOKEN": "a-token"}
		code := cli.Run(context.Background(), append([]string{"map"}, args...), cli.Process{
			Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return env[name] }, Now: time.Now,
		})
		return outcome{code, stdout.String(), stderr.String()}
	}

	It("prints each site as a tree, and a workload's connections only once", func() {
		Expect(run("--connect", server.URL)).To(Equal(outcome{stdout: `2 sites and 3 workloads, with 1 database among them.

shop.example  http 80  on nginx.service
├─ /
│  └─ 127.0.0.1:8000 (configured) → shop.service, running, on 127.0.0.1:8000
│     └─ localhost:5432 (configured, DATABASE_URL, closed) → postgresql.service, failed
└─ /api
   └─ 127.0.0.1:8000 (configured) → shop.service, running

blog.example  http 80  on nginx.service
└─ /  files in /var/www/blog

Other workloads
└─ nginx.service, running, on *:80
`}))
	})

	It("prints one site as the tool's JSON", func() {
		o := run("--connect", server.URL, "--json", "blog.example")
		Expect(o.code).To(BeZero())
		Expect(o.json()).To(And(golden.FitSchemaOf(gen.HostMapName), golden.Have(`{"status": "MAPPED", "sites": [{"name": "blog.example"}]}`)))
	})

	It("exits 3 for a site that is not there", func() {
		o := run("--connect", server.URL, "wiki.example")
		Expect(o.code).To(Equal(3))
		Expect(o.stdout).To(HavePrefix("No site has that name."))
	})

	It("exits 3 for an incomplete map, and says what is missing", func() {
		ports = gen.Ports{Gap: new(gen.GapDenied)}
		o := run("--connect", server.URL)
		Expect(o.code).To(Equal(3))
		Expect(o.stdout).To(And(HavePrefix("The map is incomplete"), ContainSubstring("\nNot checked: ports. ")))
	})

	It("says why it has no map when sealed", func() {
		o := run("--sealed")
		Expect(o.code).NotTo(BeZero())
		Expect(o.stderr).To(ContainSubstring("map needs the toolset host"))
		Expect(o.stdout).To(BeEmpty())
	})
})
