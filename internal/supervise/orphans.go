package supervise

import (
	"context"
	"errors"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/store"
)

// An orphan is a waiting request whose agent has gone. Its approval is refused wherever it is given, and it is withdrawn.

// ErrOrphan is the error for approving a request whose agent has gone.
var ErrOrphan = errors.New("the agent that asked has gone")

// whyOrphaned says why a request from a run may no longer be approved. It is empty while the request may be.
func whyOrphaned(l store.Tx, request gen.AuditRecord, now time.Time) (string, error) {
	stored, err := l.Run(*request.Run)
	if errors.Is(err, store.ErrNoRun) {
		if gate.IsCall(request) { // the runs of other programs' tools are stored from their start
			return "Its run has ended.", nil
		}
		return "", nil
	} else if err != nil {
		return "", err
	}
	if stored.Control == gen.RunControlKill {
		return "Its run was killed.", nil
	}
	if stored.PID == 0 || isTrue(stored.Standing) {
		if revoked, err := tokenRevoked(l, stored.AgentID); revoked || err != nil {
			return "Its agent's token has been revoked.", err
		}
	}
	switch run := effectiveStateAt(stored, now); {
	case run.Ended == nil:
		return "", nil
	case isTrue(run.Standing): // its agent outlasts both a silence and a restart of the server
		return "", nil
	case run.Failure != "":
		return "Its run has broken off. " + run.Failure, nil
	case !run.Enforced: // without supervision, a client may ask for an action and leave
		return "", nil
	}
	return "Its run has ended.", nil
}

// tokenRevoked reports whether there has been a token of this name, and there is none now.
func tokenRevoked(l store.Tx, name string) (revoked bool, _ error) {
	tokens, err := l.Tokens()
	for _, token := range tokens {
		if token.Name != name {
			continue
		}
		if token.RevokedAt == nil {
			return false, err
		}
		revoked = true
	}
	return revoked, err
}

// refuseOrphan returns ErrOrphan for the approval of an orphan.
func refuseOrphan(l store.Tx, approval gen.AuditRecord, now time.Time) error {
	why, err := whyOrphaned(l, approval, now)
	if err != nil || why == "" {
		return err
	}
	return fmt.Errorf("%w. %s", ErrOrphan, why)
}

// WithdrawOrphans ends every waiting request whose agent has gone. It only logs a failure, since none can be approved anyway.
func (s *Supervisor) WithdrawOrphans(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	waiting, err := s.Gate.Pending(ctx)
	for _, w := range waiting {
		if w.Record.Run != nil {
			err = errors.Join(err, s.withdrawIfOrphaned(ctx, w.Record))
		}
	}
	wasFailing := s.withdrawalsFail.Swap(err != nil)
	if !wasFailing { // once, and not at every round
		logFailure("the requests of agents that have gone cannot be withdrawn", err)
	}
}

func (s *Supervisor) withdrawIfOrphaned(ctx context.Context, request gen.AuditRecord) error {
	var why string
	err := s.Gate.Read(ctx, recovering(func(l store.Tx) (err error) {
		why, err = whyOrphaned(l, request, s.Gate.Now())
		return err
	}))
	if err != nil || why == "" {
		return err
	}
	if err := s.Gate.Withdraw(ctx, request.ID, why); !errors.Is(err, gate.ErrNotPending) { // it may just have been rejected
		return err
	}
	return nil
}
