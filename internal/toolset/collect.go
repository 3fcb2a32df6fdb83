package toolset

import (
	"context"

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
