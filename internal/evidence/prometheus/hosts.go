package prometheus

import (
	"cmp"
	"maps"
	"net"
	"slices"

	"guardian/gen"
)

// hosts returns the fleet. Targets that have the same name are one host, unless they are on different machines.
func (r *reading) hosts() (hosts []gen.ScrapedHost) {
	named := map[string][]*target{}
	for _, t := range r.targets {
		if t.via != "" {
			if t.state == up && !t.hasFreshSeries() {
				t.state = stale
			}
			named[r.nameOf(t)] = append(named[r.nameOf(t)], t)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		targets := named[name]
		slices.SortFunc(targets, func(a, b *target) int { // the best evidence first
			return cmp.Or(cmp.Compare(b.state, a.state), cmp.Compare(a.instance, b.instance), cmp.Compare(a.job, b.job))
		})
		if oneMachine(targets) {
			hosts = append(hosts, r.host(name, targets))
			continue
		}
		byFullName := map[string][]*target{}
		for _, t := range targets {
			full := t.instance
			if name != withoutPort(t.instance) {
				full = name + " (" + t.instance + ")"
			}
			byFullName[full] = append(byFullName[full], t)
		}
		for _, full := range slices.Sorted(maps.Keys(byFullName)) {
			hosts = append(hosts, r.host(full, byFullName[full]))
		}
	}
	return hosts
}

func (t *target) hasFreshSeries() bool {
	if t.via == gen.FleetViaGuardian {
		return t.guardian != nil && t.guardian.polledLately
	}
	return t.node != nil
}

func (r *reading) nameOf(t *target) string {
	if r.HostLabel != "instance" && t.host != "" {
		return t.host
	}
	return cmp.Or(withoutPort(t.instance), t.job, "unnamed")
}

func withoutPort(instance string) string {
	if host, _, err := net.SplitHostPort(instance); err == nil && host != "" {
		return host
	}
	return instance
}

// oneMachine reports whether targets can be the same machine. Two Guardians, or two node_exporters, at different addresses
// cannot, as behind forwarded ports: to join those would hide one.
func oneMachine(targets []*target) bool {
	at := map[gen.FleetVia]string{}
	for _, t := range targets {
		if other, taken := at[t.via]; taken && other != t.instance {
			return false
		}
		at[t.via] = t.instance
	}
	return true
}

// host joins one machine's targets, which come best first. It counts as reached if its Guardian is, or without one, if its
// node_exporter is.
func (r *reading) host(name string, targets []*target) gen.ScrapedHost {
	var h gen.ScrapedHost
	best := map[gen.FleetVia]*target{}
	for _, t := range targets {
		best[t.via] = cmp.Or(best[t.via], t)
		if group := r.safe(t.group); group != "" && !slices.Contains(h.Groups, group) {
			h.Groups = append(h.Groups, group)
		}
	}
	exporter := best[gen.FleetViaNodeExporter]
	main := cmp.Or(best[gen.FleetViaGuardian], exporter)
	h.Name = r.safe(name)
	h.Via = main.via
	if address := withoutPort(main.instance); address != name && address != "localhost" && !net.ParseIP(address).IsLoopback() {
		h.Address = r.safe(address)
	}
	switch {
	case main.state == down:
		h.Unreachable = new(gen.FleetUnreachableDown)
	case main.state == stale:
		h.Unreachable = new(gen.FleetUnreachableStale)
	case main.via == gen.FleetViaGuardian:
		h.Guardian = &main.guardian.ScrapedHostGuardian
		h.ExporterLost = exporter != nil && exporter.state != up
		return h
	}
	if exporter != nil && exporter.state == up {
		h.Node = r.figures(exporter.node)
	}
	return h
}
