package classify

import (
	"fmt"

	"guardian/gen"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// memory is the machine's or a cgroup's.
type memory struct {
	total, free *int64
	scope       gen.MemoryScope
}

func machineMemory(host gen.HostSample) memory {
	return memory{host.MemoryTotalBytes, host.MemoryFreeBytes, gen.MemoryScopeMachine}
}

// usableMemory returns the memory that Guardian's cgroup may use, which is never more than the machine has left.
func usableMemory(host gen.HostSample) memory {
	machine, cgroup := machineMemory(host), host.CgroupMemory
	if cgroup == nil || machine.usedPercent() == nil {
		return machine
	}
	limited := memory{total: cgroup.LimitBytes, scope: gen.MemoryScopeCgroup}
	if cgroup.FreeBytes != nil {
		limited.free = new(min(*cgroup.FreeBytes, *machine.free))
	}
	return limited
}

// usedPercent returns the share in use, or nil when a figure is missing or impossible.
func (m memory) usedPercent() *float64 {
	if m.total == nil || m.free == nil || *m.total <= 0 || *m.free < 0 || *m.free > *m.total {
		return nil
	}
	return new(float64(*m.total-*m.free) * 100 / float64(*m.total))
}

// LoadPerCPU returns the load average for each of the machine's CPUs, or nil. It never divides by a quota: the load average is the
// machine's even in a container.
func LoadPerCPU(host gen.HostSample) *float64 {
	if host.LoadAverage1m == nil || host.CPUCount == nil || *host.CPUCount <= 0 || *host.LoadAverage1m < 0 {
		return nil
	}
	return new(*host.LoadAverage1m / float64(*host.CPUCount))
}

func pressure(value *float64, threshold float64) gen.Pressure {
	switch {
	case value == nil:
		return gen.PressureUnknown
	case *value > threshold:
		return gen.PressureHigh
	}
	return gen.PressureOK
}

// resources is the one judgement of memory and load that health and capacity share.
type resources struct {
	memory                      memory
	usedPercent, loadPerCPU     *float64
	memoryPressure, cpuPressure gen.Pressure
}

func judgeResources(host gen.HostSample, t gen.Thresholds) resources {
	r := resources{memory: usableMemory(host), loadPerCPU: LoadPerCPU(host)}
	judge := func(m memory) gen.Pressure { return pressure(m.usedPercent(), t.MemoryUsedPercent) }
	// Room in Guardian's own cgroup must not hide a machine that has run out.
	if machine := machineMemory(host); judge(r.memory) == gen.PressureOK && judge(machine) == gen.PressureHigh {
		r.memory = machine
	}
	r.usedPercent, r.memoryPressure = r.memory.usedPercent(), judge(r.memory)
	if r.loadPerCPU != nil {
		*r.loadPerCPU = measure.Decimal(*r.loadPerCPU)
	}
	r.cpuPressure = pressure(r.loadPerCPU, t.LoadPerCPU)
	return r
}

// MemoryLow returns the percentage in use, the bytes that are left, and whether memory is past its threshold.
func MemoryLow(host gen.HostSample, t gen.Thresholds) (usedPercent float64, freeBytes int64, low bool) {
	r := judgeResources(host, t)
	return pick.OrZero(r.usedPercent), pick.OrZero(r.memory.free), r.memoryPressure == gen.PressureHigh
}

// LoadHigh reports whether the load is past its threshold.
func LoadHigh(host gen.HostSample, t gen.Thresholds) bool {
	return judgeResources(host, t).cpuPressure == gen.PressureHigh
}

// MemoryUsedPercent returns the share of the whole machine's memory that is in use, or nil if it is not known.
func MemoryUsedPercent(host gen.HostSample) *float64 { return machineMemory(host).usedPercent() }

func (r resources) high() bool {
	return r.memoryPressure == gen.PressureHigh || r.cpuPressure == gen.PressureHigh
}

// describe puts memory and load into words. Both figures must be known.
func (r resources) describe(t gen.Thresholds) string {
	memory := fmt.Sprintf("memory is %.1f%% used", *measure.OneDecimal(r.usedPercent))
	if r.memory.scope == gen.MemoryScopeCgroup {
		memory += " under a cgroup limit"
	}
	if r.memoryPressure == gen.PressureHigh {
		memory += fmt.Sprintf(" (over %g%%)", t.MemoryUsedPercent)
	}
	load := fmt.Sprintf("load is %.1f per CPU", *measure.OneDecimal(r.loadPerCPU))
	if r.cpuPressure == gen.PressureHigh {
		load += fmt.Sprintf(" (over %g)", t.LoadPerCPU)
	}
	return memory + " and " + load + "."
}

// missingResources names what stands in the way of judging memory and load.
func missingResources(host gen.HostSample) (missing []string) {
	if usableMemory(host).usedPercent() == nil {
		missing = append(missing, "memory")
	}
	if LoadPerCPU(host) == nil {
		missing = append(missing, "load per CPU")
	}
	return missing
}

// MissingFigures names which of memory, load and uptime are not known. Only capacity can do without the uptime.
func MissingFigures(host gen.HostSample) []string {
	missing := missingResources(host)
	if host.UptimeSeconds == nil || *host.UptimeSeconds < 0 {
		missing = append(missing, "uptime")
	}
	return missing
}

// HostUnknown says why the host cannot be judged without the figures that are missing.
func HostUnknown(host gen.HostSample, missing []string) string {
	if host.Gap != nil {
		return "The host " + host.Gap.Meaning() + ". " + SeeDoctor
	}
	return "The host gave no valid figure for " + phrase.List(missing) + ". " + SeeDoctor
}

func hostCaveats(host gen.HostSample) (caveats []string) {
	if host.CPUQuota != nil {
		caveats = append(caveats, gen.VPSHealthCaveatCPUQuota)
	}
	if host.MemoryEstimated {
		caveats = append(caveats, gen.VPSHealthCaveatMemoryEstimated)
	}
	return caveats
}
