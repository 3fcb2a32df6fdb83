package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// A Controls is the human's side of supervision: the twelve tools. None sets a score.
type Controls struct {
	*Supervisor

	demoMu sync.Mutex
	demos  *stage // nil until it is needed
}

func refusal(status int64, format string, args ...any) error {
	return catalog.Refusal{Status: status, Detail: fmt.Sprintf(format, args...)}
}

func inWords(err error) error {
	var refused catalog.Refusal
	switch {
	case err == nil:
		return nil
	case errors.As(err, &refused):
		return refused
	case errors.Is(err, store.ErrNoRun):
		return refusal(http.StatusNotFound, "There is no such run.")
	case errors.Is(err, ErrOrphan):
		return refusal(http.StatusConflict, "Nothing was changed: %v", err)
	case errors.Is(err, gate.ErrNotPending):
		return refusal(http.StatusConflict, "The call has been answered, or has expired.")
	}
	complain("the store failed", err)
	return refusal(http.StatusServiceUnavailable, "The store cannot be used. %s says why.", hint.Quoted("doctor"))
}

// of picks the supervisor that has a run or an agent.
func (d *Controls) of(id string) *Supervisor {
	if strings.HasPrefix(id, demoPrefix) {
		return d.demonstrator()
	}
	return d.Supervisor
}

// settled ends, for the reader, a run whose process or program has gone without doing so.
func (s *Supervisor) settled(r store.StoredRun) gen.RunState { return settledAt(r, s.Gate.Now()) }

func settledAt(r store.StoredRun, now time.Time) gen.RunState {
	switch {
	case r.Ended != nil:
	case r.PID != 0 && !gate.Alive(int(r.PID)):
		r.Ended, r.Failure = &r.Updated, "The process that held it has gone."
	case r.PID == 0 && r.Updated.Before(stamp.At(now.Add(-limit.RunSilence)).Time):
		r.Ended, r.Failure = &r.Updated, abandoned
	}
	return r.RunState
}

// describe works out a run's status, from its state and the requests that wait.
func describe(state gen.RunState, waiting []gen.Waiting) gen.Run {
	r := state.Run
	if i := slices.IndexFunc(waiting, func(w gen.Waiting) bool { return isOf(w, r.RunID) }); i >= 0 {
		record := waiting[i].Record
		r.Pending = &gen.RunPending{ID: record.ID, Call: gen.Call{Tool: record.Tool, Args: gate.Arguments(record.Request, record.Host)}, Why: *cmp.Or(record.Reason, new("The policy asks: "+record.Rule+"."))}
		r.Pending.Who, r.Pending.Words = record.Who, &waiting[i].Words
		if gate.IsCall(record) {
			r.Pending.Words = nil
			r.Pending.Call = gen.Call{Tool: record.Steps[0].Name, Args: []byte(*record.Steps[0].Detail)}
		}
	}
	switch live := r.Ended == nil; {
	case r.Control == gen.RunControlKill:
		r.Status, r.Reason = gen.RunStatusKilled, "It was killed by "+r.Interventions[len(r.Interventions)-1].Who+"."
	case live && r.Control == gen.RunControlPause:
		r.Status, r.Reason = gen.RunStatusPaused, "A supervisor has paused it."
	case live && r.Pending != nil:
		r.Status, r.Reason = gen.RunStatusWaitingApproval, r.Pending.Why
	case state.Tripped != "":
		r.Status, r.Reason = gen.RunStatusTripped, state.Tripped
	case state.Quarantined != "":
		r.Status, r.Reason = gen.RunStatusQuarantined, state.Quarantined
	case state.Failure != "":
		r.Status, r.Reason = gen.RunStatusError, state.Failure
	case !live:
		r.Status = gen.RunStatusDone
	case r.TotalSteps == 0:
		r.Status = gen.RunStatusStarting
	default:
		r.Status = gen.RunStatusRunning
	}
	return r
}

func isOf(w gen.Waiting, run string) bool { return w.Record.Run != nil && *w.Record.Run == run }

