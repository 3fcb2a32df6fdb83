package classify

import (
	"guardian/gen"
	"guardian/internal/measure"
)

// VPSHealth judges memory and load together.
func VPSHealth(host gen.HostSample, t gen.Thresholds) gen.VPSHealthResult {
	r := judgeResources(host, t)
	result := gen.NewVPSHealthResult(t)
	result.Limitations = append(result.Limitations, hostCaveats(host)...)
	result.Evidence = gen.VPSHealthEvidence{
		UptimeSeconds:     host.UptimeSeconds,
		CPUCount:          host.CPUCount,
		CPUQuota:          host.CPUQuota,
		LoadAverage1m:     host.LoadAverage1m,
		MemoryTotalBytes:  r.memory.total,
		MemoryFreeBytes:   r.memory.free,
		MemoryUsedPercent: measure.OneDecimal(r.usedPercent),
		MemoryScope:       r.memory.scope,
	}
	switch missing := MissingFigures(host); {
	case len(missing) > 0:
		result.Status, result.Summary = gen.StatusUnknown, HostUnknown(host, missing)
	case r.high():
		result.Status, result.Summary = gen.StatusDegraded, "The server is degraded: "+r.describe(t)
	default:
		result.Status, result.Summary = gen.StatusHealthy, "The server is healthy: "+r.describe(t)
	}
	return result
}
