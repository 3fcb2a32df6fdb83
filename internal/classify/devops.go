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
func GetSystemStatus(host gen.HostSample, checks gen.Checks, docker gen.DockerReading, e gen.Environment, t gen.Thresholds) gen.GetSystemStatusResult {
	r, health := gen.NewGetSystemStatusResult(t), VPSHealth(host, t)
	r.CPUPercent, r.MemoryUsedPercent, r.CacheBytes, r.Fixes = measure.OneDecimal(e.CPUPercent), health.Evidence.MemoryUsedPercent, e.CacheBytes, e.Fixes
	for i, c := range slices.Concat(checks.Results, e.Targets) {
		s := gen.GetSystemStatusServices{Name: c.Name}
		if s.Status, s.Detail = JudgeCheck(c, t); i >= len(checks.Results) {
			if s.Name = cmp.Or(pick.OrZero(c.Unit).Name, pick.OrZero(c.Container).Name, c.Name); slices.Contains(e.Fixes, c.Name) {
				s.Fix = &c.Name
			}
		}
		r.Services = append(r.Services, s)
	}
	if !absent(docker) {
		containers := DockerHealth(docker, t)
		s := gen.GetSystemStatusServices{Name: gen.DockerContainersName, Status: containers.Status, Detail: containers.Summary}
		if s.Status == gen.StatusUnavailable {
			s.Status = gen.StatusUnknown
		}
		r.Services = append(r.Services, s)
	}

	var verdicts tally
	verdicts.add("the host", health.Status)
	for _, s := range r.Services {
		verdicts.add(s.Name, s.Status)
	}
	if r.CacheElevated = CacheElevated(e.CacheBytes, t); r.CacheElevated {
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

// ReadEnvironmentLogs keeps the lines that tell of trouble.
func ReadEnvironmentLogs(j gen.Journal, in gen.ReadEnvironmentLogsInput) gen.ReadEnvironmentLogsResult {
	const warningPriority = 4
	r := gen.NewReadEnvironmentLogsResult()
	r.Limitations = append(r.Limitations, secretsCaveat(gen.ReadEnvironmentLogsCaveatSecretsUnread, &j)...)
	for _, e := range j.Entries {
		if category := LogLine(e.Message); category != gen.LogCategoryUnknown || e.Priority <= warningPriority {
			r.Logs = append(r.Logs, gen.ReadEnvironmentLogsLogs{Time: e.Time, Source: cmp.Or(e.Unit, e.Identifier), Category: category, Message: e.Message})
		}
	}
	r.Omitted = max(0, int64(len(r.Logs))-in.Lines)
	r.Logs, r.Limitations = r.Logs[r.Omitted:], append(r.Limitations, journalCaveats(j, gen.ReadEnvironmentLogsCaveatWithheld, gen.ReadEnvironmentLogsCaveatMore)...)
	return r
}

// CacheElevated tells whether the directory of the fix clear_cache is past its threshold.
func CacheElevated(bytes *int64, t gen.Thresholds) bool {
	return float64(pick.OrZero(bytes))/(1<<20) > t.CacheMebibytes
}
