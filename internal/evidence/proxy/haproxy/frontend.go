package haproxy

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// readFrontend records a site for each host that a frontend or listen section tells apart, and one for all others.
func (r *reader) readFrontend(frontend proxy.Directive) {
	site := gen.Site{RequestLogs: r.requestLogs(frontend), Source: frontend.Source()}
	isHTTP := frontend.Find("mode").Arg(0) == "http"
	for _, d := range frontend.Block {
		if d.Name == "bind" {
			r.addBind(&site, d, isHTTP)
		}
	}
	acls := aclsOf(frontend)
	rules := slices.Concat(fixedRules(frontend, acls), r.backendRules(frontend, acls))
	guards := guardsOf(frontend, acls)
	for i, rule := range rules {
		rules[i].Route.Streams = rule.Route.Streams || !isHTTP
		rules[i].Route.Restricted = rule.Route.Restricted || asksForCertificate(frontend) || rule.IsCoveredBy(guards)
	}
	r.AddSitesByHost(site, rules)
}

// addBind adds the listeners and the certificates of a bind line to a site.
func (r *reader) addBind(site *gen.Site, bind proxy.Directive, isHTTP bool) {
	wire := gen.WireHTTP
	switch {
	case slices.Contains(bind.Args, "accept-proxy"):
		wire = gen.WireProxyProtocol
	case !isHTTP || option(bind, "proto") == "h2":
		wire = gen.WireOther
	case slices.Contains(bind.Args, "ssl"):
		wire = gen.WireHTTPS
	}
	for written := range strings.SplitSeq(bind.Arg(0), ",") {
		if strings.HasPrefix(written, "quic") {
			continue
		}
		address := parseAddress(written, proxy.ParseListen)
		if address == (gen.Address{}) {
			r.OmitListen(bind.Source())
			continue
		}
		address.Wire = wire
		address.Source = bind.Source()
		site.Listens = append(site.Listens, address)
	}
	base := proxy.Absolute(r.launch.Directory, r.global.Find("crt-base").Arg(0))
	if base == "" {
		base = r.launch.Directory
	}
	for _, written := range proxy.Arguments(bind.Args).All("crt") {
		pair := gen.KeyPair{Certificate: proxy.FixedPath(base, written)}
		isFile := pair.Certificate != "" && !strings.HasSuffix(written, "/") && !strings.HasPrefix(written, "@")
		if isFile && !slices.Contains(site.Certificates, pair) {
			site.Certificates = append(site.Certificates, pair)
		}
	}
}

// option returns the word after a keyword on a line, or "".
func option(d proxy.Directive, keyword string) string {
	return proxy.Arguments(d.Args).Last(keyword)
}

// parseAddress reads an address, whose port follows the last colon even in IPv6. It returns an empty one if it cannot.
func parseAddress(written string, parseTCP func(string, int64) (gen.Address, bool)) gen.Address {
	family, rest, hasFamily := strings.Cut(written, "@")
	if !hasFamily {
		family, rest = "", written
	}
	if family == "unix" || strings.HasPrefix(rest, "/") {
		return gen.Address{Socket: proxy.FixedPath("/", rest)}
	}
	colon := strings.LastIndexByte(rest, ':')
	if colon < 0 || strings.HasPrefix(family, "abns") {
		return gen.Address{}
	}
	address, valid := parseTCP("["+strings.Trim(rest[:colon], "[]")+"]"+rest[colon:], 0)
	if !valid {
		return gen.Address{}
	}
	return address
}

// asksForCertificate reports whether any bind line of a frontend requires a client certificate.
func asksForCertificate(frontend proxy.Directive) bool {
	return slices.ContainsFunc(frontend.Block, func(d proxy.Directive) bool { return d.Name == "bind" && option(d, "verify") == "required" })
}

// fixedRules returns the redirects and answers of a section, which go before its backends.
func fixedRules(section proxy.Directive, acls acls) (rules []proxy.Rule) {
	for _, d := range section.Block {
		route := gen.SiteRoute{Fixed: true, Source: d.Source()}
		switch {
		case d.Name == "redirect", d.Name == "http-request" && slices.Contains([]string{"redirect", "return", "use-service"}, d.Arg(0)):
			rules = append(rules, proxy.Rules(route, acls.matches(d))...)
		case d.Name == "monitor-uri":
			rules = append(rules, proxy.Rules(route, []proxy.Match{{Path: d.Arg(0)}})...)
		case d.Name == "stats" && d.Arg(0) == "uri":
			route.Restricted = slices.ContainsFunc(section.Block, func(d proxy.Directive) bool { return d.Name == "stats" && d.Arg(0) == "auth" })
			rules = append(rules, proxy.Rules(route, []proxy.Match{{Path: proxy.WithoutQuery(d.Arg(1))}})...)
		}
	}
	return rules
}

// backendRules returns a rule for each use_backend, and then one for the default backend or the section's own servers.
func (r *reader) backendRules(frontend proxy.Directive, acls acls) (rules []proxy.Rule) {
	for _, d := range frontend.Block {
		if d.Name != "use_backend" {
			continue
		}
		route := r.route(d.Arg(0), d)
		route.Streams = route.Streams || acls.testsUpgrade(d)
		rules = append(rules, proxy.Rules(route, acls.matches(d))...)
	}
	switch fallback := frontend.Find("default_backend"); {
	case frontend.Has("server"), frontend.Has("server-template"):
		rules = append(rules, proxy.Rule{Route: r.route(frontend.Arg(0), frontend)})
	case fallback.Name != "":
		rules = append(rules, proxy.Rule{Route: r.route(fallback.Arg(0), fallback)})
	}
	return rules
}

// guardsOf returns the requests for which a section asks for a login or certain addresses.
func guardsOf(section proxy.Directive, acls acls) (guards []proxy.Match) {
	for _, d := range section.Block {
		isRequestRule := d.Name == "http-request" || d.Name == "tcp-request"
		refuses := slices.Contains(d.Args, "deny") || slices.Contains(d.Args, "reject")
		// A refusal of some clients, such as those over a rate limit, leaves the route open to the rest.
		if isRequestRule && (d.Arg(0) == "auth" || refuses && acls.admitsOnlySome(d)) {
			guards = append(guards, acls.matches(d)...)
		}
	}
	return guards
}
