package catalog

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// A Failure is a whole call that has no answer. Its text is JSON, so that a program can read its category.
type Failure struct{ Detail gen.Failure }

func (f Failure) Error() string {
	text, _ := json.Marshal(f.Detail) // it holds only fixed words
	return string(text)
}

// A Refusal is a supervisory call that has no answer. Its text is JSON too, with the status that HTTP would give.
type Refusal struct {
	Status int64  `json:"error"`
	Detail string `json:"detail"`
}

func (r Refusal) Error() string {
	text, _ := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	return string(text)
}

// Held is what an agent is told of a call that a supervisor has stopped or replaced.
type Held string

func (h Held) Error() string { return string(h) }

type progressKey struct{}

// WithProgress has long calls tell how far they have got.
func WithProgress(ctx context.Context, report func(done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress tells the caller, if it asked to be told. done must rise from one report to the next.
func Progress(ctx context.Context, done, total int) {
	if report, asked := ctx.Value(progressKey{}).(func(int, int)); asked {
		report(done, total)
	}
}
