package supervise

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/printable"
	"guardian/internal/redact"
	"guardian/internal/store"
)

// This file has the tools with which a person changes a run. Each is written to the audit log in the transaction that changes the run.

// A control is one call of a supervisory tool that changes a run.
type control struct {
	tool, run string
	// edit changes the run, and says what it has done in words that follow the person's name, such as "paused it".
	edit func(store.Tx, *gen.RunState) (what string, _ error)
	// given is the JSON that the person has handed to the agent, if any. The audit log shows it redacted.
	given jsontext.Value
}

// apply makes the edit on a run that has not ended, and notes in the run who made it.
func (ctl control) apply(s *Supervisor, who string, l store.Tx, r *gen.RunState) (what string, _ error) {
	stored, err := l.Run(ctl.run)
	if err != nil {
		return "", err
	}
	if s.effectiveState(stored).Ended != nil {
		return "", refusal(http.StatusConflict, "The run has ended.")
	}
	what, err = ctl.edit(l, r)
	r.Interventions = r.Interventions[max(0, len(r.Interventions)-limit.RunInterventions+1):]
	r.Interventions = append(r.Interventions, gen.RunInterventions{Ts: s.timestamp(), Who: who, What: what})
	return what, err
}

// applyAudited applies a control and records it, or does neither.
func (c *Controls) applyAudited(ctx context.Context, ctl control, write writer) (gen.RunState, error) {
	s := c.supervisorOf(ctl.run)
	who := catalog.CallerOf(ctx).Who
	return s.changeRun(ctx, ctl.run, write, func(l store.Tx, r *gen.RunState) error {
		what, err := ctl.apply(s, who, l, r)
		if err != nil {
			return err
		}
		words := fmt.Sprintf("In a run of the agent %s, %s %s", r.AgentID, who, what)
		if ctl.given != nil {
			words += ": " + string(forStore.arguments(ctl.given))
		}
		return s.Gate.RecordControl(l, gate.Control{Who: who, Run: ctl.run, Tool: ctl.tool, Words: printable.Line(words) + "."})
	})
}

// steer applies a control that lets an agent do more, or something else. Without its record it is refused.
func (c *Controls) steer(ctx context.Context, ctl control) (gen.RunState, error) {
	state, err := c.applyAudited(ctx, ctl, c.supervisorOf(ctl.run).Gate.Write)
	return state, asRefusal(err)
}

// stop applies a pause or a kill. Those only make things safer, so they are made even when their record cannot be written.
func (c *Controls) stop(ctx context.Context, ctl control) (warning *string, _ error) {
	s := c.supervisorOf(ctl.run)
	who := catalog.CallerOf(ctx).Who
	_, auditErr := c.applyAudited(ctx, ctl, s.Gate.WriteStop)
	if auditErr == nil || errors.Is(auditErr, store.ErrNoRun) || errors.As(auditErr, new(catalog.Refusal)) {
		return nil, asRefusal(auditErr)
	}
	_, err := s.changeRun(ctx, ctl.run, s.Gate.WriteStop, func(l store.Tx, r *gen.RunState) error {
		_, err := ctl.apply(s, who, l, r)
		return err
	})
	if err != nil {
		logFailure("a run cannot be stopped", errors.Join(auditErr, err))
		return nil, refusal(http.StatusServiceUnavailable,
			"The run has not been stopped, since the store cannot be written. End the agent's process. %s says what is wrong.",
			hint.Quoted("doctor"))
	}
	slog.Error("supervision: a run was stopped without an audit record", "tool", ctl.tool, "run", ctl.run, "who", who, "error", auditErr)
	return new("The run is stopped, but that could not be written to the audit log. " + hint.Quoted("doctor") + " says why."), nil
}

// PauseRun holds a run's further calls. It does not stop a call that is running.
func (c *Controls) PauseRun(ctx context.Context, in gen.PauseRunInput) (gen.PauseRunResult, error) {
	pause := func(_ store.Tx, r *gen.RunState) (string, error) {
		r.Control = gen.RunControlPause
		return "paused it", nil
	}
	warning, err := c.stop(ctx, control{tool: gen.PauseRunName, run: in.RunID, edit: pause})
	return gen.PauseRunResult{Done: done, Warning: warning}, err
}

