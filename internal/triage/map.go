package triage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/rules"
)

// HostMap returns the result of host_map for some evidence. The golden specs call it.
func HostMap(clock gen.Clock, host gen.HostSample, services gen.Services, containers gen.Containers, processes gen.Processes,
	ports gen.Ports, stack gen.Stack, in gen.HostMapInput,
) gen.HostMapResult {
	return Map(topology.Build(topology.Scene{
		Clock: clock, Host: host, Services: services, Containers: containers, Processes: processes, Ports: ports, Stack: stack,
		Thresholds: gen.DefaultThresholds(),
	}), in, nil)
}

// Map lists the sites and workloads, and what connects them. With a site, it lists only that and what is behind it.
func Map(g *topology.Graph, in gen.HostMapInput, screen Screen) gen.HostMapResult {
	r := gen.NewHostMapResult()
	words := presenter{screen}
	sites := g.Sites
	workloads := pick.Where(g.Workloads, worthMapping)
	if in.Site != nil {
		name := strings.ToLower(*in.Site)
		sites = pick.Where(sites, func(s *topology.Site) bool { return s.Name == name || slices.Contains(s.Config.Names, name) })
		workloads = nil
		for _, site := range sites {
			for _, route := range site.Routes {
				workloads = pick.Distinct(append(workloads, g.Path(&topology.Visit{Route: route})...))
			}
		}
	}
	for _, site := range pick.AtMost(sites, limit.MapSites) {
		r.Sites = append(r.Sites, words.site(site, in.Site != nil))
		r.Omitted += int64(max(0, len(site.Routes)-limit.MapItems))
	}
	r.Workloads = pick.Each(pick.AtMost(workloads, limit.MapWorkloads), words.workload)
	r.Omitted += int64(len(sites) - len(r.Sites) + len(workloads) - len(r.Workloads))
	concernsMap := func(gap rules.Gap) bool { return pick.OrZero(gap.Area) != gen.UncheckedAreaHost }
	r.NotChecked = words.gaps(pick.Where(rules.MapGaps(g), concernsMap))

	names := pick.Distinct(pick.Each(sites, func(s *topology.Site) string { return s.Name }))
	r.Status = gen.StatusMapped
	r.Summary = phrase.List([]string{
		phrase.Count(len(names), "site", "sites"), phrase.Count(len(workloads), "workload", "workloads"),
	}) + ", with " + phrase.Count(len(pick.Where(workloads, (*topology.Workload).IsDatabase)), "database", "databases") + " among them."
	if g.Ports.Gap != nil || g.Processes.Gap != nil {
		r.Status, r.Summary = gen.StatusUnknown, "The map is incomplete: see notChecked."
	} else if in.Site != nil && sites == nil {
		r.Status, r.Summary = gen.StatusUnknown, "No site has that name. Call without a site to list them."
	}
	return r
}

// worthMapping reports whether the map lists a workload. It leaves out the system's own services, unless they listen on a port, and what
// was run once.
func worthMapping(w *topology.Workload) bool {
	if pick.OrZero(w.Container).OneOff && !w.Running {
		return false
	}
	listens := slices.ContainsFunc(w.Listeners, func(l *topology.Listener) bool { return l.Socket == "" })
	wanted := w.Running || w.Crashed || w.Service == nil || w.Service.Wanted
	return listens || len(w.Incoming) > 0 || (wanted && (w.Own() || w.Engine != ""))
}

