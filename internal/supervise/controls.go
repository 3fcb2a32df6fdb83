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

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// Controls implements the tools with which a person inspects and steers runs. None of them sets a score.
type Controls struct {
	*Supervisor

	demoMu sync.Mutex
	demos  *demoSupervisor // nil until it is needed
}

func refusal(status int64, format string, args ...any) error {
	return catalog.Refusal{Status: status, Detail: fmt.Sprintf(format, args...)}
}

// asRefusal turns an error into one that the caller may be shown. It logs an error of the store.
func asRefusal(err error) error {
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
	logFailure("the store failed", err)
	return refusal(http.StatusServiceUnavailable, "The store cannot be used. %s says why.", hint.Quoted("doctor"))
}

// supervisorOf returns the supervisor that has a run or an agent: the real one, or that of the demonstrations.
func (c *Controls) supervisorOf(id string) *Supervisor {
	if strings.HasPrefix(id, demoPrefix) {
		return c.supervisorOfDemos()
	}
	return c.Supervisor
}

// readWithPending runs work on the store and on the requests that wait. If there is no store yet, it returns ifNoStore.
func readWithPending[T any](
	ctx context.Context, s *Supervisor, work func(store.Tx, []gen.Waiting) (T, error), ifNoStore error,
) (none T, _ error) {
	waiting, err := s.Gate.Pending(ctx)
	var value T
	workErr := ifNoStore // it stays so if there is no store yet, since the work is then not called
	if err == nil {
		err = s.Gate.Read(ctx, recovering(func(l store.Tx) error {
			value, workErr = work(l, waiting)
			return nil
		}))
	}
	if err != nil {
		return none, asRefusal(err)
	}
	return value, asRefusal(workErr)
}

// GetPolicy returns the rules of trust and the settings. It reads no store.
func (c *Controls) GetPolicy(context.Context, gen.GetPolicyInput) (gen.GetPolicyResult, error) {
	return c.Policy.Describe(), nil
}

