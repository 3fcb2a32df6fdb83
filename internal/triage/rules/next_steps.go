package rules

import (
	"path"
	"regexp"

	"cmp"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func processesBy(sort gen.HostProcessesInputSort) gen.NextStep {
	return next.Call(gen.HostProcessesName, gen.NextStepArguments{Sort: new(string(sort))})
}

func showMap() gen.NextStep { return next.Tool(gen.HostMapName) }

// showLog returns the next step that shows the log which a record came from. Without a record, it shows the workload's state.
func showLog(w *topology.Workload, e gen.JournalEntry) gen.NextStep {
	switch {
	case e.Message == "":
		return showState(w.Subject)
	case e.Request != nil && e.Request.Relayed && e.File == "":
		return showMap()
	case e.File != "" && e.Request != nil && e.Request.Relayed: // the file is the proxy's
		return next.Call(gen.HostReadName, gen.NextStepArguments{Path: &e.File})
	case e.File != "":
		return showFile(w, e.File)
	case w.Within != nil:
		return next.Call(gen.HostReadName, gen.NextStepArguments{Container: &w.Within.Name})
	case w.Service != nil:
		return next.Call(gen.HostReadName, gen.NextStepArguments{Unit: &w.Name})
	case w.Program != nil && w.Program.Manager == gen.ManagedProgramManagerUser:
		return next.Command("sudo journalctl -n 50", "_SYSTEMD_USER_UNIT="+w.Name)
	}
	return showState(w.Subject)
}

// showState returns the next step that shows how a subject is.
func showState(s gen.Subject) gen.NextStep {
	switch s.Type {
	case gen.SubjectTypeUnit:
		return next.Call(gen.SystemdUnitStatusName, gen.NextStepArguments{Units: []string{s.Name}})
	case gen.SubjectTypeContainer:
		return next.Tool(gen.DockerContainersName)
	case gen.SubjectTypePort:
		return next.Tool(gen.HostPortsName)
	case gen.SubjectTypeProcess:
		return processesBy(gen.HostProcessesInputSortCPU)
	default:
		return showMap()
	}
}

// onContainer returns the command by which a person applies a verb, such as start, to a container.
func onContainer(c *gen.Container, verb string) gen.NextStep {
	return next.Command(cmp.Or(c.Runtime, "docker")+" "+verb, c.Name)
}

// restart returns the command by which a person restarts a subject or, if there is none, the step that shows its state.
func restart(s gen.Subject, container *gen.Container) gen.NextStep {
	c := pick.OrZero(container)
	c.Name = s.Name
	switch {
	case s.Type == gen.SubjectTypeUnit:
		return next.Command("sudo systemctl restart", s.Name)
	case s.Type == gen.SubjectTypeContainer && c.Unit != "":
		return next.Command("systemctl restart", c.Unit)
	case s.Type == gen.SubjectTypeContainer:
		return onContainer(&c, "restart")
	default:
		return showState(s)
	}
}

// reload returns the command by which a person has a proxy read its config again.
func reload(w *topology.Workload) gen.NextStep {
	if w.Service != nil {
		return next.Command("sudo systemctl reload", w.Name)
	}
	return restart(w.Subject, w.Container)
}

// showFile returns the next step that shows a workload's file, around its line if it has one. A source that is no file, such as a label
// or a variable, is shown by the map.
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

// showRoute returns the next step that shows where a proxy's config sets a route.
func showRoute(route *topology.Route) gen.NextStep { return showFile(route.Site.Server, route.Source) }

// showAddress returns the next step that shows where a proxy's config names a backend. An application's address may be in its .env file,
// which is never shown.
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
