package rules

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// The edits that let a server start which refuses one line of its config.

// startupEdit returns the edit of the line that a server's fatal error is about, if changing it is known to be safe.
func startupEdit(g *topology.Graph, w *topology.Workload) Remedy {
	fatal := w.CurrentComplaint()
	if fatal == nil || !fatal.Fatal {
		return Remedy{}
	}
	return cmp.Or(unknownOptionEdit(w, fatal), lostAddressEdit(g, w, fatal))
}

var (
	// unknownOption finds the name in the error of a MySQL or MariaDB that does not know an option.
	unknownOption = lazy.Regexp(`unknown (?:variable '|option '--)([\w-]+)`)
	// tuningOption matches the families of options that size buffers, caches and pools.
	tuningOption = lazy.Regexp(`^(innodb|myisam|aria|query_cache|optimizer|thread|table|key|sort|join|tmp_table|max_heap)_|` +
		`_(buffer|cache)_size$`)
	// dataOption matches those among them that say where the data is, how it is laid out, or how it is protected.
	dataOption = lazy.Regexp(`crypt|ssl|tls|secur|key_(file|man|ring)|dir|path|home|page_size|read_only|recover|flush|sync|doublewrite`)
)

// unknownOptionEdit comments out a tuning option that this version of MySQL does not have. Any other option is left to a person:
// to start without a misspelt datadir or bind_address would serve the wrong data, or serve it to the wrong people.
func unknownOptionEdit(w *topology.Workload, fatal *topology.Complaint) Remedy {
	match := unknownOption().FindStringSubmatch(fatal.Text())
	if w.Engine != gen.EngineMysql || match == nil {
		return Remedy{}
	}
	written := match[1]
	name := strings.ReplaceAll(strings.ToLower(written), "-", "_")
	if !tuningOption().MatchString(name) || dataOption().MatchString(name) {
		return Remedy{}
	}
	return configEdit(w, optionOf(w, name).Source, written, "# "+written)
}

// optionOf returns a database's option. It is empty if the option is not set.
func optionOf(w *topology.Workload, name string) gen.ServerOption {
	return pick.First(w.Options, func(o gen.ServerOption) bool { return o.Name == name })
}

// addressNotAssigned finds the error of a bind to an address that the host does not have, in glibc's words and in musl's.
var addressNotAssigned = lazy.Regexp(`(?i)cannot assign requested address|address not available`)

// lostAddressEdit has nginx or HAProxy listen at every address, in place of a public one that the host no longer has.
// A site at a private address, such as a VPN's, is left down: the edit would open it to the internet.
func lostAddressEdit(g *topology.Graph, w *topology.Workload, fatal *topology.Complaint) Remedy {
	takesWildcard := w.Engine == gen.EngineNginx || w.Engine == gen.EngineHaproxy
	if !takesWildcard || w.Proxy == nil || w.Within != nil || !addressNotAssigned().MatchString(fatal.Text()) || movesAddresses(g) {
		return Remedy{}
	}
	var lost []gen.Address
	for _, site := range w.Proxy.Sites {
		lost = append(lost, pick.Where(site.Listens, func(a gen.Address) bool {
			return strings.Contains(fatal.Text(), a.Host+":") && isPublicIPv4(a.Host) && !slices.Contains(g.Stack.Addresses, a.Host)
		})...)
	}
	lost = pick.Distinct(lost)
	if len(lost) != 1 || g.ListenersOn("", lost[0].Port) != nil { // one edit changes one line, and needs the port to be free
		return Remedy{}
	}
	sharesPort := func(site gen.Site) bool {
		return slices.ContainsFunc(site.Listens, func(a gen.Address) bool { return a.Port == lost[0].Port && a.Host != lost[0].Host })
	}
	needsOwnAddress := func(site gen.Site) bool { return len(site.Names) == 0 && slices.Contains(site.Listens, lost[0]) }
	if slices.ContainsFunc(w.Proxy.Sites, needsOwnAddress) && slices.ContainsFunc(w.Proxy.Sites, sharesPort) {
		return Remedy{}
	}
	return configEdit(w, lost[0].Source, lost[0].Host, "0.0.0.0")
}

// movesAddresses reports whether a failover daemon is set up, which gives an address to one host at a time.
func movesAddresses(g *topology.Graph) bool {
	return g.Unit("keepalived.service") != nil || g.Unit("pacemaker.service") != nil
}

func isPublicIPv4(host string) bool {
	carrierGrade := netip.MustParsePrefix("100.64.0.0/10") // which Tailscale uses too
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Is4() && ip.IsGlobalUnicast() && !ip.IsPrivate() && !carrierGrade.Contains(ip)
}
