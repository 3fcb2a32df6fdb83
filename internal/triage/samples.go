package triage

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// Samples returns the measures of a scene that are recorded as history. A figure that is not known has none.
func Samples(s topology.Scene) (samples []gen.Sample) {
	add := func(metric gen.Metric, subject string, value *float64) {
		if value != nil {
			samples = append(samples, gen.Sample{Measure: gen.Measure{Metric: metric, Subject: subject}, Value: *value})
		}
	}
	add(gen.MetricCPUPercent, "", s.Environment.CPUPercent)
	add(gen.MetricMemoryUsedPercent, "", classify.MemoryUsedPercent(s.Host))
	add(gen.MetricLoadPerCPU, "", classify.LoadPerCPU(s.Host))
	for _, m := range pick.AtMost(pick.Where(s.Disks.Mounts, worthCharting), limit.SampledMounts) {
		add(gen.MetricDiskUsedPercent, m.Path, classify.SpaceUsed(m))
	}
	if bytes := s.Environment.CacheBytes; bytes != nil {
		add(gen.MetricCacheBytes, "", new(float64(*bytes)))
	}
	for _, h := range pick.AtMost(rules.MemoryUses(s.Processes), limit.SampledWorkloads) {
		if h.Bytes >= limit.SampledWorkloadMemory {
			add(gen.MetricServiceMemoryBytes, h.Name, new(float64(h.Bytes)))
		}
	}
	return samples
}

// worthCharting reports whether a mount's use is recorded. It leaves out the small tmpfs mounts that every host and every login has.
func worthCharting(m gen.Mount) bool {
	isStock := m.Type == "tmpfs" && (m.Path == "/dev" || m.Path == "/run/lock" || strings.HasPrefix(m.Path, "/run/user/"))
	return rules.Measurable(m) && !isStock
}

// SiteSamples returns the measures of the first sites by name. One that was not asked, or that is meant to be stopped, has none.
func SiteSamples(sites []gen.WatchedSite) (samples []gen.Sample) {
	judged := pick.Where(sites, func(s gen.WatchedSite) bool {
		return s.State != gen.SiteStateUnknown && s.State != gen.SiteStateStopped
	})
	slices.SortFunc(judged, func(a, b gen.WatchedSite) int { return cmp.Compare(a.Name, b.Name) })
	for _, site := range pick.AtMost(judged, limit.SampledSites) {
		up := gen.Sample{Measure: gen.Measure{Metric: gen.MetricSiteUpPercent, Subject: site.Name}}
		if site.State != gen.SiteStateDown {
			up.Value = 100
		}
		samples = append(samples, up)
		if site.ResponseMS != nil {
			took := gen.Measure{Metric: gen.MetricSiteResponseMS, Subject: site.Name}
			samples = append(samples, gen.Sample{Measure: took, Value: float64(*site.ResponseMS)})
		}
	}
	return samples
}
