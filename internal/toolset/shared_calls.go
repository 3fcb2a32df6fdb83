package toolset

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/share"
)

// collectionName returns the key under which calls that ask for the same thing share one collection.
func collectionName(what string, arguments any) string {
	text, err := json.Marshal(arguments, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // every generated type can be written
	}
	return what + string(text)
}

// sharedCall answers the calls of a tool that arrive together, with the same arguments, by one run of it.
func sharedCall[In, Out any](ctx context.Context, s Sources, tool string, in In, run func(context.Context, In) (Out, error)) (Out, error) {
	return share.Do(ctx, s.shared, collectionName(tool, in), func(ctx context.Context) (Out, error) { return run(ctx, in) })
}
