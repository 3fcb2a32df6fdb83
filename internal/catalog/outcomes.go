package catalog

import (
	"context"

	"github.com/go-json-experiment/json"

	"guardian/gen"
)

// A Failure is a whole call that has no answer. Its text is JSON, so that a program can read its category.
type Failure struct{ Detail gen.Failure }

func (f Failure) Error() string {
	text, _ := json.Marshal(f.Detail) // it holds only fixed words
	return string(text)
}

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
