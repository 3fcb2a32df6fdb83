package caddy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// A scope is what a block passes on to the directives inside it.
type scope struct {
	matches    []proxy.Match
	matchers   map[string]proxy.Directive // by their names with the @
	stripped   string                     // what handle_path has cut from the start of the path
	root       string
	restricted bool
	streams    bool
}

// handlerOrder is the order in which Caddy tries the directives that answer a request, outside a route block.
var handlerOrder = []string{
	"redir", "handle", "handle_path", "route", "error", "respond", "metrics", "abort",
	"reverse_proxy", "php_fastcgi", "php_server", "php", "file_server",
}

// rules returns the routes of a block, in the order in which Caddy tries them.
func (r *reader) rules(block proxy.Directive, outer scope) (rules []proxy.Rule) {
	s, guards := r.enter(block, outer)
	handlers := slices.DeleteFunc(slices.Clone(block.Block), func(d proxy.Directive) bool { return !slices.Contains(handlerOrder, d.Name) })
	if block.Name != "route" {
		slices.SortStableFunc(handlers, func(a, b proxy.Directive) int {
			return cmp.Or(rank(a)-rank(b), specificity(b)-specificity(a))
		})
	}
	for _, d := range handlers {
		inner, rest := s.narrow(d)
		rules = append(rules, r.handlerRules(d, rest, inner)...)
	}
	for i, rule := range rules {
		if rule.IsCoveredBy(guards) {
			rules[i].Route.Restricted = true
		}
	}
	return rules
}

// rank returns a directive's position in handlerOrder. handle_path ranks with handle.
func rank(d proxy.Directive) int {
	return slices.Index(handlerOrder, strings.TrimSuffix(d.Name, "_path"))
}

// specificity returns a number that is higher for a directive with a longer path, and lowest for one without a matcher.
func specificity(d proxy.Directive) int {
	matcher, _ := splitMatcher(d)
	if strings.HasPrefix(matcher, "@") {
		return 1
	}
	return len(matcher)
}

// enter returns the scope inside a block, and the requests for which the block asks for a login or certain addresses.
func (r *reader) enter(block proxy.Directive, s scope) (_ scope, guards []proxy.Match) {
	outerMatchers := s.matchers
	s.matchers = map[string]proxy.Directive{}
	maps.Copy(s.matchers, outerMatchers)
	for _, d := range block.Block {
		if strings.HasPrefix(d.Name, "@") {
			s.matchers[d.Name] = d
		}
	}
	for _, d := range block.Block {
		matcher, rest := splitMatcher(d)
		switch d.Name {
		case "root":
			if matcher == "" && len(rest) > 0 {
				s.root = r.fixedPath(rest[0])
			}
		case "basic_auth", "basicauth", "forward_auth":
			guards = append(guards, s.matchesOf(matcher)...)
		case "respond", "abort", "error":
			if excludesSomeAddresses(s.matchers[matcher]) {
				guards = append(guards, s.matchesOf(matcher)...)
			}
		}
	}
	return s, guards
}

// handlerRules returns the routes of one directive, whose arguments after the matcher are rest.
func (r *reader) handlerRules(d proxy.Directive, rest []string, s scope) []proxy.Rule {
	route := gen.SiteRoute{Restricted: s.restricted, Streams: s.streams, Source: d.Source()}
	switch d.Name {
	case "handle_path":
		s.stripped += strings.TrimRight(d.Arg(0), "/*")
		return r.rules(d, s)
	case "handle", "route":
		return r.rules(d, s)
	case "reverse_proxy", "php_fastcgi":
		r.addUpstreams(&route, d, rest)
	case "file_server", "php_server", "php":
	default:
		route.Fixed = true
	}
	if d.Name != "reverse_proxy" && !route.Fixed {
		route.Root = cmp.Or(r.fixedPath(d.Find("root").Arg(0)), s.root)
	}
	return proxy.Rules(route, s.matches)
}

// addUpstreams reads a reverse_proxy or php_fastcgi directive.
func (r *reader) addUpstreams(route *gen.SiteRoute, d proxy.Directive, upstreams []string) {
	upstreams = slices.Clone(upstreams)
	for _, option := range d.Block {
		switch option.Name {
		case "to":
			upstreams = append(upstreams, option.Args...)
		case "dynamic":
			r.OmitBackend(option.Source())
		case "health_uri", "health_path":
			route.HealthCheck = proxy.WithoutQuery(option.Arg(0))
		case "header_up":
			route.DropsHost = route.DropsHost || strings.EqualFold(option.Arg(0), "Host") && replacesHost(option.Arg(1))
		}
	}
	transport := d.Find("transport")
	wire := gen.WireHTTP
	switch {
	case d.Name == "php_fastcgi", transport.Arg(0) == "fastcgi":
		wire = gen.WireFastcgi
	case transport.Has("proxy_protocol"):
		wire = gen.WireProxyProtocol
	case slices.Equal(transport.Find("versions").Args, []string{"h2c"}):
		wire = gen.WireOther
	case slices.ContainsFunc(transport.Block, func(option proxy.Directive) bool { return strings.HasPrefix(option.Name, "tls") }):
		wire = gen.WireHTTPS
	}
	for _, upstream := range strings.Fields(strings.Join(upstreams, " ")) {
		r.addUpstream(route, upstream, wire)
	}
}

// replacesHost reports whether a value for the Host header is not the visitor's.
func replacesHost(value string) bool {
	return !slices.Contains([]string{"{host}", "{hostport}", "{http.request.host}", "{http.request.hostport}"}, value)
}

// addUpstream adds one upstream to a route. Its scheme may override the protocol of the transport.
func (r *reader) addUpstream(route *gen.SiteRoute, written string, wire gen.Wire) {
	written = r.replaceEnv(written)
	if strings.HasPrefix(written, "h2c://") || strings.HasPrefix(written, "unix+h2c/") {
		wire = gen.WireOther
		route.Streams = true
	}
	if strings.Contains(written, "://") {
		var scheme string
		scheme, written = proxy.SplitURL(written)
		if scheme == "https" {
			wire = gen.WireHTTPS
		}
	}
	address := parseNetworkAddress(written, proxy.DefaultPort(wire), proxy.ParseBackend)
	address.Wire = wire
	r.AddBackend(route, gen.Backend{Address: address}, route.Source)
}
