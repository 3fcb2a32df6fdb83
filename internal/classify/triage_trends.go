package classify

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"guardian/gen"
)

// TrendWindow is the most history that a trend is read from.
const TrendWindow = 6 * time.Hour

// A forecast is when something that grows will have used up its room.
type forecast struct {
	perHour float64
	left    time.Duration
	began   time.Duration // how long ago
}

// foretell takes the longest window in which a series has grown steadily, and would use up the room within some hours. It
// looks no further ahead than 12 times as far as it has looked back.
func foretell(trends gen.Trends, of gen.Measure, now, room, hours float64) *forecast {
	const reach = 12
	floors := firstOf(trends.Series, func(s gen.TrendsSeries) bool { return s.Measure == of }).Floors
	for _, window := range []time.Duration{TrendWindow, time.Hour, 15 * time.Minute} {
		recent := filter(floors, func(f gen.TrendsSeriesFloors) bool { return f.Ago <= window.Seconds() })
		if perHour := steadyGrowth(recent, now); perHour > 0 {
			if left := decimal(room / perHour); left < hours && left*3600 <= reach*recent[0].Ago {
				return &forecast{perHour, time.Duration(left * float64(time.Hour)), time.Duration(recent[0].Ago * float64(time.Second))}
			}
		}
	}
	return nil
}

// steadyGrowth is the growth in an hour, or 0. It compares the least values of five equal stretches, which passes over
// temporary files and a garbage collector's sawtooth. Each step must be a fair share of the whole, which passes over one
// large jump and a cache that has levelled off.
func steadyGrowth(floors []gen.TrendsSeriesFloors, now float64) float64 {
	const stretches, shortestSeconds, fairShare = 5, 600, 0.25
	if len(floors) < stretches || floors[0].Ago < shortestSeconds {
		return 0
	}
	var least [stretches]*gen.TrendsSeriesFloors
	for i, f := range floors {
		n := min(stretches-1, max(0, int((floors[0].Ago-f.Ago)*stretches/floors[0].Ago)))
		if least[n] == nil || f.Value < least[n].Value {
			least[n] = &floors[i]
		}
	}
	if slices.Contains(least[:], nil) || decimal(now) < least[stretches-1].Value {
		return 0
	}
	first, latest := least[0], least[stretches-1]
	for i := range stretches - 1 {
		if least[i+1].Value-least[i].Value <= fairShare*(latest.Value-first.Value)/(stretches-1) {
			return 0
		}
	}
	return (latest.Value - first.Value) * 3600 / (first.Ago - latest.Ago)
}

func (f forecast) when() string { return Elapsed(max(time.Minute, f.left.Round(time.Minute))) }

func historyOf(m gen.Measure) gen.NextStep {
	arguments := gen.NextStepArguments{Metric: new(string(m.Metric))}
	if m.Subject != "" {
		arguments.Subject = &m.Subject
	}
	return call(gen.HostHistoryName, arguments)
}

func (t *triage) judgeTrends(trends gen.Trends, e gen.Environment) {
	t.unchecked = append(t.unchecked, uncheckedIf("history", trends.Gap)...)
	for _, m := range filter(t.disks.Mounts, measurable) {
		t.judgeFilling(trends, m)
	}
	t.judgeLeaks(trends)
	if e.CacheGap != nil && *e.CacheGap != gen.GapMissing {
		t.missed("size of the cache", unread(*e.CacheGap), false)
	} else if cacheElevated(e.CacheBytes, t.Thresholds) {
		t.add(gen.FindingKindCacheElevated, warning, subject(gen.SubjectTypeFile, "cache"), "The cache is elevated: it takes "+humanBytes(*e.CacheBytes)+".",
			historyOf(gen.Measure{Metric: gen.MetricCacheBytes}))
	}
	const samples = 4
	if cpu := trends.CPUPercent; len(cpu) >= samples && !slices.ContainsFunc(t.found, func(f *finding) bool { return f.Kind == gen.FindingKindCPUHog }) {
		if from, to := cpu[len(cpu)-samples], last(cpu); over(oneDecimal(new(to-from)), t.CPURisePoints) {
			t.add(gen.FindingKindCPURising, warning, hostSubject, fmt.Sprintf("CPU use has risen from %.0f%% to %.0f%% in four samples.", from, to),
				processesBy(gen.HostProcessesInputSortCPU))
		}
	}
}

