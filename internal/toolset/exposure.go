package toolset

import (
	"context"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
)

func (m hostTools) HostExposure(ctx context.Context, in gen.HostExposureInput) (gen.HostExposureResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostExposureName, in, m.judgeExposure)
}

func (m hostTools) judgeExposure(ctx context.Context, in gen.HostExposureInput) (gen.HostExposureResult, error) {
	exposure := m.Live.collector.Exposure(ctx, m.ago(ctx, config.ParseDuration(in.Since)))
	return classify.HostExposure(exposure, in, m.thresholds), nil
}
