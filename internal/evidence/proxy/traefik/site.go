package traefik

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// A router is one of Traefik's, with where it is defined.
type router struct {
	*setting
	provider string
	protocol string // http or tcp
}

// priority returns the priority that a router sets, or else the length of its rule.
func (t router) priority() int {
	priority, _ := strconv.Atoi(t.text("priority"))
	return cmp.Or(priority, len(t.text("rule")))
}

// addSites records the sites of each entry point, with their routes in the order in which Traefik tries them.
func (r *reader) addSites() {
	var routers []router
	for _, provider := range []string{"file", "docker"} {
		for _, protocol := range []string{"http", "tcp"} {
			for _, defined := range r.providers[provider].all(protocol, "routers") {
				routers = append(routers, router{defined, provider, protocol})
			}
		}
	}
	slices.SortStableFunc(routers, func(a, b router) int { return cmp.Compare(b.priority(), a.priority()) })
	for _, t := range routers {
		for _, name := range t.list("entryPoints") {
			if r.static.at("entryPoints", name) == nil {
				r.Omit("the entry point "+name+" of the router "+t.name+" in "+t.source, gen.GapMissing)
			}
		}
	}
	for _, entry := range r.static.all("entryPoints") {
		r.addEntryPoint(entry, routers)
	}
}

// addEntryPoint records the sites of one entry point, separately for each protocol that its routers speak.
func (r *reader) addEntryPoint(entry *setting, routers []router) {
	written, network, _ := strings.Cut(entry.text("address"), "/")
	if network == "udp" {
		return
	}
	listen, valid := proxy.ParseListen(written, 0)
	if !valid {
		r.OmitListen(entry.source)
		return
	}
	listen.Source = entry.at("address").source
	rules := map[gen.Wire][]proxy.Rule{}
	for _, t := range routers {
		if r.isOnEntryPoint(t, entry) {
			wire := listenWire(t, entry)
			rules[wire] = append(rules[wire], r.rules(t, entry)...)
		}
	}
	if entry.at("http", "redirections") != nil {
		rules[gen.WireHTTP] = []proxy.Rule{{Route: gen.SiteRoute{Path: "/", Fixed: true, Source: listen.Source}}}
	}
	for _, wire := range []gen.Wire{gen.WireHTTP, gen.WireHTTPS, gen.WireOther} {
		listen.Wire = wire
		site := gen.Site{
			Listens:     []gen.Address{listen},
			AccessLog:   r.logFile("accessLog"),
			ErrorLog:    r.logFile("log"),
			RequestLogs: r.requestLogs(),
			Source:      listen.Source,
		}
		if wire == gen.WireHTTPS {
			site.Certificates = r.certificates()
		}
		if rules[wire] != nil {
			r.AddSitesByHost(site, rules[wire])
		}
	}
}

// isOnEntryPoint reports whether a router serves an entry point. One that names none is on those marked asDefault, or else on all
// but Traefik's own.
func (r *reader) isOnEntryPoint(t router, entry *setting) bool {
	if names := t.list("entryPoints"); len(names) > 0 {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, entry.name) })
	}
	if slices.ContainsFunc(r.static.all("entryPoints"), func(other *setting) bool { return other.isOn("asDefault") }) {
		return entry.isOn("asDefault")
	}
	return entry.name != "traefik"
}

func listenWire(t router, entry *setting) gen.Wire {
	switch {
	case t.protocol == "tcp":
		return gen.WireOther
	case t.isOn("tls"), entry.isOn("http", "tls"):
		return gen.WireHTTPS
	}
	return gen.WireHTTP
}

// certificates returns every certificate that the file provider names, since Traefik picks among them by the names inside.
func (r *reader) certificates() (pairs []gen.KeyPair) {
	tls := r.providers["file"].at("tls")
	for _, named := range append(slices.Clip(tls.all("certificates")), tls.at("stores", "default", "defaultCertificate")) {
		certificate := named.text("certFile")
		key := named.text("keyFile")
		if strings.Contains(key, "-----") {
			key = "" // it is the key itself, not its file
		}
		pair := gen.KeyPair{Certificate: r.launch.Absolute(certificate), Key: r.launch.Absolute(key)}
		if certificate != "" && !strings.Contains(certificate, "-----") && !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}