// look reads the store together with the requests that wait.
func look[T any](ctx context.Context, s *Supervisor, work func(store.Ledger, []gen.Waiting) (T, error), ifNoStore error) (none T, _ error) {
	waiting, err := s.Gate.Pending(ctx)
	value, workErr := new(T), &ifNoStore
	if err == nil {
		err = s.Gate.Read(ctx, guarded(func(l store.Ledger) error {
			*value, *workErr = work(l, waiting)
			return nil
		}))
	}
	if err != nil {
		return none, inWords(err)
	}
	return *value, inWords(*workErr)
}

// GetPolicy reads no store.
func (d *Controls) GetPolicy(context.Context, gen.GetPolicyInput) (gen.GetPolicyResult, error) {
	return d.Policy.Describe(), nil
}

// both joins what the real supervisor has with what the demonstrations have, if one has been started.
func both[T any](ctx context.Context, d *Controls, work func(*Supervisor, store.Ledger, []gen.Waiting) ([]T, error)) (all []T, _ error) {
	for _, s := range []*Supervisor{d.Supervisor, d.demonstrator()} {
		some, err := look(ctx, s, func(l store.Ledger, waiting []gen.Waiting) ([]T, error) { return work(s, l, waiting) }, nil)
		if all = append(all, some...); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// ListAgents lists those that have had a run.
func (d *Controls) ListAgents(ctx context.Context, _ gen.ListAgentsInput) (gen.ListAgentsResult, error) {
	agents, err := both(ctx, d, func(s *Supervisor, l store.Ledger, _ []gen.Waiting) (all []gen.Standing, _ error) {
		names, err := l.Agents()
		for _, name := range names {
			entries, score, readErr := ledger(l, name)
			next := standing(name, entries, score)
			next.Demo = s.demo
			all, err = append(all, next), cmp.Or(err, readErr)
		}
		return all, err
	})
	return gen.ListAgentsResult{Agents: agents}, err
}

// GetAgentTrust gives the ledger behind a score.
func (d *Controls) GetAgentTrust(ctx context.Context, in gen.GetAgentTrustInput) (gen.GetAgentTrustResult, error) {
	s, unknown := d.of(in.AgentID), refusal(http.StatusNotFound, "There is no such agent.")
	return look(ctx, s, func(l store.Ledger, _ []gen.Waiting) (r gen.GetAgentTrustResult, _ error) {
		if names, err := l.Agents(); err != nil || !slices.Contains(names, in.AgentID) {
			return r, cmp.Or(err, unknown)
		}
		entries, score, err := ledger(l, in.AgentID)
		r.Standing, r.History = standing(in.AgentID, entries, score), entries[max(0, len(entries)-limit.TrustHistoryEntries):]
		r.Demo = s.demo
		return r, err
	}, unknown)
}

// ListRuns puts those that have not ended first.
func (d *Controls) ListRuns(ctx context.Context, in gen.ListRunsInput) (gen.ListRunsResult, error) {
	runs, err := both(ctx, d, func(s *Supervisor, l store.Ledger, waiting []gen.Waiting) (all []gen.RunSummary, _ error) {
		stored, err := l.Runs()
		for _, r := range stored {
			all = append(all, describe(s.settled(r), waiting).RunSummary)
		}
		return all, err
	})
	ended := func(r gen.RunSummary) int { return map[bool]int{true: 1}[r.Ended != nil] }
	slices.SortStableFunc(runs, func(a, b gen.RunSummary) int { return cmp.Or(ended(a)-ended(b), stamp.Compare(b.Created, a.Created)) })
	return gen.ListRunsResult{Runs: runs[:min(len(runs), int(in.Limit))]}, err
}

// GetRun gives a run and its latest steps.
func (d *Controls) GetRun(ctx context.Context, in gen.GetRunInput) (gen.GetRunResult, error) {
	s := d.of(in.RunID)
	return look(ctx, s, func(l store.Ledger, waiting []gen.Waiting) (gen.GetRunResult, error) {
		result := gen.NewGetRunResult()
		stored, err := l.Run(in.RunID)
		if err != nil {
			return result, err
		}
		_, score, trustErr := ledger(l, stored.AgentID)
		if result.Run, result.TotalSteps = describe(s.settled(stored), waiting), stored.TotalSteps; result.Run.Pending != nil {
			result.Run.Pending.Tier = TierOf(score)
		}
		result.Steps, err = l.FindSteps(in.RunID, pick.OrZero(in.Before), pick.OrZero(in.Search), in.Steps+1)
		if result.More = int64(len(result.Steps)) > in.Steps; result.More {
			result.Steps = result.Steps[1:]
		}
		for i := range result.Steps {
			err = cmp.Or(err, s.followAction(l, &result.Steps[i]))
		}
		return result, cmp.Or(err, trustErr)
	}, store.ErrNoRun)
}

// followAction shows what has become of a step's action, which may have been answered long after the step ended.
func (s *Supervisor) followAction(l store.Ledger, step *gen.RunStep) error {
	action, err := s.Gate.Current(l, pick.OrZero(step.Action))
	if errors.Is(err, gate.ErrNoAction) {
		return nil
	} else if err != nil {
		return err
	}
	if step.Approver = action.Approver; gate.IsCall(action.AuditRecord) { // such a step waits for the answer, and has its own status
		return nil
	}
	step.ActionStatus = &action.Status
	if step.Result == string(gen.ActionStatusPending) { // the built-in agent's steps have the status as their result
		step.Result = string(action.Status)
	}
	switch action.Status {
	case gen.ActionStatusRejected:
		step.Status = gen.RunStepStatusRejected
	case gen.ActionStatusExpired:
		step.Status = gen.RunStepStatusAbandoned
	case gen.ActionStatusFailed, gen.ActionStatusUnknown:
		step.Status = gen.RunStepStatusError
	default:
	}
	return nil
}

var done = gen.Done{OK: true}

// pending picks the request to answer. Where several wait, the person must say which they have looked at.
func (d *Controls) pending(ctx context.Context, run string, id *string) (string, error) {
	return look(ctx, d.of(run), func(l store.Ledger, waiting []gen.Waiting) (string, error) {
		if _, err := l.Run(run); err != nil {
			return "", err
		}
		var ids []string
		for _, w := range waiting {
			if isOf(w, run) && (id == nil || *id == w.Record.ID) {
				ids = append(ids, w.Record.ID)
			}
		}
		if len(ids) == 0 {
			return "", refusal(http.StatusConflict, "No such call waits in this run.")
		} else if len(ids) > 1 {
			return "", refusal(http.StatusConflict, "Several calls wait. Give the id of one: %s.", strings.Join(ids, ", "))
		}
		return ids[0], nil
	}, store.ErrNoRun)
}

// ApproveAction is the gate's own approval.
func (d *Controls) ApproveAction(ctx context.Context, in gen.ApproveActionInput) (gen.ApproveActionResult, error) {
	id, err := d.pending(ctx, in.RunID, in.ID)
	if err != nil {
		return gen.ApproveActionResult{}, err
	}
	s, caller := d.of(in.RunID), catalog.CallerOf(ctx)
	action, err := s.Gate.Approve(ctx, id, caller.Who)
	if errors.Is(err, ErrOrphan) {
		s.WithdrawOrphans(ctx)
	}
	if err == nil && !gate.IsCall(action.AuditRecord) { // so that `guardian call` fails if the action did
		caller.Status = action.Status
	}
	return gen.ApproveActionResult{Done: done, Action: action.Report()}, inWords(err)
}

// RejectAction is the gate's own rejection.
func (d *Controls) RejectAction(ctx context.Context, in gen.RejectActionInput) (gen.RejectActionResult, error) {
	id, err := d.pending(ctx, in.RunID, in.ID)
	if err == nil {
		_, err = d.of(in.RunID).Gate.Reject(ctx, id, catalog.CallerOf(ctx).Who, redact.Line(in.Reason))
	}
	return gen.RejectActionResult{Done: done}, inWords(err)
}
