package rules

import (
	"path"
	"slices"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// unexposedSites finds the sites that are set up and that no visitor is led to. No probe fails on those.
func unexposedSites(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		if w.Proxy == nil || !w.Up() {
			return nil
		}
		if files := w.Proxy.NotEnabled; len(files) > 0 {
			summary := named(w.Subject) + " serves only its default site: " + phrase.FirstFew(files) + " is not enabled by a link in sites-enabled."
			step := next.Command("ls -l", path.Join(path.Dir(w.Proxy.Config), "sites-enabled"))
			return newFinding(gen.FindingKindSiteNotExposed, warning, w.Subject, summary, step)
		}
		return unpublishedSite(g, w)
	})
}

// tunnel matches the programs that bring visitors in without a port of this host.
var tunnel = lazy.Regexp(`(?i)cloudflared|tunnel|tailscale|ngrok|frpc|newt|rathole|wireguard|zerotier|netbird|\btor\b`)

// publicTunnel matches the tunnels that serve the internet, and not a private network.
var publicTunnel = lazy.Regexp(`(?i)cloudflared|ngrok|frpc|\bnewt\b|rathole|\btor\b`)

// unpublishedSite returns the finding of a named site in a container that publishes no port and that nothing else is known to lead to,
// or nil.
func unpublishedSite(g *topology.Graph, w *topology.Workload) *Finding {
	site := pick.First(w.Sites, func(s *topology.Site) bool { return s.Host != "" && s.Listening() })
	if site == nil || w.Namespace == "" || len(g.NetworkOwner(w).Bindings) > 0 || len(w.Incoming) > 0 || !g.Bridged(w) {
		return nil
	}
	mayLead := func(other *topology.Workload) bool {
		hiddenRoutes := other.Proxy != nil && (other.Container != nil || len(other.Proxy.Omissions) > 0)
		return other != w && other.Running && (hiddenRoutes || tunnel().MatchString(other.Name+" "+pick.OrZero(other.Container).Image))
	}
	if slices.ContainsFunc(g.Workloads, mayLead) {
		return nil
	}
	return newFinding(gen.FindingKindSiteNotExposed, warning, w.Subject,
		named(w.Subject)+" serves "+site.Name+", but publishes no port, and no proxy or tunnel is known to lead to it.", showMap())
}
