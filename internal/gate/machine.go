package gate

import (
	"context"
	"errors"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/action"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/recorded"
	"guardian/internal/evidence/systemd"
)

// A Machine is the Executor of a real host.
type Machine struct {
	Systemd   *systemd.Source
	Runtime   *docker.Source
	Processes *process.Source
	Files     *evidence.Files
	Collector *collect.Collector
	Recorded  *recorded.Source
	Own       []string // Guardian's own files, which no fix may delete
	// Deadline returns how long the jobs of one action may take.
	Deadline func() time.Duration
	// Now is the host's own clock.
	Now func() time.Time
	// ReadHost reads the host afresh.
	ReadHost func(context.Context) Observation
	// Past reads the latest record of an earlier action on this host.
	Past func(ctx context.Context, id string) (gen.AuditRecord, error)
}

// An Observation is one fresh reading of the host, with its probes and its triage.
type Observation = action.Observation

// Resolve asks the host what each target is, and what changing it would bring with it.
func (m Machine) Resolve(ctx context.Context, request gen.Request, p config.Policy, asked Asked) Plan {
	return machinePlan{m.actor(p).Plan(ctx, request, Unresolved(request), asked)}
}

func sentence(err error) string { return action.Sentence(err) }

// follow fills in a step on a unit: its own name, whether it runs, and all that the step's verbs would touch.
func (m Machine) follow(ctx context.Context, step *gen.Step, unit string) error {
	g := m.unitGraph(ctx)
	n := g.node(unit)
	if g.err == nil && n.Load == "not-found" && !running(n) {
		return errors.New("there is no such unit")
	}
	touches := g.follow(n.ID, step.Verbs...)
	if errors.Is(g.err, errTooMany) {
		return g.err
	}
	if g.err != nil {
		return action.WordedError(classify.SourceProblem(gen.SourceSystemd, evidence.GapOf(g.err)))
	}
	step.Name = n.ID
	step.Running = running(n)
	step.Touches = touches
	return nil
}

// unitGraph returns an empty graph that reads this host's units as it needs them.
func (m Machine) unitGraph(ctx context.Context) *unitGraph {
	g := &unitGraph{
		read:     func(name string) (systemd.Node, error) { return m.Systemd.Node(ctx, name) },
		installs: func(name string) ([]string, []string, error) { return m.Systemd.Installs(ctx, name) },
		nodes:    map[string]systemd.Node{},
	}
	if own := m.Processes.Self(ctx).Unit; own != nil {
		g.own = *own
	}
	g.aliases, g.err = m.Systemd.Aliases(ctx)
	return g
}

func (m Machine) actor(p config.Policy) action.Actor {
	return action.Actor{
		Systemd: m.Systemd, Runtime: m.Runtime, Processes: m.Processes, Files: m.Files, Collector: m.Collector,
		Policy: p, Own: m.Own, Deadline: m.Deadline(), Settle: p.Settle, Now: m.Now,
		Follow: m.follow, ReadHost: m.ReadHost, Past: m.Past, Recorded: m.Recorded,
	}
}

// machinePlan is the Plan of a Machine.
type machinePlan struct{ *action.Plan }

// Act runs the steps, and then probes the sites behind them.
func (p machinePlan) Act(ctx context.Context) []gen.Outcome {
	if outcomes := p.Recorded(); outcomes != nil {
		return outcomes
	}
	outcomes := p.Run(ctx)
	p.Confirm(ctx, outcomes)
	return outcomes
}

// Review finds out what became of a job that ended late, and then probes the sites behind it.
func (m Machine) Review(ctx context.Context, step gen.Step, late gen.UnfinishedJob, p config.Policy) (gen.Outcome, bool) {
	reviewing, cancel := context.WithTimeout(ctx, p.Settle+limit.ActionReviewTime)
	defer cancel()
	actor := m.actor(p)
	outcome, known := actor.Review(reviewing, step, late)
	if known {
		actor.ConfirmLate(ctx, step, &outcome)
	}
	return outcome, known && ctx.Err() == nil
}

// Interrupted asks the step's action what it has left after its process was killed.
func (m Machine) Interrupted(ctx context.Context, step gen.Step, p config.Policy) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit.ActionReviewTime)
	defer cancel()
	return m.actor(p).Interrupted(ctx, step)
}

// Measure returns the space that the files in a fix's directory take.
func (m Machine) Measure(ctx context.Context, dir string) (int64, error) {
	return m.actor(config.Policy{}).DirectoryBytes(ctx, dir)
}

// MaxDuration returns how long an action can take, the probes afterwards included.
func (m Machine) MaxDuration(p config.Policy) time.Duration { return m.actor(p).MaxDuration() }
