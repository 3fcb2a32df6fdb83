package gate_test

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

func TestGate(t *testing.T) { Run(t, "Gate") }

func policy(text string, variables ...string) config.Policy {
	GinkgoHelper()
	getenv := func(name string) string {
		if i := slices.Index(variables, name); i >= 0 {
			return variables[i+1]
		}
		return ""
	}
	return Must(config.Load(config.Flags{Config: Tree(Files{"c.yaml": text}) + "/c.yaml"}, getenv)).Policy
}

// A recorder is a host whose units exist, bring with them what it is told, and do all that they are asked.
type recorder struct {
	mu      sync.Mutex
	stopped map[string]bool
	brings  []gen.Touch
	acted   []string
	during  func()
}

func (h *recorder) Resolve(_ context.Context, r gen.Request, p config.Policy) (steps []gen.Step) {
	verb := map[string]gen.Verb{gen.SystemdStopName: gen.VerbStop, gen.SystemdStartName: gen.VerbStart, gen.SystemdEnableName: gen.VerbEnable}[r.Tool]
	for _, name := range r.Targets {
		step := gen.Step{Asked: name, Type: gen.TargetTypeUnit, Name: name, Verbs: []gen.Verb{verb}, Running: !h.stopped[name]}
		if i := slices.IndexFunc(p.Fixes, func(f gen.Fix) bool { return f.Name == name }); i >= 0 {
			step.Name, step.Running = *p.Fixes[i].Unit, !h.stopped[*p.Fixes[i].Unit]
		}
		if r.Tool == gen.DockerRestartName {
			step.Type = gen.TargetTypeContainer
		}
		if verb == "" {
			step.Verbs[0] = gen.VerbRestart
		}
		if step.Touches = []gen.Touch{{Verb: step.Verbs[0], Name: step.Name}}; verb == "" && !step.Running {
			step.Touches = append(step.Touches, gen.Touch{Verb: gen.VerbStart, Name: step.Name})
		}
		step.Touches = append(step.Touches, h.brings...)
		steps = append(steps, step)
	}
	return steps
}

func (h *recorder) Act(_ context.Context, steps []gen.Step, _ config.Policy) (outcomes []gen.Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.during != nil {
		h.during()
	}
	for _, step := range steps {
		h.acted, outcomes = append(h.acted, step.Name), append(outcomes, gen.Outcome{Success: true, Status: gen.ActionStatusDone})
	}
	return outcomes
}

func (*recorder) Longest(config.Policy) time.Duration { return time.Minute }

// A world is gates in several processes, on one host and one store.
type world struct {
	recorder
	path   string
	now    time.Time
	policy config.Policy
}

func newWorld(dir string, p config.Policy) *world {
	return &world{recorder: recorder{stopped: map[string]bool{}}, path: dir + "/guardian.db", now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC), policy: p}
}

func (w *world) gate() *gate.Gate {
	g := &gate.Gate{
		Policy: w.policy, Host: &w.recorder, Audit: &store.Audit{Path: w.path}, Now: func() time.Time { return w.now },
		PolicyOf: func(gen.Origin) config.Policy { return w.policy },
	}
	DeferCleanup(g.Audit.Close)
	return g
}

func events(g *gate.Gate) (all []gen.AuditEvent) {
	GinkgoHelper()
	Expect(g.Audit.Read(context.Background(), func(l store.Ledger) error {
		records, err := l.Records(store.Selection{})
		for _, r := range records {
			all = append(all, r.Event)
		}
		return err
	})).To(Succeed())
	return all
}

func restart(units ...string) gen.Request {
	return gen.Request{Tool: gen.SystemdRestartName, Targets: units}
}

