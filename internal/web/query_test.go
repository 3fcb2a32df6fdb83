package web_test

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/gate/gatetest"
	"guardian/internal/remote"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/internal/web"
	"guardian/tools/specgen/golden"
)

// withWeb1 adds a second pretended host to a site.
func withWeb1(web1 *gatetest.FakeExecutor) func(*site, toolset.Sources, config.Settings) {
	return func(s *site, local toolset.Sources, settings config.Settings) {
		other := toolset.NewSources(settings, false, time.Now)
		DeferCleanup(other.Close)
		other.Gate.Executor, other.Gate.HostName = web1, "web1"
		sources := map[string]toolset.Sources{"local": local, "web1": other}
		open := func(name string) (catalog.HostTools, error) {
			return catalog.HostTools{Toolsets: toolset.New(sources[name]), Deadline: local.Guards.Deadline}, nil
		}
		s.Hosts = append(s.Hosts, web.WatchedHost{
			Name: "web1", Watcher: &still{overview: gen.Overview{Host: "web1"}}, Hub: &web.Hub{}, Recorded: s.Hosts[0].Recorded,
		})
		s.Tools = Must(catalog.New(gen.Tools, toolset.New(local), catalog.Options{
			Supervisor: true, Deadline: local.Guards.Deadline, CouldAllow: func(string) bool { return true },
			Hosts: catalog.Hosts{Names: []string{"local", "web1"}, Open: open},
		}))
	}
}

var _ = Describe("A query", func() {
	const (
		allowed = "permissions: {restart: allow}"
		restart = "/api/tools/systemd_restart"
		app     = `{"units": "app.service"}`
		onWeb1  = `{"units": "app.service", "host": "web1"}`
	)

	DescribeTable("sends an action to the host that it names, or nowhere",
		func(query, body string, status int, actedOn string) {
			var web1 gatetest.FakeExecutor
			s := newSite(allowed, withWeb1(&web1))
			Expect(s.ask(gen.RoleAgent, "POST", restart+query, body)).To(HaveField("Status", status))
			actions := map[string]int{actedOn: 1}
			Expect(s.host.Acted).To(HaveLen(actions["local"]))
			Expect(web1.Acted).To(HaveLen(actions["web1"]))
		},
		Entry("by the query", "?host=web1", app, 200, "web1"),
		Entry("by the body", "", onWeb1, 200, "web1"),
		Entry("by both", "?host=web1", onWeb1, 200, "web1"),
		Entry("twice alike", "?host=web1&host=web1", app, 200, "web1"),
		Entry("by neither", "", app, 200, "local"),
		Entry("against the body", "?host=local", onWeb1, 400, ""),
		Entry("twice unlike", "?host=local&host=web1", app, 400, ""),
		Entry("that is unknown", "?host=web2", app, 404, ""),
		Entry("that is empty", "?host=", app, 400, ""),
		Entry("under a wrong name", "?Host=web1", app, 400, ""),
		Entry("that cannot be read", "?host=web1;x", app, 400, ""),
		Entry("as a dry run", "?dry_run=true", app, 400, ""),
	)

	It("picks the host of a fix, a poll and the status", func() {
		s := newSite("", withWeb1(&gatetest.FakeExecutor{}))
		Expect(s.ask(gen.RoleAgent, "POST", "/api/agent-remediate?host=web1", `{"action": "restart_redis"}`)).To(says(200, "PENDING"))
		Expect(s.Gate.Pending(context.Background())).To(golden.Have(`[{"record": {"host": "web1"}}]`))
		Expect([]reply{
			s.ask(gen.RoleViewer, "POST", "/api/poll?host=web1", ""),
			s.ask(gen.RoleViewer, "POST", "/api/poll", `{"host": "web1"}`),
			s.ask(gen.RoleViewer, "GET", "/api/status?host=web1", ""),
		}).To(HaveEach(says(200, `"host":"web1"`)))
		Expect(s.ask(gen.RoleViewer, "POST", "/api/poll?host=local", `{"host": "web1"}`)).To(says(400, "disagree about host"))
		Expect(s.ask(gen.RoleSupervisor, "POST", "/api/tools/list_runs?host=web1", "")).To(says(400, "host"))
	})

	It("may name the only host, and no other", func() {
		s := newSite(allowed)
		Expect(s.ask(gen.RoleAgent, "POST", restart+"?host=web1", app)).To(says(404, "not watched"))
		Expect(s.host.Acted).To(BeEmpty())
		Expect(s.ask(gen.RoleAgent, "POST", restart+"?host=local", app)).To(says(200, "DONE"))
		paths := []string{"/?host=local", "/events?host=local", "/metrics?host=local", "/api/status?host=", "/runs?limit=1", "/healthz?"}
		paths = append(paths, "/healthz?uptime_kuma_cachebuster=x1", "/api/status?_=1798", "/runs?_=1798")
		for _, path := range paths {
			Expect(s.ask(gen.RoleSupervisor, "GET", path, "")).To(HaveField("Status", 200), path)
		}
	})

	It("is refused on every route for a parameter that is unknown or has two values", func() {
		s := newSite("")
		for _, route := range append([]*gen.Route{{Method: "GET", Path: "/assets/app.js"}}, gen.Routes...) {
			ask := func(query string) reply { return s.ask(gen.RoleSupervisor, route.Method, route.Path+"?"+query, "") }
			Expect(ask("colour=red")).To(says(400, `unknown query parameter \"colour\"`), route.Path)
			for _, name := range route.Query {
				Expect(ask(name+"=1&"+name+"=2")).To(says(400, name), route.Path)
			}
			if !slices.Contains(route.Query, "host") {
				Expect(ask("host=local")).To(says(400, "unknown query parameter"), route.Path)
			}
		}
		Expect(s.ask(gen.RoleSupervisor, "GET", "/events?access_token="+s.tokens[gen.RoleViewer], "")).To(says(400, "disagree"))
		Expect(s.ask(gen.RoleSupervisor, "POST", "/runs/one/kill", `{"run_id": "other"}`)).To(says(400, "disagree about run_id"))
		Expect(remote.New(s.url+"/?host=web1", "gdn_a", false)).Error().To(MatchError(ContainSubstring("without a query")))
	})

	It("has host in the OpenAPI document wherever the server takes it", func() {
		s := newSite("", withWeb1(&gatetest.FakeExecutor{}))
		document := Must(openapi3.NewLoader().LoadFromData([]byte(s.ask("", "GET", "/openapi.json", "").Body)))
		inQuery := func(o *openapi3.Operation) bool { return o.Parameters.GetByInAndName("query", "host") != nil }
		for _, tool := range s.Tools.Tools() {
			takes := golden.Given[openapi3.Schema](string(Must(tool.ListedInput()))).Properties["host"] != nil
			o := document.Paths.Value("/api/tools/" + tool.ListedName).Post
			inBody := o.RequestBody.Value.Content["application/json"].Schema.Value.Properties["host"] != nil
			Expect([]bool{inQuery(o), inBody}).To(HaveEach(takes), tool.Name)
		}
		for _, route := range []gen.Route{gen.StatusRoute, gen.EventsRoute, gen.MetricsRoute, gen.PollRoute, gen.RemediateRoute} {
			Expect(inQuery(document.Paths.Value(route.Path).GetOperation(route.Method))).To(BeTrue(), route.Path)
		}
	})
})

