package topology

import (
	"slices"

	"guardian/gen"
	"guardian/internal/pick"
)

// moveRelayedRecords moves the errors that a FastCGI server sent to its proxy's log into its own.
func (g *Graph) moveRelayedRecords() {
	relayed := func(e gen.JournalEntry) bool { return e.Request != nil && e.Request.Relayed }
	for _, proxy := range g.Workloads {
		if proxy.Proxy == nil || !slices.ContainsFunc(proxy.Log, relayed) {
			continue
		}
		var own []gen.JournalEntry
		for _, e := range proxy.Log {
			if backend := g.relayedFrom(proxy, e); backend != nil {
				at := len(backend.Log)
				for at > 0 && backend.Log[at-1].Time.After(e.Time.Time) {
					at--
				}
				backend.Log = slices.Concat(backend.Log[:at], []gen.JournalEntry{e}, backend.Log[at:])
			} else {
				own = append(own, e)
			}
		}
		proxy.Log = own
	}
}

// relayedFrom returns the backend that wrote a record of a proxy's log, or nil. Apache does not name it.
func (g *Graph) relayedFrom(proxy *Workload, e gen.JournalEntry) (backend *Workload) {
	switch {
	case e.Request == nil || !e.Request.Relayed:
	case e.Request.Upstream != nil:
		backend = g.Resolve(proxy, *e.Request.Upstream).Owner
	default:
		scripts := pick.Where(proxy.Backends(), func(l *Link) bool { return l.Wire == gen.WireFastcgi })
		owners := pick.Distinct(pick.Each(scripts, func(l *Link) *Workload { return l.Owner }))
		backend = pick.Only(owners, func(w *Workload) bool { return w != nil })
	}
	if backend == proxy {
		return nil
	}
	return backend
}
