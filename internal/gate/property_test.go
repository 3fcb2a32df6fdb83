package gate_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
)

// These specs go through gen.ActionKinds, so a new action is in them from its first day.

// policyOfAll sets every level, and two fixes, to one decision. Unless that is deny, every list of globs covers /srv/in.
func policyOfAll(d gen.Decision) config.Policy {
	settings := []string{"rate_limit: {same: 99, total: 999}", "approval_expiry: 10m"}
	for key := range new(gen.Permissions).Levels() {
		settings = append(settings, key+": "+string(d))
	}
	for key := range new(gen.Permissions).Globs() {
		if d != gen.DecisionDeny {
			settings = append(settings, key+": [/srv/in]")
		}
	}
	const text = "permissions: {%s}\nfixes: [{name: a, unit: a.service, decision: %s}, {name: b, unit: b.service, decision: %[2]s}]"
	return policy(fmt.Sprintf(text, strings.Join(settings, ", "), d))
}

// judgedAs is the row whose permission decides a row's requests on the pretended host.
func judgedAs(kind gen.ActionKind) gen.ActionKind {
	if kind.Undoes {
		return pick.First(gen.ActionKinds, func(k gen.ActionKind) bool { return k.Undoable && !k.Undoes })
	}
	return kind
}

// targetFor is a name that policyOfAll covers.
func targetFor(kind gen.ActionKind, letter string) string {
	switch {
	case kind.Tool == gen.ExecuteEnvironmentFixName:
		return letter
	case judgedAs(kind).Globs:
		return "/srv/in/" + letter
	}
	return letter + ".service"
}

// decisionFor is what a row's request has to come to under policyOfAll.
func decisionFor(kind gen.ActionKind, d gen.Decision) gen.Decision {
	kind = judgedAs(kind)
	switch {
	case d == gen.DecisionDeny:
		return d
	case kind.AlwaysAsks:
		return gen.DecisionAsk
	case kind.Globs:
		return gen.DecisionAllow
	}
	return d
}

func newSwappingWorld(dir string, p config.Policy) *world {
	w := newWorld(dir, p)
	w.Links, w.Contents = map[string]string{}, map[string]string{}
	return w
}

var _ = Describe("Each row of the table", func() {
	for _, kind := range gen.ActionKinds {
		target := targetFor(kind, "a")
		request := gen.Request{Tool: kind.Tool, Targets: []string{target}}

		It(kind.Tool+" is off by default, and takes no approval for what has been swapped", func(ctx context.Context) {
			w := newSwappingWorld(Tree(nil), policy(""))
			g := w.gate()
			Expect(g.Do(ctx, "me", request).Status).To(Equal(gen.ActionStatusRefused))

			w.policy = policyOfAll(gen.DecisionAsk)
			g.Policy = w.policy
			approvedAfter := func(swap func()) gen.ActionStatus {
				asked := g.Do(gate.WithSupervision(ctx, gate.Supervision{Decision: gen.DecisionAsk}), "me", request)
				Expect(asked.Status).To(Equal(gen.ActionStatusPending))
				swap()
				return Must(g.Approve(ctx, asked.ID, "someone")).Status
			}
			Expect(approvedAfter(func() { w.Contents[target] = "other" })).To(Equal(gen.ActionStatusRefused))
			Expect(approvedAfter(func() { w.Links[target] = targetFor(kind, "c") })).To(Equal(gen.ActionStatusRefused))
			Expect(w.Acted).To(BeEmpty())
			Expect(approvedAfter(func() {})).To(Equal(gen.ActionStatusDone))
		})

		if judgedAs(kind).Globs {
			It(kind.Tool+" is judged by where a link leads, even under a bypass", func(ctx context.Context) {
				w := newSwappingWorld(Tree(nil), policyOfAll(gen.DecisionAllow))
				w.policy.Bypass = true
				Expect(w.gate().Try(ctx, request).Decision).To(Equal(decisionFor(kind, gen.DecisionAllow)))
				for _, outside := range []string{"/etc/shadow", "/srv/inner", "/srv/in/../out", "/srv"} {
					w.Links[target] = outside
					Expect(w.gate().Try(ctx, request).Decision).To(Equal(gen.DecisionDeny), outside)
				}
			})
		}
	}

	It("acts only on an allow or on an approval of that very request, and once, in any order of events", func(ctx context.Context) {
		policies, dir := map[gen.Decision]config.Policy{}, Tree(nil)
		for _, d := range gen.DecisionValues {
			policies[d] = policyOfAll(d)
		}
		acts := map[gen.Decision]int{}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			w := newSwappingWorld(dir, policies[gen.DecisionAsk])
			m := &model{
				world: w, ctx: ctx, processes: []*gate.Gate{w.gate(), w.gate()}, policies: policies, level: gen.DecisionAsk,
				kinds:   rapid.SliceOfN(rapid.SampledFrom(gen.ActionKinds), 1, 2).Draw(t, "kinds"),
				waiting: map[string]*promise{}, acts: acts,
			}
			defer func() {
				m.processes[0].Audit.Close()
				m.processes[1].Audit.Close()
				_ = os.RemoveAll(dir) // a store whose file alone is gone counts as lost
			}()
			t.Repeat(map[string]func(*rapid.T){
				"request": m.request, "approve": m.approve, "reject": m.reject, "change the policy": m.changePolicy, "swap": m.swap,
				"wait": func(t *rapid.T) {
					w.now = w.now.Add(time.Duration(rapid.IntRange(1, 10).Draw(t, "minutes")) * time.Minute)
				},
				"": func(t *rapid.T) { NewWithT(t).Expect(w.Acted).To(Equal(m.expected)) },
			})
		})
		Expect([]int{acts[gen.DecisionAllow], acts[gen.DecisionAsk]}).To(HaveEach(BeNumerically(">", 10)), "both ways to an action were taken")
	})
})

