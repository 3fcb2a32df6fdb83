package classify

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// CacheFix is the fix whose directory is the cache.
const CacheFix = "clear_cache"

// GetSystemStatus judges the host and the services that the config names.
func GetSystemStatus(
	host gen.HostSample, checks gen.Checks, docker gen.DockerReading, e gen.Environment, t gen.Thresholds,
) gen.GetSystemStatusResult {
	health := VPSHealth(host, t)
	r := gen.NewGetSystemStatusResult(t)
	r.CPUPercent = measure.OneDecimal(e.CPUPercent)
	r.MemoryUsedPercent = health.Evidence.MemoryUsedPercent
	r.CacheBytes, r.CacheElevated = e.CacheBytes, CacheElevated(e.CacheBytes, t)
	r.Fixes = e.Fixes
	r.Services = judgeServices(checks, docker, e, t)

	var verdicts statusTally
	verdicts.add("the host", health.Status)
	for _, s := range r.Services {
		verdicts.add(s.Name, s.Status)
	}
	if r.CacheElevated {
		verdicts.problems = append(verdicts.problems, "the cache takes "+phrase.Bytes(*e.CacheBytes))
	}
	if gap := e.CacheGap; gap != nil && *gap != gen.GapMissing {
		verdicts.unknowns = append(verdicts.unknowns, "the cache "+gap.Meaning())
	}
	switch {
	case verdicts.problems != nil:
		r.Status, r.Summary = gen.StatusDegraded, "Attention is needed: "+phrase.List(slices.Concat(verdicts.problems, verdicts.unknowns))+"."
	case verdicts.unknowns != nil:
		r.Status, r.Summary = gen.StatusUnknown, verdicts.incomplete()
	default:
		r.Status, r.Summary = gen.StatusHealthy, health.Summary
	}
	return r
}

// CacheElevated reports whether the directory of the fix clear_cache is past its threshold.
func CacheElevated(bytes *int64, t gen.Thresholds) bool {
	return float64(pick.OrZero(bytes))/(1<<20) > t.CacheMebibytes
}

// judgeServices returns an entry for each configured check, for the target of each named fix, and for the containers together.
func judgeServices(checks gen.Checks, docker gen.DockerReading, e gen.Environment, t gen.Thresholds) (all []gen.GetSystemStatusServices) {
	for _, c := range checks.Results {
		s := gen.GetSystemStatusServices{Name: c.Name}
		s.Status, s.Detail = JudgeCheck(c, t)
		all = append(all, s)
	}
	for _, c := range e.Targets {
		s := gen.GetSystemStatusServices{Name: cmp.Or(pick.OrZero(c.Unit).Name, pick.OrZero(c.Container).Name, c.Name)}
		s.Status, s.Detail = JudgeCheck(c, t)
		if slices.Contains(e.Fixes, c.Name) {
			s.Fix = &c.Name
		}
		all = append(all, s)
	}
	if dockerAbsent(docker) {
		return all
	}
	containers := DockerHealth(docker, t)
	s := gen.GetSystemStatusServices{Name: gen.DockerContainersName, Status: containers.Status, Detail: containers.Summary}
	if s.Status == gen.StatusUnavailable {
		s.Status = gen.StatusUnknown
	}
	return append(all, s)
}
