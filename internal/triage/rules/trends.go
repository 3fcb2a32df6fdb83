package rules

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// historyOf returns the next step that shows a measure's history.
func historyOf(m gen.Measure) gen.NextStep {
	arguments := gen.NextStepArguments{Metric: new(string(m.Metric))}
	if m.Subject != "" {
		arguments.Subject = &m.Subject
	}
	return next.Call(gen.HostHistoryName, arguments)
}

// trends finds memory leaks, an elevated cache and rising CPU use.
func trends(g *topology.Graph) []*Finding {
	found := leaks(g)
	if e := g.Environment; e.CacheGap == nil && classify.CacheElevated(e.CacheBytes, g.Thresholds) {
		found = append(found, newFinding(gen.FindingKindCacheElevated, warning, subject(gen.SubjectTypeFile, "cache"),
			"The cache is elevated: it takes "+phrase.Bytes(*e.CacheBytes)+".", historyOf(gen.Measure{Metric: gen.MetricCacheBytes})))
	}
	const samples = limit.CPURiseSamples
	if cpu := g.Trends.CPUPercent; len(cpu) >= samples {
		if from, to := cpu[len(cpu)-samples], pick.Last(cpu); measure.Over(measure.OneDecimal(new(to-from)), g.Thresholds.CPURisePoints) {
			f := newFinding(gen.FindingKindCPURising, warning, classify.HostSubject,
				fmt.Sprintf("CPU use has risen from %.0f%% to %.0f%% in %d samples.", from, to, samples),
				processesBy(gen.HostProcessesInputSortCPU))
			f.YieldsTo = func(other *Finding) bool { return other.Kind == gen.FindingKindCPUHog }
			found = append(found, f)
		}
	}
	return found
}

// Measurable reports whether a mount's use can be followed over time.
func Measurable(m gen.Mount) bool {
	return m.SameAs == nil && m.Gap == nil && !m.ReadOnly && classify.SpaceUsed(m) != nil
}

// diskForecast returns the forecast for a mount that will soon be full, or nil, with words that go on from the mount's name.
func diskForecast(g *topology.Graph, m gen.Mount) (*forecast, string) {
	if !Measurable(m) {
		return nil, ""
	}
	used := *classify.SpaceUsed(m)
	ahead := forecastFor(g.Trends, gen.Measure{Metric: gen.MetricDiskUsedPercent, Subject: m.Path}, used, 100-used, g.Thresholds.DiskFullHours)
	if ahead == nil {
		return nil, ""
	}
	hourly := phrase.Bytes(ahead.perHour * float64(m.UsedBytes+m.FreeBytes) / 100)
	return ahead, fmt.Sprintf("grows by %s an hour, and at that rate is full in %s", hourly, ahead.when())
}

// A MemoryUse is the resident memory of a service, a container or the processes of one name.
type MemoryUse struct {
	gen.Subject
	Bytes int64
}

// MemoryUses returns the memory of each workload, the largest first.
func MemoryUses(processes gen.Processes) (all []MemoryUse) {
	index := map[gen.Subject]int{}
	for _, p := range processes.Processes {
		of := topology.OwnerSubject(p.Owner)
		if _, known := index[of]; !known {
			index[of] = len(all)
			all = append(all, MemoryUse{Subject: of})
		}
		all[index[of]].Bytes += p.MemoryBytes
	}
	slices.SortStableFunc(all, func(a, b MemoryUse) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return all
}

// leaks finds the workloads whose memory grows steadily towards a limit. If there is none, it looks at the host's as a whole.
func leaks(g *topology.Graph) (found []*Finding) {
	used := classify.MemoryUsedPercent(g.Host)
	if used == nil || len(g.Trends.Series) == 0 {
		return nil
	}
	report := func(of gen.Subject, name string, series gen.Measure, bytesPerHour float64, ahead *forecast) {
		summary := fmt.Sprintf("%s takes %s more memory every hour, and at that rate has none left in %s.",
			name, phrase.Bytes(bytesPerHour), ahead.when())
		found = append(found, newFinding(gen.FindingKindMemoryLeak, warning, of, summary, historyOf(series)).since(g.Now.Add(-ahead.began)))
	}
	for _, h := range MemoryUses(g.Processes) {
		room := *g.Host.MemoryFreeBytes
		series := gen.Measure{Metric: gen.MetricServiceMemoryBytes, Subject: h.Name}
		if allowed := pick.OrZero(pick.OrZero(g.Workload(h.Subject)).Container).MemoryLimitBytes; allowed > h.Bytes {
			room = min(room, allowed-h.Bytes)
		}
		if ahead := forecastFor(g.Trends, series, float64(h.Bytes), float64(room), g.Thresholds.MemoryFullHours); ahead != nil {
			report(h.Subject, named(h.Subject), series, ahead.perHour, ahead)
		}
	}
	whole := gen.Measure{Metric: gen.MetricMemoryUsedPercent}
	if ahead := forecastFor(g.Trends, whole, *used, 100-*used, g.Thresholds.MemoryFullHours); ahead != nil && found == nil {
		report(classify.HostSubject, "The host", whole, ahead.perHour*float64(*g.Host.MemoryTotalBytes)/100, ahead)
	}
	return found
}
