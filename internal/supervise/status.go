package supervise

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/gate"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// This file works out how a run stands.

// effectiveState returns a stored run's state, shown as ended if its process or program has gone without ending it.
func (s *Supervisor) effectiveState(r store.StoredRun) gen.RunState {
	return effectiveStateAt(r, s.Gate.Now())
}

func effectiveStateAt(r store.StoredRun, now time.Time) gen.RunState {
	switch {
	case r.Ended != nil:
	case r.PID != 0 && !gate.ProcessExists(int(r.PID)):
		r.Ended, r.Failure = &r.Updated, "The process that held it has gone."
	case r.PID == 0 && r.Updated.Before(stamp.At(now.Add(-limit.RunSilence)).Time):
		r.Ended, r.Failure = &r.Updated, abandoned
	}
	return r.RunState
}

// describe works out a run's status, from its state and the requests that wait.
func describe(state gen.RunState, waiting []gen.Waiting) gen.Run {
	r := state.Run
	if i := slices.IndexFunc(waiting, func(w gen.Waiting) bool { return belongsToRun(w, r.RunID) }); i >= 0 {
		record := waiting[i].Record
		r.Pending = &gen.RunPending{
			ID:    record.ID,
			Call:  gen.Call{Tool: record.Tool, Args: gate.Arguments(record.Request, record.Host)},
			Why:   *cmp.Or(record.Reason, new("The policy asks: "+record.Rule+".")),
			Who:   record.Who,
			Words: &waiting[i].Words,
		}
		if gate.IsCall(record) {
			r.Pending.Words = nil
			r.Pending.Call = gen.Call{Tool: record.Steps[0].Name, Args: []byte(*record.Steps[0].Detail)}
		}
	}
	switch live := r.Ended == nil; {
	case r.Control == gen.RunControlKill:
		r.Status = gen.RunStatusKilled
		r.Reason = "It was killed by " + r.Interventions[len(r.Interventions)-1].Who + "."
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

func belongsToRun(w gen.Waiting, run string) bool { return w.Record.Run != nil && *w.Record.Run == run }

// followAction shows what has become of a step's action, which may have been answered long after the step ended.
func (s *Supervisor) followAction(l store.Tx, step *gen.RunStep) error {
	action, err := s.Gate.Current(l, pick.OrZero(step.Action))
	if errors.Is(err, gate.ErrNoAction) {
		return nil
	} else if err != nil {
		return err
	}
	step.Approver = action.Approver
	if gate.IsCall(action.AuditRecord) { // such a step waits for the answer, and has its own status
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
