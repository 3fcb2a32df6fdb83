package triage

import (
	"slices"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// verdict returns the status and the summary. The count of roots includes those that are not shown.
func verdict(g *topology.Graph, findings []gen.Root, roots int, gaps []rules.Gap) (gen.Status, string) {
	switch {
	case roots > 1:
		others := phrase.Count(roots-1, "other finding", "other findings")
		return StatusOf(findings[0].Finding), headline(findings[0]) + " No evidence links it to " + others + "."
	case roots == 1:
		return StatusOf(findings[0].Finding), headline(findings[0])
	case slices.ContainsFunc(gaps, func(gap rules.Gap) bool { return gap.Needed }):
		return gen.StatusUnknown, "No problem was found, but evidence is missing: see notChecked."
	case len(gaps) > 0:
		things := phrase.Count(len(gaps), "thing was", "things were")
		return gen.StatusHealthy, "No problem was found, but " + things + " not checked." + answeringInWords(g)
	}
	return gen.StatusHealthy, "No problem was found." + answeringInWords(g)
}

// headline returns a root's summary, with that of the first site that it takes down.
func headline(root gen.Root) string {
	site := pick.First(root.Effects, func(e gen.RootEffects) bool { return e.Kind == gen.FindingKindSiteDown })
	if site.Summary == "" {
		return root.Summary
	}
	return root.Summary + " " + site.Summary
}

// answeringInWords returns a sentence that counts the sites and databases which answered their probes, or "".
func answeringInWords(g *topology.Graph) string {
	var sites []gen.Subject
	for _, site := range g.Sites {
		for _, route := range site.Routes {
			if slices.ContainsFunc(route.Visits, func(v *topology.Visit) bool { return v.Tried() && !v.Fails }) {
				sites = append(sites, site.Subject)
			}
		}
	}
	var parts []string
	siteCount := len(pick.Distinct(sites))
	databases := len(pick.Where(g.Workloads, func(w *topology.Workload) bool { return w.Reply().Outcome == gen.ReplyOutcomeAnswered }))
	if siteCount > 0 {
		parts = append(parts, phrase.Count(siteCount, "site", "sites"))
	}
	if databases > 0 {
		parts = append(parts, phrase.Count(databases, "database", "databases"))
	}
	switch siteCount + databases {
	case 0:
		return ""
	case 1:
		return " " + parts[0] + " answers."
	}
	return " " + phrase.List(parts) + " answer."
}
