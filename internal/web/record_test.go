package web_test

import (
	"fmt"
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/toolset"
	"guardian/internal/web"
	"guardian/tools/specgen/golden"
)

// fetched is the answer of a GET that has to succeed.
func fetched[T any](s *site, path string) T {
	GinkgoHelper()
	answer := s.ask(gen.RoleSupervisor, "GET", path, "")
	Expect(answer.Status).To(Equal(200), answer.Body)
	return golden.Given[T](answer.Body)
}

var _ = Describe("The record", func() {
	var s *site
	ago := func(d time.Duration) stamp.Time { return stamp.At(time.Now().Add(-d)) }
	BeforeEach(func() { s = newSite("") })

	// Five incidents as a version without episodes stored them, all opened at one moment.
	storeIncidents := func() {
		opened := ago(time.Hour)
		s.change(func(l store.Tx) error {
			for n := range 5 {
				f := gen.Finding{Kind: gen.FindingKindUnitFailed,
					Subject: gen.Subject{Type: gen.SubjectTypeUnit, Name: fmt.Sprint("api", n)}, Log: new("no such table")}
				i := gen.Incident{ID: fmt.Sprint("id", n), State: gen.IncidentStateClosed, Kind: f.Kind, Subject: f.Subject,
					OpenedAt: opened, EndedAt: new(ago(0))}
				Expect(l.SaveIncident("local", gen.Tracked{Incident: i, Finding: gen.Root{Finding: f}})).To(Succeed())
			}
			Expect(l.AddPoll("local", time.Time{}, time.Now().Add(-2*time.Hour), time.Second, nil)).To(Succeed())
			return l.AddPoll("local", time.Time{}, time.Now(), time.Second, nil)
		})
	}

	It("pages and searches incidents, and names the time in which nothing watched", func() {
		storeIncidents()
		first := fetched[gen.IncidentPage](s, "/api/incidents?limit=3")
		Expect(first).To(And(HaveField("Total", int64(5)), HaveField("Incidents", HaveLen(3)), HaveField("Unwatched", HaveLen(1))))
		rest := fetched[gen.IncidentPage](s, "/api/incidents?limit=3&page="+url.QueryEscape(*first.NextPage))
		Expect(rest).To(And(HaveField("NextPage", BeNil()),
			HaveField("Incidents", HaveExactElements(HaveField("ID", "id1"), HaveField("ID", "id0")))))
		Expect(fetched[gen.IncidentPage](s, "/api/incidents?search=API3+failed").Incidents).To(HaveExactElements(HaveField("ID", "id3")))
		Expect(s.ask(gen.RoleViewer, "GET", "/api/incidents?since=1h&until=2h", "")).To(says(400, "must be before until"))
	})

	It("gives the evidence that an earlier version stored, and says what it did not record", func() {
		storeIncidents()
		Expect(fetched[gen.IncidentRecord](s, "/api/incidents/id2").Evidence.Findings[0].Log).To(HaveValue(Equal("no such table")))
		Expect(s.ask(gen.RoleViewer, "POST", "/api/tools/host_incidents", `{"id": "id2"}`)).To(says(200, "no such table"))
		Expect(s.ask(gen.RoleViewer, "GET", "/api/incidents/id2/postmortem", "")).To(And(says(200, "no such table"),
			says(200, "were not looked for")))
		Expect(s.ask(gen.RoleViewer, "GET", "/api/incidents/other", "")).To(says(404, "no incident has the id"))
	})

	It("leaves a slot of an uptime bar empty if nothing was checked in it", func() {
		s.change(func(l store.Tx) error {
			for minutes, up := range map[time.Duration]float64{200: 0, 80: 100} {
				sample := gen.Sample{Measure: gen.Measure{Metric: gen.MetricSiteUpPercent, Subject: "shop.example"}, Value: up}
				Expect(l.AddPoll("local", time.Time{}, time.Now().Add(-minutes*time.Minute), time.Second,
					[]gen.Sample{sample})).To(Succeed())
			}
			return l.Tidy("local", time.Now(), 48*time.Hour)
		})
		uptime := fetched[gen.Uptime](s, "/api/uptime?slots=24")
		Expect(uptime).To(golden.Have(`{"slotSeconds": 3600, "sites": [{"name": "shop.example", "upPercent": 50}]}`))
		var checked []gen.UptimeSlot
		Expect(uptime.Sites[0].Slots).To(And(HaveLen(24), ContainElement(HaveField("UpPercent", Not(BeNil())), &checked)))
		Expect(checked).To(HaveLen(2))
	})

	It("shows an answered fix as such in its run, and pages the steps and the audit log", func() {
		for _, verb := range []string{"reject", "approve"} {
			asked := golden.Given[gen.ExecuteEnvironmentFixResult](s.ask(gen.RoleAgent, "POST", "/api/agent-remediate",
				`{"action": "restart_redis"}`).Body)
			Expect(s.ask(gen.RoleSupervisor, "POST", "/api/actions/"+*asked.ID+"/"+verb, "").Status).To(Equal(200))
		}
		run := func(query string) func() gen.GetRunResult {
			return func() gen.GetRunResult {
				return fetched[gen.GetRunResult](s, "/runs/"+fetched[[]gen.RunSummary](s, "/runs")[0].RunID+query)
			}
		}
		Eventually(run("?steps=1")).Should(golden.Have(
			`{"more": true, "steps": [{"step_no": 2, "status": "ok", "action_status": "DONE"}]}`))
		Expect(run("?steps=1&before=2")()).To(golden.Have(
			`{"more": false, "steps": [{"status": "rejected", "approver": "the token supervisor"}]}`))
		Expect(run("?search=RESTART_redis")().Steps).To(HaveLen(2))
		Expect(run("?search=nginx")().Steps).To(BeEmpty())

		Expect(fetched[gen.AuditPage](s, "/api/audit?order=newest&limit=1")).To(golden.Have(
			`{"more": true, "lines": [{"record": {"event": "outcome"}, "subjects": ["redis.service"], "what": "restart redis.service"}]}`))
		Expect(fetched[gen.AuditPage](s, "/api/audit?order=newest&before=3&limit=2")).To(golden.Have(
			`{"more": false, "lines": [{"record": {"seq": 2}}, {"record": {"seq": 1}}]}`))
		Expect(fetched[gen.AuditPage](s, "/api/audit?search=Rejected+redis").Lines).To(HaveLen(1))
	})

	It("resets the trust of the demonstrations' agent, for a supervisor alone", func() {
		killed := golden.Given[gen.RunSummary](s.ask(gen.RoleSupervisor, "POST", "/runs", `{"script": "loop"}`).Body)
		Expect(s.ask(gen.RoleSupervisor, "POST", "/runs/"+killed.RunID+"/kill", "").Status).To(Equal(200))
		Expect(s.ask(gen.RoleSupervisor, "GET", "/agents/demo:shop", "")).To(says(200, `"score":40`))
		Expect(s.ask(gen.RoleAgent, "POST", "/api/demo/reset", "").Status).To(Equal(403))
		Expect(s.ask(gen.RoleSupervisor, "POST", "/api/demo/reset", "").Status).To(Equal(200))
		s.ask(gen.RoleSupervisor, "POST", "/runs", `{"script": "refund"}`)
		Expect(s.ask(gen.RoleSupervisor, "GET", "/agents/demo:shop", "")).To(says(200, `"score":50`))
	})
})

var _ = DescribeTable("A fleet is not healthy",
	func(other gen.Overview, status gen.Status, summary string) {
		s := newSite("", func(s *site, _ toolset.Sources, _ config.Settings) {
			s.Hosts = append(s.Hosts, web.WatchedHost{Name: "web1", Watcher: &still{overview: other}, Hub: &web.Hub{}})
		})
		Expect(fetched[gen.WatchedFleet](s, "/api/fleet")).To(And(HaveField("Status", status), HaveField("Summary", summary)))
	},
	Entry("while a host is unreachable", gen.Overview{Status: gen.StatusUnknown, Unreachable: true}, gen.StatusUnknown,
		"1 host cannot be reached: web1."),
	Entry("while alerts cannot be sent", gen.Overview{Status: gen.StatusHealthy, Cautions: []gen.Caution{{Kind: gen.CautionKindAlerts}}},
		gen.StatusWarning, "1 host cannot send its alerts: web1."),
)