func cacheElevated(bytes *int64, t gen.Thresholds) bool {
	return float64(orZero(bytes))/(1<<20) > t.CacheMebibytes
}

func measurable(m gen.Mount) bool {
	return m.SameAs == nil && m.Gap == nil && !m.ReadOnly && spaceUsed(m) != nil
}

func (t *triage) judgeFilling(trends gen.Trends, m gen.Mount) {
	used, of := *spaceUsed(m), mountSubject(m.Path)
	ahead := foretell(trends, gen.Measure{Metric: gen.MetricDiskUsedPercent, Subject: m.Path}, used, 100-used, t.DiskFullHours)
	if ahead == nil || t.find(of, gen.FindingKindDiskFull) != nil {
		return
	}
	words := fmt.Sprintf("grows by %s an hour, and at that rate is full in %s", humanBytes(ahead.perHour*float64(m.UsedBytes+m.FreeBytes)/100), ahead.when())
	if f := t.find(of, gen.FindingKindDiskNearlyFull, gen.FindingKindDeletedFileHeld); f != nil {
		f.fact("It " + words)
		return
	}
	t.add(gen.FindingKindDiskFilling, warning, of, m.Path+" "+words+".", call(gen.HostDisksName, gen.NextStepArguments{Largest: &m.Path})).
		fact(fmt.Sprintf("It is %.0f%% full, with %s left", used, humanBytes(m.FreeBytes))).since(t.now.Add(-ahead.began))
}

// A holding is the resident memory of a service, a container or the processes of one name.
type holding struct {
	gen.Subject
	bytes int64
}

// holdings are largest first.
func holdings(processes gen.Processes) (all []holding) {
	index := map[gen.Subject]int{}
	for _, p := range processes.Processes {
		of := ownerSubject(p.Owner)
		if _, known := index[of]; !known {
			index[of], all = len(all), append(all, holding{Subject: of})
		}
		all[index[of]].bytes += p.MemoryBytes
	}
	slices.SortStableFunc(all, func(a, b holding) int { return cmp.Compare(b.bytes, a.bytes) })
	return all
}

func (t *triage) judgeLeaks(trends gen.Trends) {
	m := machineMemory(t.host)
	used := m.usedPercent()
	if used == nil || len(trends.Series) == 0 {
		return
	}
	report := func(of gen.Subject, name string, measure gen.Measure, bytesPerHour float64, ahead *forecast) {
		f := t.add(gen.FindingKindMemoryLeak, warning, of,
			fmt.Sprintf("%s takes %s more memory every hour, and at that rate has none left in %s.", name, humanBytes(bytesPerHour), ahead.when()), historyOf(measure))
		if low := t.find(hostSubject, gen.FindingKindMemoryLow); low != nil {
			low.causedBy(f)
		}
		f.since(t.now.Add(-ahead.began))
	}
	blamed := false
	for _, h := range holdings(t.processes) {
		room, measure := *m.free, gen.Measure{Metric: gen.MetricServiceMemoryBytes, Subject: h.Name}
		if c := firstOf(t.containers.Containers, func(c gen.Container) bool { return h.Subject == subject(gen.SubjectTypeContainer, c.Name) }); c.MemoryLimitBytes > h.bytes {
			room = min(room, c.MemoryLimitBytes-h.bytes)
		}
		if ahead := foretell(trends, measure, float64(h.bytes), float64(room), t.MemoryFullHours); ahead != nil {
			report(h.Subject, named(h.Subject), measure, ahead.perHour, ahead)
			blamed = true
		}
	}
	whole := gen.Measure{Metric: gen.MetricMemoryUsedPercent}
	if ahead := foretell(trends, whole, *used, 100-*used, t.MemoryFullHours); ahead != nil && !blamed {
		report(hostSubject, "The host", whole, ahead.perHour*float64(*m.total)/100, ahead)
	}
}
