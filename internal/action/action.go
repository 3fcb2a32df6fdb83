// Package action changes the host, and then looks whether that worked. It decides nothing: only the gate may import it.
package action

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/recorded"
	"guardian/internal/evidence/systemd"
	"guardian/internal/hint"
	"guardian/internal/redact"
)

// An Actor acts on one host.
type Actor struct {
	Systemd   *systemd.Source
	Runtime   *docker.Source
	Processes *process.Source
	Files     *evidence.Files
	Collector *collect.Collector
	Recorded  *recorded.Source
	Policy    config.Policy    // the requester's
	Own       []string         // Guardian's own files
	Deadline  time.Duration    // for all the steps' jobs together
	Settle    time.Duration    // that what was started must stay up
	Now       func() time.Time // by the host's clock

	// Follow fills in a step on a unit: its own name, whether it runs, and all that the step's verbs would touch.
	Follow func(ctx context.Context, step *gen.Step, unit string) error
	// Look is what Observe calls.
	Look func(context.Context) Sight
	// Past reads the latest record of an earlier action on this host.
	Past func(ctx context.Context, id string) (gen.AuditRecord, error)
}

type check = Verify

// errUnknown marks an error after which the change may have happened or not.
var errUnknown = errors.New("outcome unknown")

const (
	pause      = 50 * time.Millisecond
	verifyTime = 10 * time.Second
)

// Longest is how long a plan's Run and Confirm can take, without its ExtraTime.
func (a Actor) Longest() time.Duration {
	return a.Deadline + a.Settle + verifyTime + a.warmUp() + observeTime
}

var errUnknownStep = errors.New("it was not tried, because Guardian does not know such a step")

// Said is an error that is in whole sentences already, such as one that starts with a program's name.
type Said string

func (s Said) Error() string { return string(s) }

// Sentence is an error as a person is shown it: redacted, and on one line.
func Sentence(err error) string {
	text := redact.Line(strings.ReplaceAll(err.Error(), "\n", "; "))
	if said := Said(""); text == "" || (errors.As(err, &said) && strings.HasPrefix(err.Error(), string(said))) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func outcome(state string, err error) gen.Outcome {
	o := gen.Outcome{Success: err == nil, Status: gen.ActionStatusDone}
	if state != "" {
		o.State = &state
	}
	if errors.Is(err, crash.ErrPanic) {
		err = errors.Join(errUnknown, err)
	}
	if late := (unfinishedError{}); errors.As(err, &late) {
		o.Unfinished = &late.UnfinishedJob
	}
	if err != nil {
		o.Status, o.Error = gen.ActionStatusFailed, new(Sentence(err))
	}
	if errors.Is(err, errUnknown) {
		o.Status = gen.ActionStatusUnknown
	}
	return o
}

// done is systemd-mcp's word for it, such as enabled+started.
func done(step gen.Step) string {
	if step.Type == gen.TargetTypeManager {
		return "daemon-reload"
	}
	var words []string
	for _, verb := range slices.Backward(step.Verbs) {
		words = append(words, verb.Meaning())
	}
	return strings.Join(words, "+")
}

// notPermitted is the error for a change that the operating system refused.
func notPermitted() error {
	return errors.New("the operating system does not let this user do that. " + hint.Quoted("doctor") + " shows what it takes")
}

// commandError tells a command that was refused from one whose answer never came.
func commandError(err error, refused bool) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		return notPermitted()
	case refused:
		return err
	}
	return unknown(err)
}

func unknown(err error) error {
	return errors.Join(errUnknown, errors.New("its source "+evidence.GapOf(err).Meaning()))
}

// hold repeats a check until the time to settle has passed, or the check fails.
func (a Actor) hold(look check) check {
	return func(ctx context.Context) (string, error) {
		for end := time.Now().Add(a.Settle); ; {
			last := !time.Now().Before(end)
			if state, err := look(ctx); err != nil || last {
				return state, err
			}
			_ = evidence.Sleep(ctx, min(4*pause, time.Until(end))) // the next look reports the end of the context
		}
	}
}
