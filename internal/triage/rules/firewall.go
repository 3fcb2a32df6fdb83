package rules

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/packet"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func hasRules(g *topology.Graph) bool { return g.Firewall.Read && g.Firewall.Gap == nil }

// firewallBlocks finds the rules that keep visitors from a site, or a failing workload from an address.
func firewallBlocks(g *topology.Graph) (found []*Finding) {
	if !hasRules(g) {
		return nil
	}
	for _, webPort := range neededWebPorts(g) {
		found = append(found, closedWebPort(g, webPort)...)
	}
	for _, l := range troubledLinks(g) {
		if fate := g.FollowLink(l); fate.Blocked() {
			f := blockedBy(g, fate, l.Node, "the connections of "+l.From.Name+" to "+topology.FormatAddress(l.Address))
			f.Role = IfCause
			f.Users = []gen.Subject{l.From.Subject}
			if l.From.Namespace == "" && l.Owner != nil && l.Owner.Up() { // Guardian's own probe meets the same rule
				f.Users = append(f.Users, l.Owner.Subject)
			}
			found = append(found, f)
		}
	}
	return found
}

// neededWebPorts returns the ports that visitors cannot do without. They need none where a tunnel brings them, and not port 80 beside an
// open 443.
func neededWebPorts(g *topology.Graph) []*topology.WebPort {
	const httpPort, httpsPort = 80, 443
	webPorts := g.WebPorts()
	if webPorts == nil || slices.ContainsFunc(g.Workloads, func(w *topology.Workload) bool {
		return w.Running && publicTunnel().MatchString(w.Name+" "+pick.OrZero(w.Container).Image)
	}) {
		return nil
	}
	secure := pick.First(webPorts, func(d *topology.WebPort) bool { return d.Port == httpsPort })
	for _, plain := range webPorts {
		if plain.Port == httpPort && secure != nil {
			plain.Sites = pick.Where(plain.Sites, func(site *topology.Site) bool {
				return site.Host != "" && !slices.ContainsFunc(secure.Sites, func(other *topology.Site) bool { return other.Subject == site.Subject })
			})
		}
	}
	return pick.Where(webPorts, func(d *topology.WebPort) bool { return len(d.Sites) > 0 })
}

// closedWebPort returns the findings about a web port that the firewall closes to strangers. A rule that lets some in to that very port is
// taken as a sign that the site is meant for only a few, and gives none.
func closedWebPort(g *topology.Graph, webPort *topology.WebPort) []*Finding {
	fate := g.FollowVisitor(webPort, topology.Stranger)
	if !fate.Blocked() || g.FollowVisitor(webPort, topology.Invited).MayPass {
		return nil
	}
	port := topology.PortSubject("", webPort.Port)
	f := blockedBy(g, fate, port, "visitors' connections to "+PlaceInWords(port))
	if g.FollowVisitor(webPort, topology.Anyone).MayPass {
		f.Severity = warning
		return []*Finding{f.fact("Only addresses or interfaces that it trusts with every port can reach " + webPort.Sites[0].Name)}
	}
	found := []*Finding{f}
	for _, site := range webPort.Sites {
		lost := siteDown(site, "cannot be reached from other machines")
		lost.Via = []topology.Edge{{To: port, Kind: gen.EdgeKindUses, Basis: gen.BasisConfigured}}
		found = append(found, lost)
	}
	return found
}

// troubledLinks returns the links of the workloads that show some trouble. A firewall may well close a way that nothing needs.
func troubledLinks(g *topology.Graph) (links []*topology.Link) {
	for _, w := range g.Workloads {
		if w.Failing == nil && w.Complaints == nil && !w.Crashed {
			continue
		}
		links = slices.Concat(links, w.Links, w.Backends())
		for _, c := range w.Complaints {
			links = append(links, c.Links...)
		}
	}
	return pick.Distinct(links)
}

// blockedBy returns the finding of a firewall that drops some connections to a port.
func blockedBy(g *topology.Graph, fate packet.Fate, port gen.Subject, what string) *Finding {
	chain := fate.Drop.Chain
	step := next.Command("sudo nft -a list chain", append(strings.Fields(chain.Table), chain.Name)...)
	if program, table, _ := strings.Cut(chain.Table, " "); isIptables(program) {
		step = next.Command("sudo "+program+" -t", table)
		step = next.Command(*step.Command+" -S", chain.Name)
	}
	manager := managerOf(g, chain)
	if manager.status != "" {
		step = next.Command(manager.status)
	}
	f := newFinding(gen.FindingKindFirewallBlocks, critical, port, "The firewall ("+manager.name+") drops "+what+".", step)
	return f.fact(placeInWords(fate.Drop))
}

