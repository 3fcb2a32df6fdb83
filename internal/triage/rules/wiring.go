package rules

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// Wiring faults: what is configured, held against what is there. Each is placed at the address, so that it explains only
// the clients that fail on that address.

func brokenLinks(g *topology.Graph) (found []*Finding) {
	for _, w := range g.Workloads {
		for _, c := range w.Complaints {
			for _, l := range c.Links {
				found = append(found, loggedLink(g, w, c, l)...)
			}
		}
		for _, l := range w.Links {
			if f := linkFault(g, l); f != nil {
				f.Role = IfCause
				f.Severity = classify.CriticalIf(l.Owner != nil || l.Wire == gen.WirePostgres || l.Wire == gen.WireMysql)
				found = append(found, f)
			}
		}
		if w.Up() {
			found = append(found, brokenBackends(g, w)...)
		}
	}
	return found
}

// loggedLink returns the fault of an address that a workload logged an error about, if it has one. A client may have given up on an
// address long ago.
func loggedLink(g *topology.Graph, w *topology.Workload, c *topology.Complaint, l *topology.Link) []*Finding {
	proxied := c.Entry.Request != nil && c.Entry.Request.Upstream != nil
	f := linkFault(g, l)
	switch {
	case c.Kind == gen.FindingKindPermissionDenied && l.Reach == topology.Open && l.Socket != "" && (c.Current() || c.Latest):
		summary := w.Name + " has no permission to connect to " + l.Socket + "."
		f = newFinding(gen.FindingKindSocketDenied, critical, l.Node, summary, next.Command("namei -l", l.Node.Name))
		return []*Finding{f.fact(permissionFact(w, g.Inspection(w, l.Socket))).quote(w.Subject, c.Entry)}
	case f == nil, l.Reach == topology.BoundElsewhere && !c.Current() && !g.Recent(c.Time()):
		return nil
	case c.Current(), proxied && l.Route != nil && !l.Backup:
		f.Role = IfCause
	case (!c.Recurs && !c.Latest) || (w.Answering && l.Owner == nil):
		return nil
	}
	if l.Route == nil || c.Visits == nil {
		f.Severity = critical
	}
	if l.Owner == nil {
		f.since(c.First)
	}
	return []*Finding{f}
}

// brokenBackends finds a proxy's broken backends, even those that no request has met yet. The proxy is an effect of each.
func brokenBackends(g *topology.Graph, proxy *topology.Workload) (found []*Finding) {
	for _, l := range proxy.Backends() {
		if l.Backup && !slices.Contains(l.Route.Serving(), l) {
			continue
		}
		f := linkFault(g, l)
		if f == nil && !l.Broken() {
			continue
		}
		effect := affectedBy(proxy, l.Edge())
		effect.Role = IfEffect
		found = append(found, effect)
		if f != nil {
			found = append(found, f)
		}
	}
	return found
}

// linkFault returns the finding of a broken link, or nil. It is nil as well where the finding of the link's owner says it all.
func linkFault(g *topology.Graph, l *topology.Link) *Finding {
	var f *Finding
	switch {
	case l.Namesakes != nil:
		names := pick.Each(l.Namesakes, func(w *topology.Workload) string { return w.Name })
		f = misdirected(l, gen.FindingKindAmbiguousName, "two containers have that same name on its networks: "+phrase.List(names))
		f.Role = IfCause
	case l.Mismatched():
		but := fmt.Sprintf("it speaks %s there, and %s speaks %s", l.Wire, l.Listener.Subject().Name, l.Listener.Wire)
		f = misdirected(l, gen.FindingKindWrongAddress, but)
	case l.Reach == topology.NoSuchName:
		f = misdirected(l, gen.FindingKindWrongAddress, "no container on its networks has that name or address").fact(nearbyServersFact(g, l))
	case l.Reach == topology.OtherNetwork:
		f = misdirected(l, gen.FindingKindNoSharedNetwork, "it shares no network with "+l.Owner.Name+" on which that name resolves").
			fact(networksOf(g, l.From)).fact(networksOf(g, l.Owner))
		f.Next.Command = joinNetwork(g, l)
	case l.Reach == topology.BoundElsewhere:
		f = boundElsewhere(l)
	case l.Reach == topology.Closed:
		f = closedLink(g, l)
	}
	if f != nil {
		f.Node = l.Node
		f.fact(shadowFact(pick.OrZero(l.Route).Site))
	}
	return f
}