// A model knows, without the gate's records, which actions are owed.
type model struct {
	*world
	ctx       context.Context
	kinds     []gen.ActionKind
	processes []*gate.Gate
	policies  map[gen.Decision]config.Policy
	level     gen.Decision
	waiting   map[string]*promise
	ids       []string
	expected  []string
	acts      map[gen.Decision]int
}

// A thing is what a target is on the host at one moment.
type thing struct {
	name, content string
	stopped       bool
}

type promise struct {
	kind     gen.ActionKind
	target   string
	shown    thing
	until    time.Time
	answered bool
}

func (m *model) thing(kind gen.ActionKind, target string) thing {
	name := target
	if m.Links[target] != "" {
		name = m.Links[target]
	} else if kind.Tool == gen.ExecuteEnvironmentFixName {
		name += ".service"
	}
	return thing{name, m.Contents[target], m.Stopped[name]}
}

func (m *model) process(t *rapid.T) *gate.Gate {
	return rapid.SampledFrom(m.processes).Draw(t, "process")
}

func (m *model) target(t *rapid.T) (gen.ActionKind, string) {
	kind := rapid.SampledFrom(m.kinds).Draw(t, "kind")
	return kind, targetFor(kind, rapid.SampledFrom([]string{"a", "b"}).Draw(t, "target"))
}

func (m *model) changePolicy(t *rapid.T) {
	m.level = rapid.SampledFrom([]gen.Decision{gen.DecisionAsk, gen.DecisionAsk, gen.DecisionAllow, gen.DecisionDeny}).Draw(t, "level")
	m.policy = m.policies[m.level]
	m.processes[0].Policy, m.processes[1].Policy = m.policy, m.policy
}

// swap changes what a target is, or changes it back.
func (m *model) swap(t *rapid.T) {
	kind, target := m.target(t)
	switch rapid.SampledFrom([]string{"link", "content", "state"}).Draw(t, "what") {
	case "link":
		m.Links[target] = rapid.SampledFrom([]string{"", targetFor(kind, "c")}).Draw(t, "to")
	case "content":
		m.Contents[target] = rapid.SampledFrom([]string{"", "other"}).Draw(t, "content")
	default:
		m.Stopped[m.thing(kind, target).name] = rapid.Bool().Draw(t, "stopped")
	}
}

func (m *model) request(t *rapid.T) {
	kind, target := m.target(t)
	id := m.process(t).Do(m.ctx, "me", gen.Request{Tool: kind.Tool, Targets: []string{target}}).ID
	m.ids = append(m.ids, id)
	switch now, decision := m.thing(kind, target), decisionFor(kind, m.level); {
	case decision == gen.DecisionAllow:
		m.expected = append(m.expected, now.name)
		m.acts[gen.DecisionAllow]++
	case decision == gen.DecisionAsk && m.waiting[id] == nil:
		m.waiting[id] = &promise{kind: kind, target: target, shown: now, until: m.now.Add(10 * time.Minute)}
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
	_, _ = m.process(t).Approve(m.ctx, id, "someone")
	if p != nil && m.level != gen.DecisionDeny && p.shown == m.thing(p.kind, p.target) {
		m.expected = append(m.expected, p.shown.name)
		m.acts[gen.DecisionAsk]++
	}
}

func (m *model) reject(t *rapid.T) {
	id, _ := m.answer(t)
	_, _ = m.process(t).Reject(m.ctx, id, "someone", "")
}
