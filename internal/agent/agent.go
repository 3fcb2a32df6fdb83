// Package agent asks the gate for a fix when an incident opens. It has no other way to the host.
// docs/watch.md#the-remediation-agent has the rules.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/llm"
	"guardian/internal/supervise"
)

// Who is the agent's name in the audit log.
const Who = "the remediation agent"

// ID is what its trust is kept under. No token can have a colon in its name.
const ID = "guardian:agent"

// An IncidentStore keeps the incidents, and with them all that the agent must remember across a restart.
type IncidentStore interface {
	// Incidents returns the incidents, worst first.
	Incidents() []gen.Tracked
	// Note saves what the agent has done about an incident, with a line for its timeline unless the text is empty.
	Note(ctx context.Context, id string, r gen.Remediation, event gen.IncidentEvent, text string)
}

// An Agent works on one incident at a time. It is not for concurrent use.
type Agent struct {
	Gate       *gate.Gate
	Supervisor *supervise.Supervisor // may be nil
	Incidents  IncidentStore
	Model      *llm.Client // nil to follow each finding's own fix
	Cooldown   time.Duration
	Attempts   int64
	Now        func() time.Time

	cooldownEnds time.Time
}

// New returns an agent for the settings. It fails for a model that cannot be used as it is configured.
func New(s gen.AgentSettings, getenv func(string) string, g *gate.Gate, incidents IncidentStore) (*Agent, error) {
	a := &Agent{Gate: g, Incidents: incidents, Cooldown: config.ParseDuration(s.Cooldown), Attempts: s.Attempts, Now: g.Now}
	m := s.Model
	if m == nil {
		return a, nil
	}
	model, err := llm.New(llm.Config{
		Provider:  string(m.Provider),
		Model:     m.Model,
		URL:       *cmp.Or(m.URL, new("")),
		Key:       config.ModelKey(m.APIKeyEnv, m.URL, llm.KeyVariable(string(m.Provider)), getenv),
		MaxTokens: m.MaxTokens,
		Timeout:   config.ParseDuration(m.Timeout),
	})
	if err != nil {
		return nil, fmt.Errorf("agent.model: %w", err)
	}
	a.Model = model
	return a, nil
}

// Name returns what chooses the fixes: the model's name, or "rules".
func (a *Agent) Name() string {
	if a.Model == nil {
		return "rules"
	}
	return a.Model.Name()
}

// Step follows up its requests, and makes at most one more. An incident that has to wait for the cooldown is not forgotten.
func (a *Agent) Step(ctx context.Context) {
	for _, t := range a.Incidents.Incidents() {
		if t.Remediation.Waiting != nil {
			a.followUp(ctx, t)
		}
	}
	incidents := a.Incidents.Incidents()
	slices.SortStableFunc(incidents, func(a, b gen.Tracked) int { return cmp.Compare(a.Remediation.Attempts, b.Remediation.Attempts) })
	for _, t := range incidents {
		if a.coolingDown() || ctx.Err() != nil || (a.Supervisor != nil && a.Supervisor.Paused(ID)) {
			return
		}
		switch r := t.Remediation; {
		case t.State != gen.IncidentStateOpen, r.Stopped, r.Waiting != nil:
		case r.Attempts >= a.Attempts:
			r.Stopped = true
			a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventEscalated,
				fmt.Sprintf("The agent has stopped after %d of its requests did not end this: %s", r.Attempts, t.Summary))
		default:
			if asked := a.attempt(ctx, t, incidents); asked {
				a.cooldownEnds = a.Now().Add(a.Cooldown)
				return
			}
		}
	}
}

// coolingDown reports whether the agent's last request is too recent for another. A wait longer than the cooldown means that the
// clock was set back, and does not count.
func (a *Agent) coolingDown() bool {
	left := a.cooldownEnds.Sub(a.Now())
	return left > 0 && left <= a.Cooldown
}

func (a *Agent) isStillOpen(id string) bool {
	return slices.ContainsFunc(a.Incidents.Incidents(), func(t gen.Tracked) bool { return t.ID == id && t.State == gen.IncidentStateOpen })
}

