package topology

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// followComplaint finds the things on the map that an error names.
func (g *Graph) followComplaint(w *Workload, c *Complaint) {
	switch {
	case c.Kind == gen.FindingKindDiskFull || c.Kind == gen.FindingKindMountReadOnly:
		c.Mounts = g.writtenMounts(w, c)
	case c.Kind == gen.FindingKindPortTaken:
		c.Wanted = wantedAddresses(w, c)
		return
	case c.Category == gen.LogCategoryAuthFailure && c.Kind != gen.FindingKindClientRefused && wireIn(c.Text()) != gen.WireRedis:
		return // the database is right to refuse it
	}
	if w.Proxy != nil && c.Visits != nil && c.Visits[0].Route.Site.Server == w && len(c.Visits[0].Route.Links) > 0 {
		c.Links = c.Visits[0].Route.Serving()
		if c.Entry.Request == nil || c.Entry.Request.Upstream != nil || aboutConnection(c) || !c.Known() {
			return
		}
		c.Links = nil // the error is the proxy's own, or that of a script that runs inside it
	}
	if !w.IsDatabase() {
		g.findPeer(w, c)
	}
}

func aboutConnection(c *Complaint) bool {
	return slices.Contains([]gen.FindingKind{
		gen.FindingKindUpstreamDown, gen.FindingKindDNSFailure, gen.FindingKindNotAnswering, gen.FindingKindConnectionLimit,
	}, c.Kind) || c.Category == gen.LogCategoryTimeout
}

// connectionWords are in the errors about a connection that no log rule knows, such as "no route to host".
var connectionWords = lazy.Regexp(`(?i)connect|unreach|no route|socket|ECONN|EHOST`)

// findPeer sets the links or the database that a complaint is about. It prefers the address that the error names to the kind of database
// that it sounds like.
func (g *Graph) findPeer(w *Workload, c *Complaint) {
	text := c.Text()
	wire := wireIn(text)
	a, named := addressIn(cmp.Or(c.Reason, c.Entry.Message))
	if !named {
		a, named = addressIn(c.Entry.Message)
	}
	if !named {
		a, named = addressIn(c.Entry.Detail)
	}
	if r := c.Entry.Request; r != nil && r.Upstream != nil && !r.Relayed {
		a = *r.Upstream
		named = true
	}
	if named && (aboutConnection(c) || wire != "" || connectionWords().MatchString(text)) {
		a.Wire = cmp.Or(a.Wire, wire)
		// Of a port that it cannot open, gunicorn says that it cannot connect.
		isOwn := a.Port != 0 && isLoopback(a.Host) && slices.ContainsFunc(w.Listens, atSamePlace(gen.Address{Port: a.Port}))
		if !isOwn || !w.Crashed || strings.Contains(strings.ToLower(text), "refused") {
			c.Links = []*Link{g.loggedLink(w, a)}
		}
		return
	}
	c.Links = pick.Where(w.Links, func(l *Link) bool { return wire != "" && l.Speaks() == wire })
	if c.Links == nil && aboutConnection(c) { // it does not say which, so it is any that is broken
		c.Links = pick.Where(w.Links, func(l *Link) bool { return l.Broken() && (wire == "" || l.Wire == "") })
	}
	if c.Links == nil && wire != "" {
		databases, _ := g.Databases(&Workload{Within: w.Within})
		c.Peer = pick.Only(databases, func(db *Workload) bool { return gen.Wire(db.Engine) == wire })
	}
}

// loggedLink returns a link to an address that a workload has logged. It is the workload's own link if it has one, so that a finding can
// name the setting.
func (g *Graph) loggedLink(w *Workload, a gen.Address) *Link {
	known := slices.Concat(w.Links, w.Backends())
	if a.Port == 0 && a.Socket == "" {
		sameHost := pick.Where(known, func(l *Link) bool {
			return l.Socket == "" && (strings.EqualFold(l.Host, a.Host) || (isLoopback(l.Host) && isLoopback(a.Host)))
		})
		l := cmp.Or(pick.First(sameHost, (*Link).Broken), pick.Only(sameHost, func(l *Link) bool { return l.Port != 0 }))
		if l != nil && l.Port != 0 {
			return l
		}
		a = g.withPort(w, a)
	}
	target := g.Resolve(w, a)
	if l := pick.First(known, func(l *Link) bool { return l.Node == target.Node && l.Reach == target.Reach }); l != nil {
		return l
	}
	a.Source = pick.First(w.Links, func(l *Link) bool { return l.Port == 0 && l.Host == a.Host }).source()
	return g.link(w, a, gen.BasisLogged)
}

func (l *Link) source() string {
	if l == nil {
		return ""
	}
	return l.Source
}

// wantedAddresses returns where a workload could not listen: by the line that reports the failed bind, or else by its settings.
func wantedAddresses(w *Workload, c *Complaint) []gen.Address {
	if ports := portsIn(c.Text()); ports != nil {
		return ports
	}
	return pick.Where(configuredAddresses(w), func(a gen.Address) bool { return a.Port != 0 })
}

// writtenMounts finds the mounts that a write failed on: by the path in the error or, if it has none, by the writer's own.
func (g *Graph) writtenMounts(w *Workload, c *Complaint) []gen.Mount {
	named := PathsIn(c.Entry.Message)
	paths := pick.Where(pick.Each(named, w.HostPath), path.IsAbs)
	if paths != nil {
		return g.MountsOf(paths)
	}
	mounts := g.MountsOf(w.DataOnHost())
	troubled := func(m gen.Mount) bool {
		if c.Kind == gen.FindingKindMountReadOnly {
			return m.TurnedReadOnly
		}
		return !m.ReadOnly && m.SameAs == nil && m.Gap == nil && (Full(m, g.Thresholds) || (m.Inodes > 0 && m.FreeInodes == 0))
	}
	if only := pick.Only(g.Disks.Mounts, troubled); named == nil && only.Path != "" {
		mounts = append(mounts, only)
	}
	return mounts
}