// site describes one site. If it is the only one asked for, each route has its place in the config.
func (w presenter) site(site *topology.Site, alone bool) gen.HostMapSites {
	entry := gen.HostMapSites{Name: w.name(site.Subject), Source: w.optional(site.Config.Source)}
	names := pick.AtMost(site.Config.Names, limit.MapSiteNames)
	entry.Aliases = pick.Each(pick.Where(names, func(name string) bool { return name != site.Name }), w.plain)
	if site.Server != nil {
		entry.Server = &site.Server.Name
	}
	entry.Listens = pick.Distinct(pick.Each(site.Entrances, func(e *topology.Entrance) string {
		return string(cmp.Or(e.Wire, gen.WireOther)) + " " + cmp.Or(w.plain(e.Socket), strconv.FormatInt(e.Public, 10))
	}))
	for _, route := range pick.AtMost(site.Routes, limit.MapItems) {
		shown := gen.HostMapSitesRoutes{Path: w.plain(route.Path), To: pick.Each(route.Links, w.link)}
		if alone {
			shown.Source = w.optional(route.Source)
		}
		if route.Fixed {
			shown.Fixed = &route.Fixed
		} else if !slices.ContainsFunc(route.Links, func(l *topology.Link) bool { return l.Wire != gen.WireFastcgi }) {
			shown.Root = w.optional(route.Root)
		}
		entry.Routes = append(entry.Routes, shown)
	}
	return entry
}

// plain cleans text that came from no workload in particular.
func (w presenter) plain(text string) string { return w.clean(gen.Subject{}, text) }

// optional is plain for a field that is left out when it is empty.
func (w presenter) optional(text string) *string {
	if text == "" {
		return nil
	}
	return new(w.plain(text))
}

var reaches = map[topology.Reach]gen.MapLinkReach{
	topology.Unknown:        gen.MapLinkReachUnknown,
	topology.Open:           gen.MapLinkReachOpen,
	topology.Closed:         gen.MapLinkReachClosed,
	topology.BoundElsewhere: gen.MapLinkReachClosed,
	topology.NoSuchName:     gen.MapLinkReachUnresolved,
	topology.OtherNetwork:   gen.MapLinkReachUnresolved,
}

func (w presenter) link(l *topology.Link) gen.MapLink {
	shown := gen.MapLink{Address: w.plain(topology.FormatAddress(l.Address)), Reach: reaches[l.Reach], Basis: l.Basis}
	if l.Route == nil {
		shown.Source = w.optional(l.Source)
	}
	if l.Owner != nil {
		shown.Workload = new(w.name(l.Owner.Subject))
		shown.WorkloadBasis = new(l.OwnedBy)
	}
	if l.Backup {
		shown.Backup = &l.Backup
	}
	return shown
}

func (w presenter) workload(of *topology.Workload) gen.HostMapWorkloads {
	entry := gen.HostMapWorkloads{Subject: gen.Subject{Type: of.Type, Name: w.name(of.Subject)}, Project: w.optional(of.Project())}
	switch {
	case of.Crashed:
		entry.State = gen.HostMapWorkloadsStateFailed
	case of.Running:
		entry.State = gen.HostMapWorkloadsStateRunning
	default:
		entry.State = gen.HostMapWorkloadsStateStopped
	}
	if of.Engine != "" {
		entry.Engine = &of.Engine
	}
	for _, l := range of.Listeners {
		if l.Socket == "" {
			entry.Listens = append(entry.Listens, topology.FormatAddress(gen.Address{Host: boundTo(l), Port: l.Port}))
		} else if l.Wire != "" || l.Routed() {
			entry.Listens = append(entry.Listens, w.plain(l.Socket))
		}
	}
	entry.Listens = pick.AtMost(pick.Distinct(entry.Listens), limit.MapItems)
	entry.Publishes = pick.OrZero(of.Container).Published
	entry.Pools = pick.Each(pick.AtMost(of.Pools, limit.MapItems), func(p gen.Pool) string { return w.plain(p.Name) })
	if w.screen == nil || len(of.Links) == 0 || !w.screen.Withholds(of.Subject) {
		entry.Connects = pick.Each(pick.AtMost(of.Links, limit.MapItems), w.link)
	}
	return entry
}

// boundTo returns a listener's first address, or "" if it has them all.
func boundTo(l *topology.Listener) string {
	if len(l.Addresses) == 0 || slices.Contains(l.Addresses, "0.0.0.0") || slices.Contains(l.Addresses, "::") {
		return ""
	}
	return l.Addresses[0]
}