// fromBothSupervisors joins what the real supervisor has with what the demonstrations have, if one has been started.
func fromBothSupervisors[T any](
	ctx context.Context, c *Controls, work func(*Supervisor, store.Tx, []gen.Waiting) ([]T, error),
) (all []T, _ error) {
	for _, s := range []*Supervisor{c.Supervisor, c.supervisorOfDemos()} {
		some, err := readWithPending(ctx, s, func(l store.Tx, waiting []gen.Waiting) ([]T, error) { return work(s, l, waiting) }, nil)
		all = append(all, some...)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// ListAgents lists the agents that have had a run, with their trust.
func (c *Controls) ListAgents(ctx context.Context, _ gen.ListAgentsInput) (gen.ListAgentsResult, error) {
	ledgers, err := fromBothSupervisors(ctx, c, func(s *Supervisor, l store.Tx, _ []gen.Waiting) (all []gen.TrustLedger, _ error) {
		names, err := l.Agents()
		for _, name := range names {
			events, readErr := l.Trust(name)
			all = append(all, gen.TrustLedger{AgentID: name, Demo: s.demo, Events: events})
			err = cmp.Or(err, readErr)
		}
		return all, err
	})
	return classify.ListAgents(gen.TrustLedgers{Agents: ledgers}), err
}

// GetAgentTrust returns an agent's score and the latest events behind it.
func (c *Controls) GetAgentTrust(ctx context.Context, in gen.GetAgentTrustInput) (gen.GetAgentTrustResult, error) {
	s := c.supervisorOf(in.AgentID)
	unknown := refusal(http.StatusNotFound, "There is no such agent.")
	return readWithPending(ctx, s, func(l store.Tx, _ []gen.Waiting) (r gen.GetAgentTrustResult, _ error) {
		if names, err := l.Agents(); err != nil || !slices.Contains(names, in.AgentID) {
			return r, cmp.Or(err, unknown)
		}
		events, err := l.Trust(in.AgentID)
		return classify.GetAgentTrust(gen.TrustLedger{AgentID: in.AgentID, Demo: s.demo, Events: events}, in), err
	}, unknown)
}

// ListRuns lists the runs, newest first, with those that have not ended ahead of the others.
func (c *Controls) ListRuns(ctx context.Context, in gen.ListRunsInput) (gen.ListRunsResult, error) {
	runs, err := fromBothSupervisors(ctx, c, func(s *Supervisor, l store.Tx, waiting []gen.Waiting) (all []gen.RunSummary, _ error) {
		stored, err := l.Runs()
		for _, r := range stored {
			all = append(all, describe(s.effectiveState(r), waiting).RunSummary)
		}
		return all, err
	})
	ended := func(r gen.RunSummary) int {
		if r.Ended != nil {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(runs, func(a, b gen.RunSummary) int { return cmp.Or(ended(a)-ended(b), stamp.Compare(b.Created, a.Created)) })
	return gen.ListRunsResult{Runs: runs[:min(len(runs), int(in.Limit))]}, err
}

// GetRun returns a run and its latest steps.
func (c *Controls) GetRun(ctx context.Context, in gen.GetRunInput) (gen.GetRunResult, error) {
	s := c.supervisorOf(in.RunID)
	return readWithPending(ctx, s, func(l store.Tx, waiting []gen.Waiting) (gen.GetRunResult, error) {
		result := gen.NewGetRunResult()
		stored, err := l.Run(in.RunID)
		if err != nil {
			return result, err
		}
		score, trustErr := scoreOf(l, stored.AgentID)
		result.Run = describe(s.effectiveState(stored), waiting)
		result.TotalSteps = stored.TotalSteps
		if result.Run.Pending != nil {
			result.Run.Pending.Tier = classify.TierOf(score)
		}
		result.Steps, err = l.FindSteps(in.RunID, pick.OrZero(in.Before), pick.OrZero(in.Search), in.Steps+1)
		result.More = int64(len(result.Steps)) > in.Steps
		if result.More {
			result.Steps = result.Steps[1:]
		}
		for i := range result.Steps {
			err = cmp.Or(err, s.followAction(l, &result.Steps[i]))
		}
		return result, cmp.Or(err, trustErr)
	}, store.ErrNoRun)
}

var done = gen.Done{OK: true}

// pendingRequest picks the request to answer. Where several wait, the person must say which they have looked at.
func (c *Controls) pendingRequest(ctx context.Context, run string, id *string) (string, error) {
	return readWithPending(ctx, c.supervisorOf(run), func(l store.Tx, waiting []gen.Waiting) (string, error) {
		if _, err := l.Run(run); err != nil {
			return "", err
		}
		var ids []string
		for _, w := range waiting {
			if belongsToRun(w, run) && (id == nil || *id == w.Record.ID) {
				ids = append(ids, w.Record.ID)
			}
		}
		if len(ids) == 0 {
			return "", refusal(http.StatusConflict, "No such call waits in this run.")
		}
		if len(ids) > 1 {
			return "", refusal(http.StatusConflict, "Several calls wait. Give the id of one: %s.", strings.Join(ids, ", "))
		}
		return ids[0], nil
	}, store.ErrNoRun)
}

// ApproveAction approves a run's waiting request at the gate.
func (c *Controls) ApproveAction(ctx context.Context, in gen.ApproveActionInput) (gen.ApproveActionResult, error) {
	id, err := c.pendingRequest(ctx, in.RunID, in.ID)
	if err != nil {
		return gen.ApproveActionResult{}, err
	}
	s := c.supervisorOf(in.RunID)
	caller := catalog.CallerOf(ctx)
	action, err := s.Gate.Approve(ctx, id, caller.Who)
	if errors.Is(err, ErrOrphan) {
		s.WithdrawOrphans(ctx)
	}
	if err == nil && !gate.IsCall(action.AuditRecord) { // so that `guardian call` fails if the action did
		caller.Status = action.Status
	}
	return gen.ApproveActionResult{Done: done, Action: action.Report()}, asRefusal(err)
}

// RejectAction rejects a run's waiting request at the gate.
func (c *Controls) RejectAction(ctx context.Context, in gen.RejectActionInput) (gen.RejectActionResult, error) {
	id, err := c.pendingRequest(ctx, in.RunID, in.ID)
	if err == nil {
		_, err = c.supervisorOf(in.RunID).Gate.Reject(ctx, id, catalog.CallerOf(ctx).Who, redact.Line(in.Reason))
	}
	return gen.RejectActionResult{Done: done}, asRefusal(err)
}
