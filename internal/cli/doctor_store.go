package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"guardian/gen/limit"
	"guardian/internal/guard"
	"guardian/internal/store"
	"guardian/internal/target"
	"guardian/internal/toolset"
)

// storeProblem words an error of the store, with the advice that fits its cause.
func storeProblem(name, path string, err error) diagnosis {
	d := diagnosis{state: stateProblem, name: name, detail: err.Error()}
	loss, isLoss := errors.AsType[*store.Loss](err)
	switch {
	case isLoss:
		d.detail = fmt.Sprintf("%s: %v: %s", path, loss.Kind, loss.Sign)
		d.fix = "stop guardian serve, then " + store.RecoveryAdvice() + ", which keeps what is left"
	case errors.Is(err, store.ErrNewer):
		d.fix = "upgrade Guardian to the version that wrote it, or restore a backup from before that version"
	case errors.Is(err, store.ErrBroken):
		d.fix = "find out who could write " + path
	case errors.Is(err, store.ErrNoHome):
		d.fix = "set HOME, or XDG_STATE_HOME to a directory that this user can write"
	case store.Busy(err):
		d.fix = "end the process that keeps " + path + " locked; `fuser -v` on that file lists those that have it open"
	case errors.Is(err, context.DeadlineExceeded):
		d.fix = "check the disk or mount that holds " + path
	case store.NoSpace(err):
		d.fix = "free space and inodes on the disk that holds " + filepath.Dir(path) + "; if it has both, check the disk for faults"
	default:
		d.fix = "let this user write " + filepath.Dir(path) + " and its files, or set XDG_STATE_HOME to a directory that this user can write"
	}
	return d
}

// diagnoseStore checks a store that exists, whatever the policy allows. It makes one only if there is something to store.
// A sound store is one that nothing but a lack of space or permission could keep from being written.
func diagnoseStore(ctx context.Context, sources toolset.Sources, needed bool) (_ []diagnosis, sound bool) {
	audit := sources.Gate.Audit
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Heavy))
	defer cancel()
	exists, err := target.Within(ctx, new(target.Lane), func() (exists bool, err error) {
		err = audit.Read(ctx, func(l store.Tx) error {
			exists = true
			return l.CheckPages()
		})
		return exists, err
	})
	_, isLoss := errors.AsType[*store.Loss](err)
	if isLoss || errors.Is(err, store.ErrNewer) || errors.Is(err, context.DeadlineExceeded) {
		return []diagnosis{storeProblem("store", audit.Path, err)}, false
	}
	if !exists && !needed && err == nil {
		return nil, true
	}
	if path, err := sources.Guards.StorePath(); path == "" {
		if err == nil {
			err = store.ErrNoHome
		}
		d := storeProblem("store", audit.Path, err)
		d.state = stateOff
		d.detail = "in memory, so circuit breakers do not outlast a run: " + d.detail
		return []diagnosis{d}, true
	}
	d := diagnosis{stateOK, "store", audit.Path, ""}
	for _, remains := range store.SetAsideDirectories(audit.Path) {
		d.detail += "\nit replaced one that was lost or damaged, whose remains are in " + remains
	}
	return []diagnosis{d}, true
}

// diagnoseAudit makes the audit log's reserve, and verifies its chain in a write transaction.
func diagnoseAudit(ctx context.Context, audit *store.Audit) diagnosis {
	var head store.Entry
	reserveErr := audit.Reserve(ctx)
	err := audit.Write(ctx, store.Routine, func(l store.Tx) (err error) {
		head, err = l.Verify("")
		return err
	})
	switch {
	case errors.Is(err, store.ErrBroken):
		return storeProblem("audit", audit.Path, err)
	case err != nil:
		d := storeProblem("audit", audit.Path, err)
		d.detail = "it cannot be written, so every action is refused: " + d.detail
		return d
	case reserveErr != nil:
		fix := fmt.Sprintf("free %d MiB there", limit.AuditReservePieces*limit.AuditReservePieceBytes>>20)
		return diagnosis{stateProblem, "audit", "its reserve for a full disk is not whole: " + reserveErr.Error(), fix}
	}
	return diagnosis{stateOK, "audit", fmt.Sprint(head.Seq, " records verify, and space is held in reserve"), ""}
}

func (a *app) renewStore(ctx context.Context) error {
	g, err := a.gate()
	if err != nil {
		return err
	}
	remains, err := store.Renew(ctx, g.Audit.Path, a.Now())
	if errors.Is(err, store.ErrWatched) {
		return errors.New("guardian serve is using the store; stop it first")
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.Stdout, "The store is new, with no audit records or tokens. What was left of the old one is in %s\n", remains)
	return err
}