// attempt chooses a fix for an incident and asks the gate for it. It reports whether it made a request.
func (a *Agent) attempt(ctx context.Context, t gen.Tracked, all []gen.Tracked) bool {
	r := t.Remediation
	situation := string(t.Finding.Kind)
	if t.Finding.Fix != nil {
		situation += fmt.Sprintf(" %s %s", *t.Finding.Fix.Tool, gate.Arguments(gate.RequestOf(t.Finding.Fix.NextStep), nil))
	}
	if r.PassedOver == situation {
		return false
	}
	choice := a.Choose(ctx, t.Finding)
	r.ModelError = choice.ModelError
	// A model takes its time, and what it chose may no longer be needed.
	if ctx.Err() != nil || !a.isStillOpen(t.ID) {
		return false
	}
	if choice.Request != nil && !isNeverDeliberate(t.Finding.Kind) && a.wasStopped(ctx, *choice.Request) {
		choice = Choice{Reason: "It was stopped through the gate, so the agent does not start it again."}
	}
	if choice.Request == nil {
		r.PassedOver = situation
		a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventNote, choice.Reason)
		return false
	}
	for _, other := range all {
		// One request can be for two incidents.
		if theirs := other.Remediation; theirs.Waiting != nil && reflect.DeepEqual(theirs.Request, choice.Request) {
			r.Attempts++
			r.Request = theirs.Request
			r.Waiting = theirs.Waiting
			a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventNote, "Its fix waits for approval already.")
			return false
		}
	}
	// The attempt is counted first, so that a fix that brings Guardian down is not tried for ever.
	r.Attempts++
	r.Request = choice.Request
	a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventNote, choice.Reason)
	var text string
	action, held := a.submit(ctx, *choice.Request)
	switch action.Status {
	case "":
		text = "The agent's request was not made. " + held
	case gen.ActionStatusPending:
		r.Waiting = &action.ID
	case gen.ActionStatusRefused:
		text = "The gate refused the agent. " + *action.Reason
	default: // the watcher tells of an outcome, from the audit log
	}
	a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventNote, text)
	return true
}

// submit sends a request to the gate, through supervision if there is any. If it never reaches the gate, held says why.
func (a *Agent) submit(ctx context.Context, request gen.Request) (_ gate.Action, held string) {
	if a.Supervisor == nil {
		return a.Gate.Do(ctx, Who, request), ""
	}
	run, err := a.Supervisor.Standing(ID)
	if err != nil {
		return gate.Action{}, err.Error()
	}
	return run.Do(ctx, a.Gate, Who, request)
}

// isNeverDeliberate reports whether a kind of finding cannot come from someone stopping the subject on purpose.
func isNeverDeliberate(kind gen.FindingKind) bool {
	return !slices.Contains([]gen.FindingKind{
		gen.FindingKindUnitStopped, gen.FindingKindContainerStopped, gen.FindingKindProgramStopped,
		gen.FindingKindCheckFailed, gen.FindingKindDockerDown, gen.FindingKindUpstreamDown, gen.FindingKindSiteDown,
	}, kind)
}

// wasStopped reports whether a fix's unit is not running, and the last thing that the gate recently did to it was to stop it.
func (a *Agent) wasStopped(ctx context.Context, request gen.Request) (stopped bool) {
	step := a.Gate.Try(ctx, request).Steps[0]
	if step.Running || step.Type != gen.TargetTypeUnit {
		return false
	}
	// Intents are in the order of the actions, which late outcomes are not. A log that cannot be read stops the fix anyway.
	since := fmt.Sprint(limit.AgentRemembersStops.Hours(), "h")
	page, _ := a.Gate.SearchAudit(ctx, gen.AuditQuery{Event: new(gen.AuditEventIntent), Since: &since})
	for _, line := range slices.DeleteFunc(page.Lines, func(l gen.AuditLine) bool { return !a.Gate.Owns(l.Record) }) {
		for _, earlier := range line.Record.Steps {
			for _, t := range earlier.Touches {
				if t.Name == step.Name && t.Later == nil && t.Verb != gen.VerbDisable && t.Verb != gen.VerbEnable {
					stopped = t.Verb == gen.VerbStop
				}
			}
		}
	}
	return stopped
}

// followUp checks on a request that waits for approval. It takes a rejection as the last word, and withdraws a request that is no
// longer needed.
func (a *Agent) followUp(ctx context.Context, t gen.Tracked) {
	r, text := t.Remediation, ""
	action, err := a.Gate.Status(ctx, *r.Waiting)
	switch {
	case errors.Is(err, gate.ErrNoAction):
	case err != nil, action.Status == gen.ActionStatusRunning:
		return
	case action.Status == gen.ActionStatusPending:
		if t.State == gen.IncidentStateClosed {
			_ = a.Gate.Withdraw(ctx, action.ID, "The finding has gone without it.") // the next step sees how it stands
		}
		return
	case action.Status == gen.ActionStatusRejected:
		r.Stopped = true
		text = "The agent leaves this incident to the person who rejected its fix."
	case action.Status == gen.ActionStatusExpired && action.Event == gen.AuditEventExpired && action.Until == nil:
		text = "The agent's request was withdrawn. " + *action.Reason
	case action.Status == gen.ActionStatusExpired:
		text = "Nobody answered the agent's request in time."
	default:
		a.cooldownEnds = a.Now().Add(a.Cooldown)
	}
	r.Waiting = nil
	a.Incidents.Note(ctx, t.ID, r, gen.IncidentEventNote, text)
}
