package action

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/evidence"
	"guardian/internal/hint"
	"guardian/internal/redact"
)

// errUnknown marks an error after which the change may have happened or not.
var errUnknown = errors.New("outcome unknown")

var errUnknownStep = errors.New("it was not tried, because Guardian does not know such a step")

// WordedError is an error that is in whole sentences already, such as one that starts with a program's name. Sentence keeps its wording.
type WordedError string

func (s WordedError) Error() string { return string(s) }

// Sentence words an error for a person: redacted, on one line, with a capital and a full stop.
func Sentence(err error) string {
	text := redact.Line(strings.ReplaceAll(err.Error(), "\n", "; "))
	var worded WordedError
	if text == "" || (errors.As(err, &worded) && strings.HasPrefix(err.Error(), string(worded))) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

// outcomeOf turns the result of a verification into an outcome. After a panic or errUnknown its status is unknown.
func outcomeOf(state string, err error) gen.Outcome {
	o := gen.Outcome{Success: err == nil, Status: gen.ActionStatusDone}
	if state != "" {
		o.State = &state
	}
	if errors.Is(err, crash.ErrPanic) {
		err = errors.Join(errUnknown, err)
	}
	if late, isLate := errors.AsType[unfinishedError](err); isLate {
		o.Unfinished = &late.UnfinishedJob
	}
	if err != nil {
		o.Status = gen.ActionStatusFailed
		o.Error = new(Sentence(err))
	}
	if errors.Is(err, errUnknown) {
		o.Status = gen.ActionStatusUnknown
	}
	return o
}

// doneInWords returns what a step has done in systemd-mcp's words, such as enabled+started.
func doneInWords(step gen.Step) string {
	if step.Type == gen.TargetTypeManager {
		return "daemon-reload"
	}
	var words []string
	for _, verb := range slices.Backward(step.Verbs) {
		words = append(words, verb.Meaning())
	}
	return strings.Join(words, "+")
}

// notPermitted returns the error for a change that the operating system refused.
func notPermitted() error {
	return errors.New("the operating system does not let this user do that. " + hint.Quoted("doctor") + " shows what it takes")
}

// commandError classifies the error of a command. One that was refused changed nothing. If no answer came, the outcome is unknown.
func commandError(err error, refused bool) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		return notPermitted()
	case refused:
		return err
	}
	return unknownOutcome(err)
}

// unknownOutcome returns an errUnknown that says why a source did not answer.
func unknownOutcome(err error) error {
	return errors.Join(errUnknown, errors.New("its source "+evidence.GapOf(err).Meaning()))
}
