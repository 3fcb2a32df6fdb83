package watch

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

var _ = Describe("An incident's episodes", func() {
	var d *simulation
	BeforeEach(func() { d = newSimulation() })
	lengths := func() []float64 {
		return pick.Each(d.incidents[0].Episodes, func(e gen.Episode) float64 { return e.Seconds })
	}
	lastWords := func() string { return pick.Last(d.incidents[0].Timeline).Text }

	It("each have their own kind, length and evidence, and add up to the downtime", func() {
		killed := down
		killed.Kind, killed.Log = gen.FindingKindOomKilled, new("Out of memory")
		for _, f := range []gen.Root{down, killed, down} {
			d.see(12*time.Second, f)
			d.see(5 * time.Minute)
		}
		e := d.incidents[0]
		Expect(lengths()).To(Equal([]float64{12, 12, 12}))
		Expect(e.Episodes[1]).To(And(HaveField("Number", int64(2)), HaveField("Kind", gen.FindingKindOomKilled)))
		Expect(e.Evidence.Findings[1].Log).To(HaveValue(Equal("Out of memory")))
		Expect(e.DowntimeSeconds).To(HaveValue(Equal(36.0)))
		Expect(lastWords()).To(HavePrefix("It is over after 36s in 3 episodes"))
	})

	It("all count, though only some are kept", func() {
		for range 30 {
			d.see(8*time.Second, down)
			d.see(8 * time.Second)
		}
		Expect(lengths()).To(HaveLen(limit.IncidentEpisodes))
		Expect(d.incidents[0].DowntimeSeconds).To(HaveValue(Equal(240.0)))
	})

	It("do not count the time as a warning once it is critical", func() {
		d.see(time.Hour, nearly)
		d.see(time.Minute, full)
		d.see(time.Minute)
		Expect(lengths()).To(Equal([]float64{3604, 56}))
		Expect(d.incidents[0].DowntimeSeconds).To(HaveValue(Equal(56.0)))
	})

	It("leave out the time in which their source could not be read", func() {
		d.see(time.Minute, down)
		d.unchecked = []gen.Unchecked{{What: "units", Area: new(gen.UncheckedAreaUnits)}}
		d.see(time.Hour)
		d.unchecked = nil
		d.see(time.Minute)
		Expect(lengths()).To(Equal([]float64{60}))
		Expect(d.incidents[0].Evidence.Unwatched).To(HaveLen(1))
		Expect(lastWords()).To(HaveSuffix("Nothing was watching it for another 1h."))
	})

	It("take in a site that is seen to fail later, and tell of it once", func() {
		site := root(gen.FindingKindSiteDown, gen.FindingSeverityCritical, gen.SubjectTypeSite, "shop.example")
		withSite := down
		withSite.Effects = []gen.RootEffects{{Finding: site.Finding, CausedBy: "redis.service"}}
		d.see(time.Minute, down)
		d.see(time.Minute, withSite)
		d.see(time.Minute, down)
		Expect(d.alerts).To(Equal([]string{"opened UNIT_FAILED", "changed UNIT_FAILED"}))
		Expect(d.incidents[0].Sites).To(Equal([]string{"shop.example"}))
		Expect(d.incidents[0].Evidence.Findings).To(HaveExactElements(HaveField("Effects", HaveLen(1))))
	})

	It("end in a recovery if what was only stopped is started in time", func() {
		d.see(time.Minute, down)
		d.endings = map[incidentKey]gen.Ending{keyOf(down.Finding): gen.EndingStopped}
		d.see(time.Second)
		d.endings = nil
		d.see(time.Minute)
		Expect(d.alerts[1:]).To(Equal([]string{"recovered UNIT_FAILED"}))
	})

	It("do not end while it cannot be read what became of their subject", func() {
		d.see(time.Minute, down)
		d.endings = map[incidentKey]gen.Ending{keyOf(down.Finding): ""}
		d.see(time.Hour)
		Expect(d.incidents[0].State).To(Equal(gen.IncidentStateOpen))
	})

	It("hold each crash that was restarted at once, of which only the first is announced", func() {
		crashed := root(gen.FindingKindUnitFailed, gen.FindingSeverityWarning, gen.SubjectTypeUnit, "api.service")
		for range 3 {
			d.observe(toolset.FullPoll{Crashes: []triage.Crash{{Finding: crashed.Finding, At: d.now.Add(-2 * time.Second),
				Restarted: d.now.Add(-time.Second)}}}, d.now)
			d.see(time.Minute)
		}
		Expect(d.alerts).To(HaveLen(1))
		Expect(lengths()).To(Equal([]float64{1, 1, 1}))
		Expect(d.incidents[0].Incident).To(And(HaveField("State", gen.IncidentStateClosed),
			HaveField("Ending", HaveValue(Equal(gen.EndingRestarted)))))
	})

	It("begin where an earlier version's open incident last returned", func() {
		e := &trackedIncident{Tracked: gen.Tracked{Finding: down, Incident: gen.Incident{
			State: gen.IncidentStateOpen, Severity: gen.StatusCritical, OpenedAt: TimeAt("2026-03-01T08:00:00.000Z"), Returns: 1,
			Timeline: []gen.IncidentTimeline{{Time: TimeAt("2026-03-01T08:59:00.000Z"), Event: gen.IncidentEventReturned}},
		}}}
		e.addMissingEpisode()
		d.incidents = []*trackedIncident{e}
		d.see(time.Minute)
		Expect(e.Episodes).To(HaveExactElements(And(HaveField("Number", int64(2)), HaveField("Seconds", 60.0))))
	})
})

var _ = Describe("A watcher's cautions", func() {
	It("name an endpoint that fails and another host that cannot be reached", func() {
		here, there := &Watcher{Key: "here"}, &Watcher{Key: "there"}
		here.Fleet = []*Watcher{here, there}
		there.published.Store(&gen.Overview{Unreachable: true})
		Expect(here.cautions([]gen.Delivery{{Name: "ntfy"}, {Name: "slack", Error: new("it answered HTTP 404")}})).To(HaveExactElements(
			HaveField("Text", "Alerts cannot be sent to slack: it answered HTTP 404."),
			HaveField("Text", "The host there cannot be reached.")))
	})
})
