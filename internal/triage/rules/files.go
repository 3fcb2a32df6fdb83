package rules

import (
	"path"
	"regexp"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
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

// faultyLines are how servers name the line of their config that they refuse, with the groups file and line.
var faultyLines = []func() *regexp.Regexp{
	lazy.Regexp(`(?: in |\[|, at )(?P<file>/[^\s:]+):(?P<line>\d+)`),       // nginx, HAProxy and Caddy
	lazy.Regexp(`on line (?P<line>\d+) of (?P<file>/[^\s:]+)`),             // Apache
	lazy.Regexp(`in file "(?P<file>/[^"]+)",? (?:at )?line (?P<line>\d+)`), // PostgreSQL
}

// pointAtFault makes the next step of a server's config error show the line that its log names. An error in an included file
// names the include first.
func (f *Finding) pointAtFault(w *topology.Workload) *Finding {
	if f.Kind != gen.FindingKindConfigError || f.Quote == nil || w.Engine == "" || w.Engine == gen.EngineWeb {
		return f
	}
	for _, pattern := range faultyLines {
		if match := pick.Last(pattern().FindAllStringSubmatch(f.Quote.Text, -1)); match != nil {
			f.Next = showFile(w, match[pattern().SubexpIndex("file")]+":"+match[pattern().SubexpIndex("line")])
			break
		}
	}
	return f
}
