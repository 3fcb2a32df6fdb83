package rules

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// Workloads that run can be failing all the same. A failed request shows it, or else only the log does.

func runningWorkloads(g *topology.Graph) (found []*Finding) {
	for _, w := range g.Workloads {
		if !w.Up() || pick.OrZero(w.Service).ReloadFailed {
			continue
		}
		if f := failingBackend(g, w); f != nil {
			found = append(found, f)
		}
		for _, c := range w.Complaints {
			if !c.Current() && isOwnFault(w, c) && !relaysPortError(w, c) {
				found = append(found, standingFault(g, w, c))
			}
		}
	}
	return found
}

// affectedBy returns the finding of a workload that runs and is hurt by what lies along some edges.
func affectedBy(w *topology.Workload, via ...topology.Edge) *Finding {
	f := newFinding(gen.FindingKindServiceErrors, warning, w.Subject, "", showState(w.Subject))
	f.Via = via
	f.AsEffect = &Wording{Kind: gen.FindingKindServiceErrors}
	return f
}

// loggedErrorFinding returns the finding of a workload that runs and logs an error. It takes the kind of a limit that the error names.
func loggedErrorFinding(g *topology.Graph, w *topology.Workload, c *topology.Complaint, summary string) *Finding {
	f := affectedBy(w, g.Edges(w, c)...)
	f.Summary = summary
	f.Next = showLog(w, c.Entry)
	if c.Known() {
		f.Summary += " " + c.Meaning()
	}
	limits := []gen.FindingKind{
		gen.FindingKindConnectionLimit, gen.FindingKindDescriptorLimit, gen.FindingKindTaskLimit, gen.FindingKindDataCorrupt,
	}
	if slices.Contains(limits, c.Kind) || c.Kind == gen.FindingKindDNSFailure {
		f.Kind = kindOf(w, c, f.Kind)
	}
	f.Severity = classify.CriticalIf(slices.Contains(limits, c.Kind))
	return f.quote(w.Subject, c.Entry).Add(errorFacts(g, w, c)...).Add(hardeningFact(g, w))
}

// standingFault returns the finding of a fault that only the log shows. It needs more than one old line to be reported by itself.
func standingFault(g *topology.Graph, w *topology.Workload, c *topology.Complaint) *Finding {
	f := loggedErrorFinding(g, w, c, named(w.Subject)+" runs, but logs a fault.").since(c.First)
	persists := c.Recurs || (c.Latest && c.Entry.OwnFile)
	if !persists || isOver(g, w, c) || (w.Answering && !w.IsDatabase() && w.Proxy == nil) {
		f.Role = IfEffect
	}
	givenUp := c.Kind == gen.FindingKindUpstreamDown || c.Kind == gen.FindingKindPortTaken
	if givenUp && !c.Recurs && !c.Latest && w.Proxy == nil { // a client may have given up on an address
		f.Via = nil
	}
	return f
}

// internetFacing are the services whose logs hold what anyone on the internet did.
var internetFacing = []string{"ssh", "nginx", "apache", "httpd", "caddy", "haproxy", "traefik", "postfix", "exim", "dovecot", "fail2ban"}

// aboutRequest matches a line about what some client did: it names a request or a 4xx status, or its own level is below error.
var aboutRequest = lazy.Regexp(`\b(GET|POST|PUT|PATCH|DELETE|HEAD) /|\b(WARN|WARNING|INFO|NOTICE)\b|` +
	`(?i:\b(status|code|http)\W{1,3}4\d\d\b|\b(client|remote|peer)(_?(ip|addr))?\W{1,3}\d+\.\d|level\W{1,3}(warn|info|notice))`)

// isOwnFault reports whether a complaint is the workload's own fault, and not an error that a stranger or a client can provoke.
func isOwnFault(w *topology.Workload, c *topology.Complaint) bool {
	if w.IsDatabase() {
		return serverFault(c)
	}
	switch c.Kind {
	case "", gen.FindingKindPathMissing, gen.FindingKindPermissionDenied, gen.FindingKindConfigError:
		exposed := w.Proxy != nil || slices.ContainsFunc(internetFacing, func(name string) bool { return strings.HasPrefix(w.Name, name) })
		minor := c.Entry.Level == gen.JournalEntryLevelWarning || c.Entry.Request != nil || aboutRequest().MatchString(c.Entry.Message)
		return c.Stated && !minor && !exposed
	default:
		return !strings.HasPrefix(w.Name, "ssh") && !strings.HasPrefix(w.Name, "fail2ban")
	}
}

var aboutFile = lazy.Regexp(`(?i)\b(file|directory|dir)\b`)

// serverFault reports whether a database's error is its own, and not one that a client caused with a wrong password or a bad query.
func serverFault(c *topology.Complaint) bool {
	switch c.Kind {
	case gen.FindingKindPermissionDenied, gen.FindingKindPathMissing:
		return aboutFile().MatchString(c.Entry.Message) && !strings.Contains(c.Entry.Message, "archive") && c.Weight == classify.Certain
	case gen.FindingKindDiskFull, gen.FindingKindMountReadOnly, gen.FindingKindConnectionLimit, gen.FindingKindDescriptorLimit,
		gen.FindingKindTaskLimit, gen.FindingKindOomKilled, gen.FindingKindDataCorrupt:
		return c.Weight == classify.Certain || c.Kind == gen.FindingKindConnectionLimit
	default:
		return c.Category == gen.LogCategoryIOError
	}
}

// isOver reports whether a logged fault is over, since the host's state would still show it otherwise.
func isOver(g *topology.Graph, w *topology.Workload, c *topology.Complaint) bool {
	switch c.Kind {
	case gen.FindingKindUpstreamDown, gen.FindingKindNotAnswering:
		return slices.ContainsFunc(c.Links, func(l *topology.Link) bool { return l.Reach != topology.Unknown })
	case gen.FindingKindDiskFull:
		return c.Entry.OwnFile && g.Disks.Gap == nil
	case gen.FindingKindPortTaken:
		return c.Entry.OwnFile
	case gen.FindingKindConnectionLimit:
		return len(w.Listeners) > 0 && !hasClients(g, w)
	default:
		return false
	}
}
