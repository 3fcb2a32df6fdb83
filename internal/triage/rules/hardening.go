package rules

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// hardeningFact returns a fact that names the unit's setting which its error, or the signal that ended it, is known to come from. The
// errors themselves name no setting, and may even name another cause.
func hardeningFact(g *topology.Graph, w *topology.Workload) Fact {
	const badSystemCall = 31
	box := g.Sandbox(w)
	c := pick.OrZero(w.CurrentComplaint())
	signal := pick.OrZero(pick.OrZero(w.Service).Signal)
	said := strings.ToLower(c.Text())
	crashedOnSignal := signal != 0 && !wasKilled(w)
	mayBeDeniedCode := crashedOnSignal || c.Kind == gen.FindingKindOomKilled || strings.Contains(said, "mprotect")
	var text string
	switch {
	case box.FiltersCalls && signal == badSystemCall:
		text = "SystemCallFilter= in its unit forbids a system call that it makes"
	case box.NoWritableCode && w.Crashed && w.Service.Result != gen.UnitFailureOutOfMemory.Result && mayBeDeniedCode:
		text = "MemoryDenyWriteExecute=yes in its unit forbids the executable memory that a JIT compiler needs"
	case box.LimitsFamilies && (strings.Contains(said, "address family") || strings.Contains(said, "eafnosupport")),
		box.ForbidsInet && slices.ContainsFunc(w.Listens, func(a gen.Address) bool { return a.Port != 0 }):
		text = "RestrictAddressFamilies= in its unit forbids a kind of socket that it needs"
	case box.PrivateNetwork && (w.NotListening() != nil || c.Links != nil):
		text = "PrivateNetwork=yes in its unit cuts it off from the host's network"
	}
	return Fact{Text: text, From: w.Subject}
}