var _ = Describe("The gate", func() {
	var w *world
	begin := func(text string) *gate.Gate {
		w = newWorld(Tree(nil), policy(text))
		return w.gate()
	}
	const asking = "permissions: {restart: ask, start_stop: ask}"

	It("has the intent on record before it acts, and shows the action as running until its time is up", func(ctx context.Context) {
		g := begin("permissions: {restart: true}")
		w.during = func() {
			other := w.gate()
			Expect(events(other)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent}))
			var id string
			Expect(other.Audit.Read(ctx, func(l store.Ledger) error { id = Must(l.Records(store.Selection{}))[0].ID; return nil })).To(Succeed())
			Expect(other.Status(ctx, id)).To(HaveField("Status", gen.ActionStatusRunning))
			w.now = w.now.Add(2 * time.Minute)
			Expect(other.Status(ctx, id)).To(HaveField("Status", gen.ActionStatusUnknown))
		}
		Expect(g.Do(ctx, "me", restart("a.service")).Status).To(Equal(gen.ActionStatusDone))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventIntent, gen.AuditEventOutcome}))
	})

	It("neither acts nor makes a store in a dry run", func(ctx context.Context) {
		result := begin("permissions: {restart: true}").Try(ctx, restart("a.service")).Result(0)
		Expect(result).To(And(HaveField("Success", false), HaveField("Decision", gen.DecisionAllow), HaveField("Touches", HaveLen(1))))
		Expect(w.acted).To(BeEmpty())
		Expect(w.path).NotTo(BeAnExistingFile())
	})

	It("refuses what it cannot record", func(ctx context.Context) {
		DeferCleanup(slog.SetDefault, slog.Default())
		slog.SetDefault(slog.New(slog.DiscardHandler))
		g := begin("bypass_permissions: true")
		Write("/", Files{w.path: "somebody's notes, which are no database"})
		Expect(g.Do(ctx, "me", restart("a.service"))).To(And(HaveField("Status", gen.ActionStatusRefused), HaveField("Rule", "audit")))
		Expect(w.acted).To(BeEmpty())
	})

	It("limits the rate across processes that ask at once, and lets it recover", func(ctx context.Context) {
		g := begin("permissions: {restart: true, rate_limit: {same: 3, total: 4, window: 1m}}")
		var storm sync.WaitGroup
		for range 8 {
			process := w.gate()
			storm.Go(func() { process.Do(ctx, "me", restart("a.service")) })
		}
		storm.Wait()
		Expect(w.acted).To(HaveLen(3))
		Expect(g.Try(ctx, restart("a.service")).Rule).To(Equal("permissions.rate_limit.same"))
		Expect(g.Do(ctx, "me", restart("b.service", "c.service")).Rule).To(Equal("permissions.rate_limit.total"))
		w.now = w.now.Add(61 * time.Second)
		Expect(g.Do(ctx, "me", restart(slices.Repeat([]string{"a.service"}, 4)...)).Rule).To(Equal("permissions.rate_limit.same"))
		Expect(g.Do(ctx, "me", restart("a.service")).Status).To(Equal(gen.ActionStatusDone))
	})

	It("asks once for a request that is repeated, and acts once when many approve at the same moment", func(ctx context.Context) {
		g := begin(asking)
		id := g.Do(ctx, "me", restart("a.service")).ID
		Expect(g.Do(ctx, "me", restart("a.service")).ID).To(Equal(id))
		var people sync.WaitGroup
		for range 8 {
			process := w.gate()
			people.Go(func() { _, _ = process.Approve(ctx, id, "someone") })
		}
		people.Wait()
		Expect(w.acted).To(HaveLen(1))
		Expect(events(g)).To(Equal([]gen.AuditEvent{gen.AuditEventAsked, gen.AuditEventApproved, gen.AuditEventIntent, gen.AuditEventOutcome}))
	})

	DescribeTable("does not carry out an approval",
		func(ctx context.Context, want gen.ActionStatus, meanwhile func()) {
			g := begin(asking)
			id := g.Do(ctx, "me", restart("a.service")).ID
			meanwhile()
			_, _ = g.Approve(ctx, id, "someone")
			Expect(g.Status(ctx, id)).To(HaveField("Status", want))
			Expect(w.acted).To(BeEmpty())
		},
		Entry("that is late", gen.ActionStatusExpired, func() { w.now = w.now.Add(15 * time.Minute) }),
		Entry("that the policy has come to deny", gen.ActionStatusRefused, func() { w.policy = policy("") }),
		Entry("for a unit that has stopped since", gen.ActionStatusRefused, func() { w.stopped["a.service"] = true }),
		Entry("that would now touch more", gen.ActionStatusRefused, func() { w.brings = []gen.Touch{{Verb: gen.VerbRestart, Name: "b.service", Through: new("a.service")}} }),
	)

	It("acts only on an allow or on an approval of that very request, and once, whatever happens in whatever order", func(ctx context.Context) {
		policies, dir := map[gen.Decision]config.Policy{}, Tree(nil)
		for _, d := range gen.DecisionValues {
			policies[d] = policy("permissions: {start_stop: true, rate_limit: {same: 99}, approval_expiry: 10m, restart: " + string(d) + "}")
		}
		acts := map[gen.Decision]int{}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			w := newWorld(dir, policies[gen.DecisionAsk])
			m := &model{world: w, processes: []*gate.Gate{w.gate(), w.gate()}, policies: policies, waiting: map[string]*promise{}, acts: acts, ctx: ctx}
			defer func() {
				m.processes[0].Audit.Close()
				m.processes[1].Audit.Close()
				_ = os.Remove(w.path)
			}()
			t.Repeat(map[string]func(*rapid.T){
				"request": m.request, "approve": m.approve, "reject": m.reject, "change the policy": m.changePolicy,
				"wait": func(t *rapid.T) {
					w.now = w.now.Add(time.Duration(rapid.IntRange(1, 10).Draw(t, "minutes")) * time.Minute)
				},
				"stop or start": func(t *rapid.T) { w.stopped[someUnit.Draw(t, "unit")] = rapid.Bool().Draw(t, "stopped") },
				"":              func(t *rapid.T) { NewWithT(t).Expect(w.acted).To(Equal(m.expected)) },
			})
		})
		Expect([]int{acts[gen.DecisionAllow], acts[gen.DecisionAsk]}).To(HaveEach(BeNumerically(">", 20)), "both ways to an action were taken")
	})
})

