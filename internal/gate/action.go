package gate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"guardian/gen"
	"guardian/internal/hint"
	"guardian/internal/stamp"
)

// An Action is a request's latest record, and what that means now.
type Action struct {
	gen.AuditRecord
	Status      gen.ActionStatus
	RequestedAt stamp.Time
	Unrecorded  bool // it ran, and its outcome could not be written
}

// actionOf works out an action's present status from its latest record.
func (g *Gate) actionOf(r gen.AuditRecord) Action {
	a := Action{AuditRecord: r, Status: gen.ActionStatusUnknown}
	inTime := r.Until != nil && stamp.At(g.Now()).Before(r.Until.Time)
	has := func(status gen.ActionStatus) bool {
		return slices.ContainsFunc(r.Outcomes, func(o gen.Outcome) bool { return o.Status == status })
	}
	switch {
	case r.Event == gen.AuditEventRefused:
		a.Status = gen.ActionStatusRefused
	case r.Event == gen.AuditEventRejected:
		a.Status = gen.ActionStatusRejected
	case r.Event == gen.AuditEventAsked && inTime:
		a.Status = gen.ActionStatusPending
	case r.Event == gen.AuditEventApproved && IsCall(r) && inTime:
		a.Status = gen.ActionStatusApproved
	case r.Event == gen.AuditEventAsked, r.Event == gen.AuditEventExpired, r.Event == gen.AuditEventApproved && IsCall(r):
		a.Status = gen.ActionStatusExpired
	case r.Event == gen.AuditEventIntent && inTime && r.PID != nil && ProcessExists(int(*r.PID)):
		a.Status = gen.ActionStatusRunning
	case r.Event != gen.AuditEventOutcome, has(gen.ActionStatusUnknown):
	case has(gen.ActionStatusFailed):
		a.Status = gen.ActionStatusFailed
	default:
		a.Status = gen.ActionStatusDone
	}
	return a
}

// ProcessExists reports whether a process exists. It can be misled by another process that has taken the id, which is why an intent also
// says by when it will have ended.
func ProcessExists(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	err = process.Signal(syscall.Signal(0))
	return err == nil || errors.Is(err, os.ErrPermission)
}

// BypassWarning is in every result that a bypass decided.
const BypassWarning = "Permissions are bypassed: every action is allowed without approval. It is still audited."

// Result returns the result of one of the action's steps. Each is complete in itself, since a client may show only the list of
// them.
func (a Action) Result(step int) gen.ActionResult {
	s := a.Steps[step]
	r := gen.ActionResult{Outcome: gen.Outcome{Status: a.Status, Error: a.Reason}, Decision: a.Decision, Rule: a.Rule, Approver: a.Approver}
	if a.ID != "" {
		r.ID = &a.ID
	}
	if a.Status == gen.ActionStatusDryRun || a.Status == gen.ActionStatusPending {
		r.Notice = s.Notice
	} else if step < len(a.Outcomes) {
		r.Why = s.Why
		r.Checked = s.Checked
		r.Warnings = s.Warnings
		if s.Kept != nil {
			r.Undo = s.Undo
		}
	}
	switch {
	case step < len(a.Outcomes):
		r.Outcome = a.Outcomes[step]
	case a.Status == gen.ActionStatusDryRun:
		r.Touches = shownTouches(s)
		r.State = s.Detail
	case a.Status == gen.ActionStatusPending:
		r.Touches = shownTouches(s)
		r.State = s.Detail
		where := "on the server"
		if a.Host != nil {
			where = "where Guardian runs"
		}
		approve := hint.Quoted("approve", a.ID)
		r.Error = new(fmt.Sprintf("It waits for a person to run %s %s, until %s. Then call action_status.", approve, where, *a.Until))
		if a.Reason != nil {
			*r.Error = *a.Reason + " " + *r.Error
		}
	case a.Status == gen.ActionStatusApproved:
		r.State = new(a.Status.Meaning())
	case r.Error == nil:
		r.Error = new(a.Status.Meaning())
	}
	if a.Unrecorded {
		r.Warning = new("The outcome could not be written to the audit log, which will show it as unknown.")
	} else if a.Rule == bypassRule {
		r.Warning = new(BypassWarning)
	}
	return r
}

// Report returns the action's status, with the results of all its steps.
func (a Action) Report() gen.ActionReport {
	report := gen.ActionReport{ID: a.ID, Status: a.Status, Request: a.Request, RequestedAt: a.RequestedAt}
	report.Arguments = nil // they are as the requester gave them, and not redacted
	for i, step := range a.Steps {
		report.Results = append(report.Results, gen.ActionReportResults{Target: step.Name, ActionResult: a.Result(i)})
	}
	return report
}
