package prometheus

import (
	"cmp"
	"maps"
	"net"
	"slices"

	"guardian/gen"
)

// hosts joins the targets that have the same name.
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
		apart := map[string][]*target{}
		for _, t := range targets {
			full := t.instance
			if name != withoutPort(t.instance) {
				full = name + " (" + t.instance + ")"
			}
			apart[full] = append(apart[full], t)
		}
		for _, full := range slices.Sorted(maps.Keys(apart)) {
			hosts = append(hosts, r.host(full, apart[full]))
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

// oneMachine is false for two Guardians, or two node_exporters, at different addresses, as behind forwarded ports.
// To join those would hide one.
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

// host is reached if its Guardian is. Without one, it is reached if its node_exporter is.
func (r *reading) host(name string, targets []*target) gen.ScrapedHost {
	best, h := map[gen.FleetVia]*target{}, gen.ScrapedHost{}
	for _, t := range targets {
		best[t.via] = cmp.Or(best[t.via], t)
		if group := r.safe(t.group); group != "" && !slices.Contains(h.Groups, group) {
			h.Groups = append(h.Groups, group)
		}
	}
	exporter := best[gen.FleetViaNodeExporter]
	main := cmp.Or(best[gen.FleetViaGuardian], exporter)
	h.Name, h.Via = r.safe(name), main.via
	if address := withoutPort(main.instance); address != name && address != "localhost" && !net.ParseIP(address).IsLoopback() {
		h.Address = r.safe(address)
	}
	switch {
	case main.state == down:
		h.Unreachable = new(gen.FleetUnreachableDown)
	case main.state == stale:
		h.Unreachable = new(gen.FleetUnreachableStale)
	case main.via == gen.FleetViaGuardian:
		h.Guardian, h.ExporterLost = &main.guardian.ScrapedHostGuardian, exporter != nil && exporter.state != up
		return h
	}
	if exporter != nil && exporter.state == up {
		h.Node = r.figures(exporter.node)
	}
	return h
}
