package toolset

import (
	"context"
	"sync"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/share"
)

type vps struct {
	sources    Sources
	thresholds gen.Thresholds

	observing sync.Mutex
	history   gen.History
}

func (v *vps) VPSHealth(ctx context.Context, _ gen.VPSHealthInput) (gen.VPSHealthResult, error) {
	return classify.VPSHealth(v.sources.host(ctx), v.thresholds), nil
}

func (v *vps) VPSCapacity(ctx context.Context, _ gen.VPSCapacityInput) (gen.VPSCapacityResult, error) {
	return classify.VPSCapacity(v.sources.host(ctx), v.thresholds), nil
}

func (v *vps) VPSWhatChanged(ctx context.Context, _ gen.VPSWhatChangedInput) (gen.VPSWhatChangedResult, error) {
	return classify.VPSWhatChanged(v.observe(ctx)), nil
}

func (v *vps) VPSIncidentSummary(ctx context.Context, _ gen.VPSIncidentSummaryInput) (gen.VPSIncidentSummaryResult, error) {
	return classify.VPSIncidentSummary(v.observe(ctx)), nil
}

func (v *vps) VPSWhyDown(ctx context.Context, _ gen.VPSWhyDownInput) (gen.VPSWhyDownResult, error) {
	release, docker := evidence.Start(ctx, v.sources.release), evidence.Start(ctx, v.sources.docker)
	checks := evidence.Start(ctx, v.sources.standInChecks)
	return classify.VPSWhyDown(v.sources.host(ctx), release(), docker(), checks(), v.thresholds), nil
}

func (v *vps) DeployStatus(ctx context.Context, _ gen.DeployStatusInput) (gen.DeployStatusResult, error) {
	return classify.DeployStatus(v.sources.release(ctx)), nil
}

func (v *vps) AppHealth(ctx context.Context, _ gen.AppHealthInput) (gen.AppHealthResult, error) {
	return classify.AppHealth(v.sources.release(ctx), v.sources.standInChecks(ctx), v.thresholds), nil
}

func (v *vps) DeployReady(ctx context.Context, _ gen.DeployReadyInput) (gen.DeployReadyResult, error) {
	release, checks := evidence.Start(ctx, v.sources.release), evidence.Start(ctx, v.sources.standInChecks)
	return classify.DeployReady(v.sources.host(ctx), release(), checks(), v.thresholds), nil
}

func (v *vps) DockerHealth(ctx context.Context, _ gen.DockerHealthInput) (gen.DockerHealthResult, error) {
	return classify.DockerHealth(v.sources.docker(ctx), v.thresholds), nil
}

func (v *vps) LogsExplain(ctx context.Context, _ gen.LogsExplainInput) (gen.LogsExplainResult, error) {
	return share.Value(ctx, v.sources.shared, gen.LogsExplainName, func(ctx context.Context) gen.LogsExplainResult {
		return classify.LogsExplain(v.sources.logs(ctx))
	}), nil
}

// observe takes the next sample in the shared sequence, and returns it with the history before it. The lock covers the
// read as well: samples that were stored out of order would show uptime falling, which reads as a reboot.
func (v *vps) observe(ctx context.Context) (gen.HostSample, gen.History, gen.Clock, gen.Thresholds) {
	v.observing.Lock()
	defer v.observing.Unlock()
	host, before, clock := v.sources.host(ctx), v.history, v.sources.clock()
	v.history = classify.HistoryAfter(host, before, clock, v.thresholds)
	return host, before, clock, v.thresholds
}
