package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// The edits for which the evidence gives both the wrong text and the right one. The gate offers one only if the file has that text once.

// editRemedy returns the edit of a config that mends a finding, if one is known.
func editRemedy(g *topology.Graph, f *Finding, w *topology.Workload) Remedy {
	switch {
	case f.Meant != nil:
		return addressEdit(g, f, w)
	case f.Down:
		return startupEdit(g, w)
	case f.Kind == gen.FindingKindWritesRefused:
		return maxMemoryEdit(g, w)
	case f.Kind != gen.FindingKindServiceErrors:
		return Remedy{}
	}
	for _, v := range w.Failing {
		for _, l := range pick.Where(v.Route.Serving(), func(l *topology.Link) bool { return l.From != nil }) {
			if r := cmp.Or(hostHeaderEdit(w, l), scriptRootEdit(g, w, l), healthCheckEdit(w, l)); r != (Remedy{}) {
				return r
			}
		}
	}
	return Remedy{}
}

// addressEdit returns the edit that points a client at the one listener which it can have meant.
func addressEdit(g *topology.Graph, f *Finding, client *topology.Workload) Remedy {
	l := pick.First(slices.Concat(client.Backends(), client.Links), func(l *topology.Link) bool {
		return l.Node == f.Node && l.Reach == topology.Closed && l.Through == 0 && path.IsAbs(l.Source)
	})
	if l == nil {
		return Remedy{}
	}
	right := gen.Address{Host: l.Host, Port: f.Meant.Port, Socket: f.Meant.Socket, Wire: l.Wire}
	if l.Socket != "" && right.Socket == "" {
		right.Host = "127.0.0.1"
	}
	mended := topology.Link{Address: right, Target: g.Resolve(client, right)}
	switch {
	case mended.Reach != topology.Open || mended.Listener.Workload != f.Meant.Workload || mended.Mismatched():
		return Remedy{}
	case l.Socket != "" && right.Socket != "":
		return configEdit(client, l.Source, l.Socket, right.Socket)
	case l.Socket == "" && right.Socket == "":
		return configEdit(client, l.Source, fmt.Sprint(":", l.Port), fmt.Sprint(":", right.Port))
	case client.Engine == gen.EngineNginx && l.Wire == gen.WireFastcgi: // elsewhere, a socket in place of a port changes more of the line
		return configEdit(client, l.Source, inNginx(l.Address), inNginx(right))
	}
	return Remedy{}
}

// inNginx spells an address as nginx's fastcgi_pass takes it.
func inNginx(a gen.Address) string {
	if a.Socket != "" {
		return "unix:" + a.Socket
	}
	return topology.FormatAddress(a)
}

// answersDirectly reports whether a backend gives a page when it is asked past its proxy.
func answersDirectly(l *topology.Link) bool {
	return l.Probe != nil && l.Probe.Outcome == gen.ReplyOutcomeAnswered && !topology.Suspect(l.Probe.Reply)
}

// rejectedHost matches what web frameworks log of a Host header that is not on their list.
var rejectedHost = lazy.Regexp(`(?i)host header|HTTP_HOST|(disallowed|blocked|untrusted|invalid) ?host`)

// hostHeaderEdit returns the edit that has nginx pass the Host header on, to a backend that has rejected the one which nginx sends in
// its place.
func hostHeaderEdit(w *topology.Workload, l *topology.Link) Remedy {
	rejects := w == l.Owner && rejectedHost().MatchString(pick.OrZero(w.CurrentComplaint()).Text())
	if !rejects || l.From.Engine != gen.EngineNginx || !l.Route.DropsHost || l.Route.Group != "" {
		return Remedy{}
	}
	return configEdit(l.From, l.Source, "proxy_pass", "proxy_set_header Host $host; proxy_pass")
}

// scriptRootEdit returns the edit that has nginx name scripts by the path at which PHP-FPM's container mounts them.
func scriptRootEdit(g *topology.Graph, w *topology.Workload, l *topology.Link) Remedy {
	missing := pick.OrZero(pick.OrZero(g.Inspection(w, l.Route.Root)).Gap) == gen.GapMissing
	if !missing || w != l.Owner || w.Within == nil || l.Wire != gen.WireFastcgi || l.From.Engine != gen.EngineNginx {
		return Remedy{}
	}
	root := l.From.HostPath(l.Route.Root)
	mount := pick.Only(w.Within.Mounts, func(m gen.ContainerMounts) bool { return m.Source != "" && topology.IsUnder(root, m.Source) })
	if root == "" || mount.Source == "" {
		return Remedy{}
	}
	file, _ := cutLine(l.Route.Source)
	inside := path.Join(mount.Destination, strings.TrimPrefix(root, mount.Source))
	return configEdit(l.From, file, "SCRIPT_FILENAME $document_root", "SCRIPT_FILENAME "+inside)
}

// checkNotFound matches HAProxy's record of a health check that got a 404.
var checkNotFound = lazy.Regexp(`Layer7 wrong status, code: 404\b`)

// healthCheckEdit returns the edit that has HAProxy check a page which its backend has. A check that the backend fails on purpose is
// left alone.
func healthCheckEdit(w *topology.Workload, l *topology.Link) Remedy {
	route := l.Route
	notFound := slices.ContainsFunc(w.Log, func(e gen.JournalEntry) bool {
		return strings.Contains(e.Message, route.Group+"/") && checkNotFound().MatchString(e.Message)
	})
	if w != l.From || !notFound || route.HealthCheck == "" || route.HealthCheck == route.Path || !answersDirectly(l) {
		return Remedy{}
	}
	file, _ := cutLine(route.Source)
	return configEdit(w, file, route.HealthCheck, route.Path)
}

// cutLine splits a source into its file and its line, which may be empty.
func cutLine(source string) (file, line string) {
	file = strings.TrimRight(source, "0123456789")
	if name, hasLine := strings.CutSuffix(file, ":"); hasLine {
		return name, source[len(file):]
	}
	return source, ""
}

// configEdit returns the remedy that replaces a piece of a workload's config. It has a command only if the line is known, since sed would
// change every one.
func configEdit(w *topology.Workload, source, old, replacement string) Remedy {
	file, line := cutLine(source)
	file = w.HostPath(file)
	if !path.IsAbs(file) {
		return Remedy{}
	}
	at := strings.TrimSuffix(file+":"+line, ":")
	r := Remedy{Call: next.Call(gen.ConfigEditName, gen.NextStepArguments{Path: &at, Old: &old, New: &replacement})}
	takeUp := restartOf(w).Command
	if w.Proxy != nil && w.Running {
		takeUp = reloadRemedy(w).Command
	}
	if line != "" && takeUp != nil {
		script := line + "s|" + escaped(old, `\|.*[^$`) + "|" + escaped(replacement, `\|&`) + "|"
		r.Command = new(*next.Command("sudo sed -i --follow-symlinks", script, file).Command + " && " + *takeUp)
	}
	return r
}

// escaped puts a backslash before each special character.
func escaped(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
