package classify

import (
	"guardian/gen"
	"guardian/internal/measure"
)

// VPSCapacity judges memory and load each on its own.
func VPSCapacity(host gen.HostSample, t gen.Thresholds) gen.VPSCapacityResult {
	r := judgeResources(host, t)
	result := gen.NewVPSCapacityResult(t)
	result.Limitations = append(result.Limitations, hostCaveats(host)...)
	result.Capacity.CPU = gen.VPSCapacityCapacityCPU{
		CPUCount:      host.CPUCount,
		CPUQuota:      host.CPUQuota,
		LoadAverage1m: host.LoadAverage1m,
		LoadPerCPU:    measure.OneDecimal(r.loadPerCPU),
		Pressure:      r.cpuPressure,
	}
	result.Capacity.Memory = gen.VPSCapacityCapacityMemory{
		TotalBytes:  r.memory.total,
		FreeBytes:   r.memory.free,
		UsedPercent: measure.OneDecimal(r.usedPercent),
		Scope:       r.memory.scope,
		Pressure:    r.memoryPressure,
	}
	switch missing := missingResources(host); {
	case len(missing) > 0:
		result.Status, result.Summary = gen.StatusUnknown, HostUnknown(host, missing)
	case r.high():
		result.Status, result.Summary = gen.StatusPressured, "The server is under pressure: "+r.describe(t)
	default:
		result.Status, result.Summary = gen.StatusOK, "The server has room: "+r.describe(t)
	}
	return result
}