// misdirected returns the finding of a client whose setting leads to the wrong place. The last argument says what is wrong there.
func misdirected(l *topology.Link, kind gen.FindingKind, but string) *Finding {
	verb := " connects to "
	if l.Route != nil {
		verb = " sends requests to "
	}
	f := newFinding(kind, warning, l.From.Subject, named(l.From.Subject)+verb+topology.FormatAddress(l.Address)+", but "+but+".",
		showAddress(l))
	if source := cmp.Or(l.Source, pick.OrZero(l.Route).Source); source != "" {
		f.fact("The address is set in " + source)
	}
	return f
}

// nearbyServersFact returns a fact that names the containers which a client could have meant, or "".
func nearbyServersFact(g *topology.Graph, l *topology.Link) string {
	near := pick.Where(g.Workloads, func(w *topology.Workload) bool {
		fits := slices.ContainsFunc(w.Ports(), func(other *topology.Listener) bool { return other.Port == l.Port })
		return w.Container != nil && w != l.From && w.Project() == l.From.Project() && fits
	})
	if near == nil {
		return ""
	}
	names := pick.Each(near, func(w *topology.Workload) string { return cmp.Or(w.Container.Service, w.Name) })
	return fmt.Sprintf("On port %d listens %s", l.Port, phrase.FirstFew(names))
}

func networksOf(g *topology.Graph, w *topology.Workload) string {
	names := pick.Each(g.NetworkOwner(w).Networks, func(n gen.ContainerNetworks) string { return n.Name })
	if w.Namespace == "" {
		return w.Name + " is on the host's network"
	}
	return w.Name + " is on " + cmp.Or(phrase.List(names), "no network")
}

// joinNetwork returns the command that puts a client on its server's network, if the server has just one on which names resolve.
func joinNetwork(g *topology.Graph, l *topology.Link) *string {
	network := pick.Only(g.NetworkOwner(l.Owner).Networks, func(n gen.ContainerNetworks) bool { return n.Name != "bridge" })
	if network.Name == "" || l.From.Namespace == "" {
		return nil
	}
	return next.Command(cmp.Or(l.From.Within.Runtime, "docker")+" network connect", network.Name, l.From.Namespace).Command
}

// boundElsewhere returns the finding of a link to a port that is listened on only at other addresses.
func boundElsewhere(l *topology.Link) *Finding {
	bound := phrase.List(l.Listener.Addresses)
	if owner := l.Owner; owner != nil && (l.Namespace != "" || pick.OrZero(l.From).Namespace != "") && !l.Listener.Forwarded {
		client := "its published port"
		if l.From != nil {
			client = l.From.Name
		}
		return newFinding(gen.FindingKindLoopbackBind, warning, owner.Subject,
			fmt.Sprintf("%s listens on port %d only at %s, where %s cannot reach it.", named(owner.Subject), l.Inside, bound, client), showMap())
	}
	f := newFinding(gen.FindingKindUpstreamDown, warning, l.Node, "Nothing listens on "+topology.FormatAddress(l.Address)+".",
		next.Call(gen.HostPortsName, gen.NextStepArguments{Port: &l.Inside}))
	return f.fact("The port is bound only to " + bound)
}

