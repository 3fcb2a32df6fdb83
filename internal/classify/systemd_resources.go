package classify

import (
	"math"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
)

// SystemdUnitResources presents a unit's counters.
func SystemdUnitResources(u gen.Usage, _ gen.SystemdUnitResourcesInput) gen.SystemdUnitResourcesResult {
	human := func(bytes *int64) *string { return formatIfKnown(bytes, phrase.Bytes) }
	r := gen.NewSystemdUnitResourcesResult()
	r.Unit, r.Tasks, r.CPU.TotalNS = u.Unit, u.Tasks, u.CPUNS
	r.CPU.TotalHuman = formatIfKnown(u.CPUNS, func(ns int64) string { return time.Duration(ns).Round(100 * time.Microsecond).String() })
	r.Memory = gen.SystemdUnitResourcesMemory{
		Current: u.Memory, CurrentHuman: human(u.Memory), Peak: u.MemoryPeak, PeakHuman: human(u.MemoryPeak),
	}
	r.Network = gen.SystemdUnitResourcesNetwork{
		Ingress: u.Ingress, IngressHuman: human(u.Ingress), Egress: u.Egress, EgressHuman: human(u.Egress),
	}
	r.IO = gen.SystemdUnitResourcesIO{Read: u.Read, ReadHuman: human(u.Read), Write: u.Write, WriteHuman: human(u.Write)}
	return r
}

// SystemdSampleResources turns two or more samples into rates and a range.
func SystemdSampleResources(series gen.UsageSeries, in gen.SystemdSampleResourcesInput) gen.SystemdSampleResourcesResult {
	samples := series.Samples
	elapsed := max(1, samples[len(samples)-1].AtMS-samples[0].AtMS)
	// values is nil unless every sample has the counter.
	values := func(counter func(gen.Usage) *int64) (all []int64) {
		for _, sample := range samples {
			if counter(sample) == nil {
				return nil
			}
			all = append(all, *counter(sample))
		}
		return all
	}
	growth := func(counter func(gen.Usage) *int64) *int64 {
		if all := values(counter); all != nil && slices.IsSorted(all) {
			return new(all[len(all)-1] - all[0])
		}
		return nil
	}
	rate := func(counter func(gen.Usage) *int64) (*float64, *string) {
		bytes := growth(counter)
		if bytes == nil {
			return nil, nil
		}
		perSecond := float64(*bytes) * 1000 / float64(elapsed)
		return measure.OneDecimal(&perSecond), new(phrase.Bytes(perSecond) + "/s")
	}

	r := gen.NewSystemdSampleResourcesResult()
	r.Unit = samples[0].Unit
	r.Sampling = gen.SystemdSampleResourcesSampling{Samples: int64(len(samples)), IntervalMS: in.IntervalMS, DurationMS: elapsed}
	r.CPU.DeltaNS = growth(func(u gen.Usage) *int64 { return u.CPUNS })
	if r.CPU.DeltaNS != nil {
		r.CPU.Percent = new(math.Round(float64(*r.CPU.DeltaNS)/float64(elapsed)/100) / 100)
	}
	if memory := values(func(u gen.Usage) *int64 { return u.Memory }); memory != nil {
		var sum int64
		for _, bytes := range memory {
			sum += bytes
		}
		least, most, mean := slices.Min(memory), slices.Max(memory), sum/int64(len(memory))
		stable := most == least || (most-least)*100 < mean*limit.StableMemoryPercent
		r.Memory = gen.SystemdSampleResourcesMemory{Min: &least, Max: &most, Avg: &mean, Stable: &stable}
	}
	r.IO.ReadRate, r.IO.ReadRateHuman = rate(func(u gen.Usage) *int64 { return u.Read })
	r.IO.WriteRate, r.IO.WriteRateHuman = rate(func(u gen.Usage) *int64 { return u.Write })
	r.Network.IngressRate, r.Network.IngressRateHuman = rate(func(u gen.Usage) *int64 { return u.Ingress })
	r.Network.EgressRate, r.Network.EgressRateHuman = rate(func(u gen.Usage) *int64 { return u.Egress })
	return r
}
