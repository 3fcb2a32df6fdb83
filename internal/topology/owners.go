package topology

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
)

// A workload that is down has no socket. These find whose a closed address is meant to be.

// meantOwner returns the workload that is meant to listen at a closed address. It tries the kinds of evidence in order of strength, and
// returns nil where two workloads fit alike.
func (g *Graph) meantOwner(client *Workload, t Target, a gen.Address) (*Workload, gen.Basis) {
	for _, evidence := range []struct {
		basis     gen.Basis
		addresses func(*Workload) []gen.Address
	}{
		{gen.BasisConfigured, configuredAddresses},
		{gen.BasisRemembered, g.rememberedAddresses},
		{gen.BasisLogged, loggedAddresses},
	} {
		owners := pick.Where(g.Workloads, func(w *Workload) bool {
			mayOwn := w != client && (evidence.basis == gen.BasisConfigured || !w.Up())
			return mayOwn && slices.ContainsFunc(evidence.addresses(w), func(own gen.Address) bool { return ownsAddress(client, t, a, w, own) })
		})
		if owners != nil {
			return likeliest(owners), evidence.basis
		}
	}
	if IsDatabase(a.Wire) {
		return pick.Only(g.Workloads, func(w *Workload) bool {
			return gen.Wire(w.Engine) == a.Wire && w.Namespace == t.Namespace && !w.Up() && len(w.Listens) == 0
		}), gen.BasisInferred
	}
	return nil, ""
}

// likeliest picks one of several owners, or none. It prefers one that has crashed to one that was retired.
func likeliest(owners []*Workload) *Workload {
	if len(owners) == 1 {
		return owners[0]
	}
	meantToRun := func(w *Workload) bool {
		return w.Running || pick.OrZero(w.Service).Wanted || pick.OrZero(w.Program).Wanted
	}
	if crashed := pick.Where(owners, func(w *Workload) bool { return w.Crashed }); crashed != nil {
		return pick.Only(crashed, func(*Workload) bool { return true })
	}
	return cmp.Or(pick.Only(owners, meantToRun), latestStopped(owners))
}

func latestStopped(owners []*Workload) *Workload {
	latest := slices.MaxFunc(owners, func(a, b *Workload) int { return a.StoppedAt.Compare(b.StoppedAt) })
	return pick.Only(owners, func(w *Workload) bool { return w.StoppedAt.Equal(latest.StoppedAt) })
}

// ownsAddress reports whether a workload's own address is the one that a client found closed.
func ownsAddress(client *Workload, t Target, a gen.Address, w *Workload, own gen.Address) bool {
	if a.Socket != "" {
		return own.Socket != "" && sameFile(client, a.Socket, &Listener{Listener: gen.Listener{Socket: own.Socket}, Workload: w})
	}
	if own.Source == publishedSource {
		return t.Namespace == "" && own.Port == t.Inside
	}
	return w.Namespace == t.Namespace && own.Port == t.Inside
}

// publishedSource marks an address of the host that a container publishes.
const publishedSource = "ports"

func configuredAddresses(w *Workload) []gen.Address {
	addresses := slices.Clip(w.Listens)
	if w.Container != nil {
		for _, binding := range w.Container.Bindings {
			addresses = append(addresses, gen.Address{Port: binding.Port, Source: publishedSource})
		}
	}
	return addresses
}

func (g *Graph) rememberedAddresses(w *Workload) (addresses []gen.Address) {
	for _, before := range g.Stack.ListenedBefore {
		if before.Of == w.Subject {
			addresses = append(addresses, before.Address)
		}
	}
	return addresses
}

// loggedAddresses returns the addresses in a workload's last "listening on" line.
func loggedAddresses(w *Workload) []gen.Address {
	for _, e := range slices.Backward(w.Log) {
		line := strings.ToLower(e.Message)
		announces := slices.ContainsFunc([]string{"listen", "running on", "running at", "started on", "serving"}, func(words string) bool {
			return strings.Contains(line, words)
		})
		if !announces {
			continue
		}
		if addresses := slices.Concat(socketsIn(e.Message), portsIn(e.Message)); addresses != nil {
			return addresses
		}
	}
	return nil
}