// closedLink returns the finding of a link to an address where nothing listens, or nil if its owner's own finding covers that.
func closedLink(g *topology.Graph, l *topology.Link) *Finding {
	owner := l.Owner
	switch {
	case l.Listener != nil && owner != nil && hidesSocket(g, owner, l.Socket):
		summary := named(owner.Subject) + " listens on " + l.Socket + " in a /tmp of its own, which its clients cannot see."
		step := next.Call(gen.SystemdCatUnitName, gen.NextStepArguments{Unit: &owner.Name})
		f := newFinding(gen.FindingKindNotListening, warning, owner.Subject, summary, step)
		return f.Add(Fact{Text: "Its unit has PrivateTmp=yes", From: owner.Subject})
	case l.Listener != nil && owner != nil:
		return newFinding(gen.FindingKindNotListening, warning, owner.Subject,
			named(owner.Subject)+" still listens on "+l.Socket+", but the socket's file has been deleted.", restart(owner.Subject, owner.Container))
	case owner != nil && owner.Up() && len(owner.Ports()) > 0 && !owner.StaleNetwork:
		return wrongPort(l, owner, owner.Ports())
	case owner != nil && l.Namespace != "":
		return nil
	case owner == nil && l.From != nil:
		if f := wrongPlace(g, l); f != nil {
			return f
		}
	}
	f := newFinding(gen.FindingKindUpstreamDown, warning, l.Node, "Nothing listens on "+PlaceInWords(l.Node), next.Tool(gen.HostChangesName))
	if l.From != nil {
		f.Summary += ", which " + l.From.Name + " connects to"
	}
	f.Summary += "."
	f.Via = g.From(l.Node)
	f.Symptom = true
	if l.Route != nil && l.From != nil {
		f.fact("The config of " + l.From.Name + " passes requests to it" + whereSet(cmp.Or(l.Source, l.Route.Source)))
		if step := showAddress(l); *step.Tool == gen.HostReadName {
			f.Next = step
		}
	}
	if owner != nil {
		f.fact(fmt.Sprintf("It is meant to be %s's (%s)", owner.Name, l.OwnedBy))
	} else if !topology.IsDatabase(l.Wire) {
		f.fact(idleManager(g, l))
	}
	return f
}

// hidesSocket reports whether PrivateTmp keeps a workload's socket from its clients.
func hidesSocket(g *topology.Graph, w *topology.Workload, socket string) bool {
	return topology.InTmp(socket) && g.Sandbox(w).PrivateTmp
}

// whereSet returns the words that name where something is set, to end a sentence with. They are empty if that is not known.
func whereSet(source string) string {
	if source == "" {
		return ""
	}
	return ", at " + source
}

// wrongPort returns the finding of a link to a closed port, whose server listens on others.
func wrongPort(l *topology.Link, server *topology.Workload, ports []*topology.Listener) *Finding {
	places := phrase.FirstFew(pick.Distinct(pick.Each(ports, (*topology.Listener).Place)))
	if l.From == nil {
		return newFinding(gen.FindingKindWrongAddress, critical, server.Subject,
			fmt.Sprintf("%s publishes port %d to its port %d, but listens on %s.", named(server.Subject), l.Port, l.Inside, places), showMap())
	}
	but := "nothing listens there: " + server.Name + " listens on " + places
	if l.Through != 0 {
		but = fmt.Sprintf("that leads to port %d of %s, which listens on %s", l.Inside, server.Name, places)
		f := misdirected(l, gen.FindingKindWrongAddress, but)
		f.Subject = server.Subject // the mapping is the container's setting
		return f
	}
	f := misdirected(l, gen.FindingKindWrongAddress, but)
	if len(pick.Distinct(pick.Each(ports, (*topology.Listener).Place))) == 1 {
		f.Meant = ports[0]
	}
	return f
}

// publishedPorts finds the containers none of whose published ports leads to a listener. One that publishes spare ports beside those
// that work is healthy.
func publishedPorts(g *topology.Graph) (found []*Finding) {
	for _, l := range g.Published {
		works := slices.ContainsFunc(g.Published, func(other *topology.Link) bool { return other.Namespace == l.Namespace && !other.Broken() })
		if l.Owner == nil || !l.Owner.Up() || (works && l.Reach != topology.BoundElsewhere) {
			continue
		}
		if f := linkFault(g, l); f != nil {
			f.Severity = classify.CriticalIf(!works)
			found = append(found, f)
		}
	}
	return found
}