var _ = Describe("The nearest known tool", func() {
	DescribeTable("is one that the token may call", func(ctx context.Context, role gen.Role, typo, tool string, suggested bool) {
		s := newSite("permissions: {restart: allow}")
		client := Must(remote.New(s.url, s.tokens[role], false)).HTTP
		transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: client}
		session := Must(mcp.NewClient(&mcp.Implementation{Name: "spec"}, nil).Connect(ctx, transport, nil))
		DeferCleanup(session.Close)
		_, overMCP := session.CallTool(ctx, &mcp.CallToolParams{Name: typo})
		for _, said := range []string{s.ask(role, "POST", "/api/tools/"+typo, "").Body, overMCP.Error()} {
			Expect(said).To(ContainSubstring("nearest known"))
			Expect(strings.Contains(said, tool)).To(Equal(suggested), said)
		}
	},
		Entry(nil, gen.RoleViewer, "systemd_restrat", "systemd_restart", false),
		Entry(nil, gen.RoleAgent, "systemd_restrat", "systemd_restart", true),
		Entry(nil, gen.RoleAgent, "aprove_action", "approve_action", false),
		Entry(nil, gen.RoleSupervisor, "aprove_action", "approve_action", true),
	)

	DescribeTable("is no supervisor's when an override names the tool, and no such tool is run for the agent", func(tool string) {
		s := newSite("permissions: {restart: allow}")
		restart := func() reply {
			return s.ask(gen.RoleAgent, "POST", "/api/tools/systemd_restart", `{"units": "app.service"}`)
		}
		restart()
		run := golden.Given[[]gen.RunSummary](s.ask(gen.RoleSupervisor, "GET", "/runs", "").Body)[0].RunID
		Expect(s.ask(gen.RoleSupervisor, "POST", "/runs/"+run+"/override", `{"tool": "`+tool+`"}`).Status).To(Equal(200))
		Expect(restart().Body).To(And(ContainSubstring("unknown tool"), Not(ContainSubstring(`one is \"list_runs`))))
	}, Entry(nil, "list_run"), Entry(nil, "list_runs"))
})

type panicking struct{ still }

func (*panicking) Alive() bool { panic("a bug") }

var _ = Describe("A panic in a route", func() {
	It("is answered as a failure, is logged, and takes no other request's place", func() {
		logged := CaptureLog()
		s := newSite("", func(s *site, _ toolset.Sources, _ config.Settings) { s.Hosts[0].Watcher = &panicking{} })
		for range limit.ServeRequests + 1 {
			Expect(s.ask(gen.RoleViewer, "GET", "/api/fleet", "")).To(says(500, "the server's log"))
		}
		Expect(string(logged.Contents())).To(ContainSubstring("a bug"))
	})
})
