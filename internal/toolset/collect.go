package toolset

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/share"
)

// These drop the sources' errors on purpose. The evidence carries the reason in fixed words, while an error may hold a
// path or a file's content, which only guardian doctor shows.

func (s Sources) host(ctx context.Context) gen.HostSample {
	sample, _ := s.Host.Read(ctx)
	return sample
}

func (s Sources) release(ctx context.Context) (r gen.ReleaseReading) {
	r.Reading, r.State, _ = s.Release.Read(ctx)
	return r
}

func (s Sources) docker(ctx context.Context) (r gen.DockerReading) {
	if s.Live != nil && s.settings.Docker.Path == "" {
		return share.Value(ctx, s.shared, "container counts", s.liveDocker)
	}
	r.Reading, r.State, _ = s.Docker.Read(ctx)
	return r
}

func (s Sources) logs(ctx context.Context) (r gen.LogReading) {
	if s.Live != nil && s.settings.Logs.Path == "" {
		return s.liveLogs(ctx)
	}
	r.Reading, r.State, _ = s.Logs.Read(ctx)
	return r
}

// collectionName is the same for calls that may share a collection, because they ask for the same thing.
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
