package catalog

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// A Failure is the error of a call that has no answer at all. Its text is JSON, so that a program can read its category.
type Failure struct{ Detail gen.Failure }

func (f Failure) Error() string {
	text, _ := json.Marshal(f.Detail) // it holds only fixed words
	return string(text)
}

// A Refusal is the error of a supervisory call. Its text is JSON too, with the status that HTTP would give.
type Refusal struct {
	Status int64  `json:"error"`
	Detail string `json:"detail"`
}

func (r Refusal) Error() string {
	text, _ := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	return string(text)
}

// InterventionError is the error that tells an agent that a supervisor has stopped or replaced its call.
type InterventionError string

func (h InterventionError) Error() string { return string(h) }

type progressKey struct{}

// WithProgress returns a context in which long calls report how far they have got.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress reports how far a call has got, if its caller asked for that. done must rise from one report to the next.
func Progress(ctx context.Context, done, total int) {
	if report, asked := ctx.Value(progressKey{}).(func(int, int)); asked {
		report(done, total)
	}
}