// KillRun ends a run, and withdraws what it has asked for.
func (c *Controls) KillRun(ctx context.Context, in gen.KillRunInput) (gen.KillRunResult, error) {
	s := c.supervisorOf(in.RunID)
	kill := func(l store.Tx, r *gen.RunState) (string, error) {
		r.Control = gen.RunControlKill
		r.Ended = new(s.timestamp())
		return "killed it", recordTrust(l, r, gen.TrustEventEventKilled, "A run was killed by "+catalog.CallerOf(ctx).Who+".", s.Gate.Now())
	}
	warning, err := c.stop(ctx, control{tool: gen.KillRunName, run: in.RunID, edit: kill})
	if err != nil {
		return gen.KillRunResult{}, err
	}
	s.WithdrawOrphans(ctx)
	return gen.KillRunResult{Done: done, Warning: warning}, nil
}

// ResumeRun lifts a pause, or else a tripped breaker, or else a quarantine. It lifts one at a time, so that ending a pause does not
// end a quarantine.
func (c *Controls) ResumeRun(ctx context.Context, in gen.ResumeRunInput) (gen.ResumeRunResult, error) {
	resume := func(_ store.Tx, r *gen.RunState) (string, error) {
		switch {
		case r.Control == gen.RunControlPause:
			r.Control = gen.RunControlRun
		case r.Tripped != "":
			r.Tripped, r.Resets = "", r.Resets+1
			return "closed its breaker", nil
		case r.Quarantined != "":
			r.Quarantined, r.Releases = "", r.Releases+1
			return "lifted its quarantine", nil
		}
		return "resumed it", nil
	}
	_, err := c.steer(ctx, control{tool: gen.ResumeRunName, run: in.RunID, edit: resume})
	return gen.ResumeRunResult{Done: done}, err
}

// EditRunMemory merges keys into a run's memory, at the top level only, and leaves the agent a note of it.
func (c *Controls) EditRunMemory(ctx context.Context, in gen.EditRunMemoryInput) (gen.EditRunMemoryResult, error) {
	merge := func(_ store.Tx, r *gen.RunState) (string, error) {
		var memory, edits map[string]jsontext.Value
		if err := errors.Join(json.Unmarshal(r.Memory, &memory), json.Unmarshal(in.Memory, &edits)); err != nil {
			return "", err
		}
		maps.Copy(memory, edits)
		r.Memory, _ = json.Marshal(memory, json.Deterministic(true))
		if len(r.Memory) > limit.RunMemoryBytes {
			return "", refusal(http.StatusRequestEntityTooLarge, "A memory may take %d bytes.", limit.RunMemoryBytes)
		}
		r.Notes = append(r.Notes[max(0, len(r.Notes)-limit.RunPendingNotes+1):],
			"Your supervisor has written this to your memory: "+string(in.Memory))
		return "edited its memory", nil
	}
	state, err := c.steer(ctx, control{tool: gen.EditRunMemoryName, run: in.RunID, edit: merge, given: in.Memory})
	return gen.EditRunMemoryResult{Memory: state.Memory}, err
}

// OverrideToolCall has a run make a person's call in place of its next one. It replaces an earlier override that has not been used.
func (c *Controls) OverrideToolCall(ctx context.Context, in gen.OverrideToolCallInput) (gen.OverrideToolCallResult, error) {
	if len(in.Args) > limit.RunMemoryBytes {
		return gen.OverrideToolCallResult{}, refusal(http.StatusRequestEntityTooLarge, "Its arguments may take %d bytes.", limit.RunMemoryBytes)
	}
	replace := func(_ store.Tx, r *gen.RunState) (string, error) {
		r.Override = &in.Call
		r.OverrideBy = new(catalog.CallerOf(ctx).Who)
		return "replaced its next call with " + redact.Line(in.Tool), nil
	}
	_, err := c.steer(ctx, control{tool: gen.OverrideToolCallName, run: in.RunID, edit: replace, given: in.Args})
	return gen.OverrideToolCallResult{Done: done}, err
}

// byOverride returns the requester, in the audit log, of a call that a person has put in the place of an agent's.
func byOverride(person string) string { return person + " (by override)" }
