package watch

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/alert"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/store"
	"guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/internal/triage"
)

// A mutedHost has the findings that it is given, and the silences of a real audit log.
type mutedHost struct {
	fakeHost
	gate     *gate.Gate
	findings []gen.Root
	crashes  []triage.Crash
}

func (h *mutedHost) FullPoll(ctx context.Context) toolset.FullPoll {
	muting := gen.Muting{Silences: testkit.Must(h.gate.OwnSilences(ctx))}
	result := triage.Muted(gen.HostTriageResult{Findings: h.findings}, muting)
	return toolset.FullPoll{HostTriageResult: result, Crashes: h.crashes, Dismissed: func(gen.Finding) bool { return false }}
}

var _ = Describe("A silence", func() {
	var (
		ctx      = context.Background()
		now      time.Time
		host     *mutedHost
		settings config.Settings
		w        *Watcher
	)
	clock, noVariables := func() time.Time { return now }, func(string) string { return "" }
	restart := func() {
		w = &Watcher{
			Settings: settings.Watch, Key: config.LocalHost, Poller: host, Audience: host, Now: clock, Gate: host.gate,
			History: store.NewHistory(host.gate.Audit.Path), Outbox: testkit.Must(alert.NewOutbox(settings.Alerts, noVariables, clock)),
		}
		DeferCleanup(w.History.Close)
		Expect(w.Open(ctx)).To(Succeed())
	}
	// see polls for two minutes.
	see := func(findings ...gen.Root) {
		host.findings = findings
		for range 3 {
			w.pollOnce(ctx, pollPlan{quick: false, full: true})
			now = now.Add(40 * time.Second)
		}
	}
	silence := func(subject string, kind *string) gen.Silence {
		return testkit.Must(host.gate.Silence(ctx, "ada", gen.SilenceOrder{Subject: subject, Kind: kind, For: "1h", Reason: "work"}))
	}
	// events are those of the alerts about incidents. They stay in the outbox, which is not run.
	events := func() (all []string) {
		Expect(host.gate.Read(ctx, func(l store.Tx) error {
			outboxes, err := l.Outboxes(w.announcesFor)
			for _, a := range outboxes["hook"] {
				if a.Incident != nil {
					all = append(all, string(a.Event))
				}
			}
			return err
		})).To(Succeed())
		return all
	}
	BeforeEach(func() {
		testkit.CaptureLog()
		dir := testkit.Tree(testkit.Files{"c.yaml": "alerts: {endpoints: [{name: hook, url: 'http://hook.invalid'}]}"})
		settings, now = testkit.Must(config.Load(config.Flags{Config: dir + "/c.yaml"}, noVariables)), time.Now()
		host = &mutedHost{gate: &gate.Gate{Executor: &gatetest.FakeExecutor{}, Audit: &store.Audit{Path: dir + "/guardian.db"}, Now: clock}}
		DeferCleanup(host.gate.Audit.Close)
		restart()
	})
	forTheAgent := ContainElement(HaveField("State", gen.IncidentStateOpen))

	It("records an incident, keeps it from the agent, and alerts it once it has outlasted the silence, over a restart too", func() {
		silence("redis", nil)
		see(down)
		Expect(events()).To(BeEmpty())
		Expect(w.Overview().Incidents).To(ConsistOf(And(HaveField("State", gen.IncidentStateOpen), HaveField("Muted.Reason", "work"))))
		Expect(w.Incidents()).NotTo(forTheAgent)
		now = now.Add(time.Hour)
		Expect(w.silenceHasEnded()).To(BeTrue())
		restart()
		see(down)
		Expect(w.Incidents()).To(forTheAgent)
		see()
		Expect(events()).To(Equal([]string{"opened", "recovered"}))
	})

	It("sends no recovery of what was never announced, and announces its return as new", func() {
		s := silence("*", nil)
		see(down)
		testkit.Must(host.gate.EndSilence(ctx, "ada", s.ID))
		see()
		Expect(events()).To(BeEmpty())
		see(down)
		Expect(events()).To(Equal([]string{"opened"}))
	})

	It("sends the recovery of what was announced, and nothing of its later returns", func() {
		see(down)
		silence("redis.service", nil)
		see(down)
		see()
		see(down)
		see()
		Expect(w.Overview().Incidents).To(ConsistOf(HaveField("State", gen.IncidentStateClosed)))
		Expect(events()).To(Equal([]string{"opened", "recovered"}))
	})

	It("covers a crash that was over between two triages", func() {
		other := down.Finding
		other.Subject.Name = "shop.service"
		silence("redis", nil)
		host.crashes = []triage.Crash{{Finding: down.Finding, At: now, Restarted: now}, {Finding: other, At: now, Restarted: now}}
		see()
		Expect(w.Overview().Incidents).To(HaveLen(2))
		Expect(events()).To(Equal([]string{"recovered"}))
	})

	It("reminds of an announced incident that outlasts it", func() {
		see(down)
		silence("redis", nil)
		see(down)
		now = now.Add(time.Hour)
		see(down)
		Expect(events()).To(Equal([]string{"opened", "unsilenced"}))
	})

	It("of one kind covers neither a worse kind nor another subject", func() {
		silence("/", new(string(gen.FindingKindDiskNearlyFull)))
		see(nearly)
		Expect(events()).To(BeEmpty())
		see(full, down)
		Expect(events()).To(Equal([]string{"opened", "opened"}))
	})

	It("of a root cause covers an incident that turns out to be its effect", func() {
		see(down)
		silence("/", nil)
		cause := full
		cause.Effects = []gen.RootEffects{{Finding: down.Finding}}
		see(cause)
		Expect(w.Incidents()).To(And(HaveLen(2), Not(forTheAgent)))
	})

	It("takes the place of an earlier one of the same scope, and is only for its own host", func() {
		first, other := silence("redis", nil), &gate.Gate{HostName: "db", Audit: host.gate.Audit, Now: clock}
		second := silence("redis", nil)
		testkit.Must(other.Silence(ctx, "ada", gen.SilenceOrder{Subject: "redis", For: "1h", Reason: "work"}))
		Expect(host.gate.OwnSilences(ctx)).To(Equal([]gen.Silence{second}))
		Expect(host.gate.EndSilence(ctx, "ada", first.ID)).Error().To(MatchError(gate.ErrNoSilence))
	})

	DescribeTable("is refused",
		func(order gen.SilenceOrder, why string) {
			Expect(host.gate.Silence(ctx, "ada", order)).Error().To(And(MatchError(gate.ErrBadSilence), MatchError(ContainSubstring(why))))
			Expect(host.gate.Silences(ctx)).To(BeEmpty())
		},
		Entry("for too long", gen.SilenceOrder{Subject: "a", For: "7d1s", Reason: "work"}, "1s to 7d"),
		Entry("for no time", gen.SilenceOrder{Subject: "a", For: "0s", Reason: "work"}, "1s to 7d"),
		Entry("without a reason", gen.SilenceOrder{Subject: "a", For: "1h", Reason: " "}, "a reason"),
		Entry("with a second line", gen.SilenceOrder{Subject: "a", For: "1h", Reason: "work\nWhy: more"}, "one line"),
		Entry("with a secret", gen.SilenceOrder{Subject: "a", For: "1h", Reason: "postgres://app:hunter22@db/app"}, "secret"),
		Entry("for an unknown kind", gen.SilenceOrder{Subject: "a", Kind: new("DISK_FUL"), For: "1h", Reason: "work"}, "DISK_FULL"),
	)
})
