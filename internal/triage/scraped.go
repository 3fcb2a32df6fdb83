package triage

import (
	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// ScrapedHost returns the verdict on a host that Prometheus has scraped. It takes that of the host's Guardian as it is. Failing that, it
// judges node_exporter's figures as part of a scene, which lends its clock, thresholds and ignore list.
func ScrapedHost(s topology.Scene, scraped gen.ScrapedHost) gen.FleetHost {
	h := gen.FleetHost{FleetIdentity: scraped.FleetIdentity, Status: gen.StatusUnknown}
	if scraped.Guardian != nil {
		h = classify.ReportedHost(h, *scraped.Guardian)
	} else if scraped.Node != nil {
		h = measuredHost(s, h, *scraped.Node)
	}
	if scraped.ExporterLost {
		const why = "It is down or stale. The host's Guardian gave the verdict."
		h.NotChecked = append(h.NotChecked, gen.Unchecked{What: "node_exporter", Why: why})
	}
	return h
}

func measuredHost(s topology.Scene, h gen.FleetHost, node gen.ScrapedHostNode) gen.FleetHost {
	s.Host = node.Host
	s.Release.Gap = new(gen.GapNotConfigured)
	s.Disks.Mounts = pick.Where(node.Mounts, func(m gen.Mount) bool { return m.Gap == nil })
	r := JudgeScene(s)
	r.NotChecked = nil
	notChecked := func(what, why string) { r.NotChecked = append(r.NotChecked, gen.Unchecked{What: what, Why: why}) }
	notChecked("services", "Only node_exporter was read, for memory, load and disks. Run guardian serve there for the rest.")
	if missing := classify.MissingFigures(node.Host); len(missing) > 0 {
		notChecked("host", "node_exporter gave no valid figure for "+phrase.List(missing)+".")
	}
	if s.Disks.Mounts == nil {
		notChecked("disks", "node_exporter measured no file system.")
		if r.Status == gen.StatusHealthy {
			r.Status = gen.StatusUnknown
		}
	}
	for _, m := range pick.Where(node.Mounts, func(m gen.Mount) bool { return m.Gap != nil }) {
		notChecked("mount "+m.Path, "node_exporter could not measure it: it hangs, or may not be read.")
	}
	h.Via = gen.FleetViaNodeExporter
	return classify.TriagedHost(h.FleetIdentity, r)
}
