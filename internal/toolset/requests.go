package toolset

import (
	"context"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/pick"
)

func (m hostTools) HostRequests(ctx context.Context, in gen.HostRequestsInput) (gen.HostRequestsResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostRequestsName, in, m.countRequests)
}

func (m hostTools) countRequests(ctx context.Context, in gen.HostRequestsInput) (gen.HostRequestsResult, error) {
	counted, look := m.Live.collector.Requests(ctx, collect.RequestsQuery{
		Site: pick.OrZero(in.Site), Since: config.ParseDuration(in.Since),
		Withholds: func(look collect.Result, proxy gen.Subject) bool { return m.triageScreen(ctx, look).Withholds(proxy) },
	})
	// A secret of plain words outlasts the folding of a path.
	screen := m.triageScreen(ctx, look)
	for i, path := range counted.Paths {
		counted.Paths[i].Request = screen.Clean(gen.Subject{Type: gen.SubjectTypeSite, Name: path.Site}, path.Request)
	}
	return classify.HostRequests(m.clock(), counted, in, m.thresholds), nil
}