var someUnit = rapid.SampledFrom([]string{"a.service", "b.service"})

// A model knows, without the gate's records, which actions are owed.
type model struct {
	*world
	ctx       context.Context
	processes []*gate.Gate
	policies  map[gen.Decision]config.Policy
	waiting   map[string]*promise
	ids       []string
	expected  []string
	acts      map[gen.Decision]int
}

type promise struct {
	unit              string
	until             time.Time
	stopped, answered bool
}

func (m *model) process(t *rapid.T) *gate.Gate {
	return rapid.SampledFrom(m.processes).Draw(t, "process")
}

func (m *model) changePolicy(t *rapid.T) {
	m.policy = m.policies[rapid.SampledFrom([]gen.Decision{gen.DecisionAsk, gen.DecisionAsk, gen.DecisionAllow, gen.DecisionDeny}).Draw(t, "level")]
	m.processes[0].Policy, m.processes[1].Policy = m.policy, m.policy
}

func (m *model) request(t *rapid.T) {
	unit := someUnit.Draw(t, "unit")
	id := m.process(t).Do(m.ctx, "me", restart(unit)).ID
	if m.ids = append(m.ids, id); m.policy.Restart == gen.DecisionAllow {
		m.expected = append(m.expected, unit)
		m.acts[gen.DecisionAllow]++
	} else if m.policy.Restart == gen.DecisionAsk && m.waiting[id] == nil {
		m.waiting[id] = &promise{unit: unit, until: m.now.Add(10 * time.Minute), stopped: m.stopped[unit]}
	}
}

// answer picks any id, of an action in any state or of none, and gives the promise that is still good.
func (m *model) answer(t *rapid.T) (id string, good *promise) {
	ids := append([]string{"", "unknown"}, m.ids...)
	id = ids[len(ids)-1-rapid.IntRange(0, len(ids)-1).Draw(t, "how far back")]
	p := m.waiting[id]
	if p == nil || p.answered || !m.now.Before(p.until) {
		return id, nil
	}
	p.answered = true
	return id, p
}

func (m *model) approve(t *rapid.T) {
	id, p := m.answer(t)
	if _, _ = m.process(t).Approve(m.ctx, id, "someone"); p != nil && m.policy.Restart != gen.DecisionDeny && p.stopped == m.stopped[p.unit] {
		m.expected = append(m.expected, p.unit)
		m.acts[gen.DecisionAsk]++
	}
}

func (m *model) reject(t *rapid.T) {
	id, _ := m.answer(t)
	_, _ = m.process(t).Reject(m.ctx, id, "someone", "")
}
