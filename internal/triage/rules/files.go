package rules

import (
	"path"

	"guardian/gen"
	"guardian/internal/next"
	"guardian/internal/topology"
)

// showFile is the call that shows a workload's file, around its line if it has one. A source that is no file, such as a label or
// a variable, is shown by the map.
func showFile(w *topology.Workload, source string) gen.NextStep {
	if w == nil || !path.IsAbs(source) {
		return showMap()
	}
	arguments := gen.NextStepArguments{Path: &source}
	if w.Within != nil {
		arguments.Container = &w.Within.Name
	}
	return next.Call(gen.HostReadName, arguments)
}

// showRoute shows where a proxy's config sets a route.
func showRoute(route *topology.Route) gen.NextStep { return showFile(route.Site.Server, route.Source) }

// showAddress shows where a proxy's config names a backend. An application's address may be in its .env file, which is never shown.
func showAddress(l *topology.Link) gen.NextStep {
	switch {
	case l.Route == nil:
		return showMap()
	case path.IsAbs(l.Source):
		return showFile(l.From, l.Source)
	}
	return showRoute(l.Route)
}
