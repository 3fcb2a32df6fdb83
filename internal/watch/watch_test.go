package watch

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/alert"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/hint"
	"guardian/internal/store"
	"guardian/internal/testkit"
	"guardian/internal/toolset"
)

// A fakeHost is a healthy host and its audience. The part that is named as faulty panics.
type fakeHost struct {
	faulty    atomic.Value
	remedies  atomic.Int64
	timeShift atomic.Int64
}

func (s *fakeHost) panicIfFaulty(part string) {
	if s.faulty.Load() == part {
		panic("a bug in " + part)
	}
}

func (s *fakeHost) now() time.Time { return time.Now().Add(time.Duration(s.timeShift.Load())) }

func (s *fakeHost) QuickPoll(context.Context) toolset.QuickPoll {
	s.panicIfFaulty("quick poll")
	return toolset.QuickPoll{}
}

func (s *fakeHost) FullPoll(context.Context) toolset.FullPoll {
	s.panicIfFaulty("full poll")
	return toolset.FullPoll{HostTriageResult: gen.HostTriageResult{Status: gen.StatusHealthy}}
}

func (s *fakeHost) Follow(context.Context, bool) gen.LogLines {
	s.panicIfFaulty("journal")
	return gen.LogLines{}
}

func (s *fakeHost) remediate(context.Context) {
	s.panicIfFaulty("agent")
	s.remedies.Add(1)
}

func (s *fakeHost) Status(*gen.Overview)             { s.panicIfFaulty("audience") }
func (s *fakeHost) Logs(gen.LogLines)                {}
func (s *fakeHost) WantsLogs() (wanted, afresh bool) { return true, false }

var _ = Describe("A watcher", func() {
	var (
		s      *fakeHost
		w      *Watcher
		alerts chan gen.Alert
	)
	BeforeEach(func() {
		testkit.CaptureLog()
		s, alerts = &fakeHost{}, make(chan gen.Alert, 100)
		hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			var a gen.Alert
			if body, err := io.ReadAll(r.Body); err == nil && json.Unmarshal(body, &a) == nil {
				alerts <- a
			}
		}))
		DeferCleanup(hook.Close)
		text := "permissions: {restart: ask}\nalerts: {endpoints: [{url: '" + hook.URL + "'}]}"
		dir, noVariables := testkit.Tree(testkit.Files{"c.yaml": text}), func(string) string { return "" }
		settings := testkit.Must(config.Load(config.Flags{Config: dir + "/c.yaml"}, noVariables))
		settings.Watch.Interval, settings.Watch.Triage = 50*time.Millisecond, 50*time.Millisecond
		g := &gate.Gate{Policy: settings.Policy, Executor: &gatetest.FakeExecutor{}, Audit: &store.Audit{Path: dir + "/guardian.db"}, Now: s.now}
		w = &Watcher{
			Settings: settings.Watch, Key: config.LocalHost, Poller: s, Audience: s, Remediate: s.remediate, Now: s.now,
			Gate: g, History: store.NewHistory(g.Audit.Path), Outbox: testkit.Must(alert.NewOutbox(settings.Alerts, noVariables, s.now)),
		}
		ctx, stop := context.WithCancel(context.Background())
		Expect(w.Open(ctx)).To(Succeed())
		var running sync.WaitGroup
		running.Go(func() { w.Run(ctx) })
		DeferCleanup(func() {
			stop()
			running.Wait()
			w.History.Close()
			g.Audit.Close()
		})
		Eventually(w.Overview).ShouldNot(BeNil())
	})
	bugs := ContainElement(ContainSubstring("it is a bug"))

	DescribeTable("shows a panic as a problem, and goes on",
		func(part string) {
			s.faulty.Store(part)
			Eventually(w.Overview).Should(HaveField("Problems", bugs))
			s.faulty.Store("")
			Eventually(w.Overview).Should(And(HaveField("Problems", Not(bugs)), HaveField("Status", gen.StatusHealthy)))
			Eventually(s.remedies.Load).Should(BeNumerically(">", s.remedies.Load()))
		},
		Entry(nil, "quick poll"), Entry(nil, "full poll"), Entry(nil, "journal"), Entry(nil, "agent"),
	)

	It("neither calls the host healthy nor keeps up its heartbeat while triage panics", func(ctx context.Context) {
		s.faulty.Store("full poll")
		Expect(w.Poll(ctx)).To(And(HaveField("Status", gen.StatusUnknown), HaveField("NotChecked", HaveLen(1))))
		Expect(w.Alive()).To(BeFalse())
	})

	It("answers a caller whose poll panics, and the next one", func(ctx context.Context) {
		s.faulty.Store("audience")
		Expect(w.Poll(ctx)).Error().To(MatchError(crash.ErrPanic))
		s.faulty.Store("")
		Expect(w.Poll(ctx)).To(HaveField("Status", gen.StatusHealthy))
	})

	It("names the service's command in an alert, passes over a control record, and records that nobody answered", func(ctx context.Context) {
		GinkgoT().Setenv(hint.Variable, "sudo guardianctl")
		control := gate.Control{Who: "someone", Run: "r", Tool: gen.KillRunName}
		Expect(w.Gate.Write(ctx, func(l store.Tx) error { return w.Gate.RecordControl(l, control) })).To(Succeed())
		id := w.Gate.Do(ctx, "me", gen.Request{Tool: gen.SystemdRestartName, Targets: []string{"a.service"}}).ID
		var first gen.Alert
		Eventually(alerts).Should(Receive(&first))
		Expect(first.Text).To(ContainSubstring("`sudo guardianctl approve " + id + "`"))
		s.timeShift.Store(int64(time.Hour))
		Eventually(func() (gate.Action, error) { return w.Gate.Status(ctx, id) }).Should(HaveField("Event", gen.AuditEventExpired))
	})
})