// placeInWords names the rule or the policy that a packet met.
func placeInWords(at *packet.Place) string {
	chain := fmt.Sprintf("chain %s of %s", at.Chain.Name, at.Chain.Table)
	if at.Rule == nil {
		return "No rule accepts them, and the policy of " + chain + " is to drop"
	}
	return "In " + chain + ": " + at.Rule.Text
}

// A manager is the program that wrote a chain, and its own way to list the rules.
type manager struct{ name, status string }

// managerOf works out which program wrote a chain.
func managerOf(g *topology.Graph, chain *gen.FirewallChain) manager {
	jumpsToUFW := slices.ContainsFunc(chain.Rules, func(r gen.FirewallRule) bool { return strings.HasPrefix(r.Target, "ufw") })
	switch {
	case strings.Contains(chain.Table+chain.Name, "f2b"):
		return manager{"fail2ban", "sudo fail2ban-client banned"}
	case strings.HasPrefix(chain.Name, "ufw"), jumpsToUFW && slices.ContainsFunc(g.Firewall.Chains, isUFWsOwn):
		return manager{"ufw", "sudo ufw status verbose"}
	case strings.HasSuffix(chain.Table, " firewalld"):
		return manager{"firewalld", "sudo firewall-cmd --list-all"}
	case isIptables(chain.Table):
		return manager{name: "iptables"}
	}
	return manager{name: "nftables"}
}

func isIptables(table string) bool {
	return strings.HasPrefix(table, "iptables") || strings.HasPrefix(table, "ip6tables")
}

// isUFWsOwn reports whether a chain is one that ufw has only while it is on. It leaves others behind.
func isUFWsOwn(c gen.FirewallChain) bool { return c.Name == "ufw-user-input" }

// dockerRules finds that Docker's chains have been flushed from the firewall.
func dockerRules(g *topology.Graph) []*Finding {
	containers := pick.Where(bridgedContainers(g), func(w *topology.Workload) bool { return topology.IsDockers(w.Container) })
	byFlag := slices.ContainsFunc(pick.OrZero(g.Unit(dockerUnit)).Processes, func(p gen.Process) bool {
		return strings.Contains(p.Title, "--iptables=false")
	})
	if !hasRules(g) || containers == nil || g.Firewall.DockerWritesNone || byFlag || g.HasDockerRules() {
		return nil
	}
	f := newFinding(gen.FindingKindDockerRulesGone, warning, topology.UnitSubject(dockerUnit),
		"Docker's chains are gone from the firewall, so its containers cannot reach other machines, and no new port can be published.",
		next.Command("sudo systemctl restart", dockerUnit))
	f.Users = cutOffContainers(containers)
	return []*Finding{f.fact("A flush of iptables or nftables deletes them, and Docker writes them again only when it starts")}
}

func firewallGaps(g *topology.Graph) (gaps []Gap) {
	if !g.Firewall.Read {
		return nil
	}
	webPorts := neededWebPorts(g)
	switch gap := pick.OrZero(g.Firewall.Gap); {
	case gap == gen.GapMissing, gap != "" && webPorts == nil:
		return nil
	case gap == gen.GapDenied:
		const why = "Its rules can be read only by root, or with CAP_NET_ADMIN."
		return []Gap{gapIn(gen.UncheckedAreaFirewall, "firewall", why).detailIf(true)}
	case gap != "":
		return []Gap{gapIn(gen.UncheckedAreaFirewall, "firewall", classify.WhyUnread(gap)).neededIf(neverEnded(gap)).detailIf(isPermanent(gap))}
	}
	if gap := pick.OrZero(g.Firewall.Gap6); gap != "" && gap != gen.GapMissing {
		gaps = append(gaps, gapIn(gen.UncheckedAreaFirewall, "firewall for IPv6", classify.WhyUnread(gap)).detailIf(true))
	}
	undecided := func(what string, fate packet.Fate) {
		if fate.Undecided() && fate.Doubt != nil {
			why := "Its rules are too complex to decide. " + placeInWords(fate.Doubt)
			gaps = append(gaps, gapIn(gen.UncheckedAreaFirewall, "firewall for "+what, why).detailIf(true))
		}
	}
	for _, webPort := range webPorts {
		undecided(fmt.Sprint("port ", webPort.Port), g.FollowVisitor(webPort, topology.Stranger))
	}
	failing := pick.Where(troubledLinks(g), func(l *topology.Link) bool { return l.From != nil && l.From.Failing != nil })
	for _, l := range pick.AtMost(failing, limit.UndecidedFirewallLinks) {
		undecided(topology.FormatAddress(l.Address), g.FollowLink(l))
	}
	return gaps
}
