package haproxy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// route returns the route to a backend that a directive names.
func (r *reader) route(name string, d proxy.Directive) gen.SiteRoute {
	backend, declared := r.backends[name]
	if !declared {
		r.OmitBackend(d.Source())
		return gen.SiteRoute{Path: "/", Source: d.Source()}
	}
	route, known := r.routes[name]
	if !known {
		route = r.readBackend(backend)
		r.routes[name] = route
	}
	route.Source = d.Source()
	return route
}

// readBackend returns the route that a backend or listen section makes, with its servers and its health check.
func (r *reader) readBackend(backend proxy.Directive) gen.SiteRoute {
	route := gen.SiteRoute{Path: "/", Group: backend.Arg(0)}
	var defaults []string
	isChecked := false
	for _, d := range backend.Block {
		switch d.Name {
		case "default-server":
			defaults = append(defaults, d.Args...)
		case "server", "server-template":
			if d.Name == "server-template" {
				d.Args = d.Args[min(1, len(d.Args)):]
			}
			d.Args = slices.Concat([]string{d.Arg(1)}, defaults, d.Args[min(2, len(d.Args)):])
			r.addServer(&route, d, backend)
			isChecked = isChecked || isSet(d, "check", "no-check")
		case "http-request":
			if d.Arg(0) == "set-header" && strings.EqualFold(d.Arg(1), "host") {
				route.DropsHost = !strings.Contains(d.Arg(2), "%[")
			}
		}
	}
	if isChecked {
		route.HealthCheck = healthCheck(backend)
	}
	acls := aclsOf(backend)
	route.Restricted = proxy.Rule{Route: route}.IsCoveredBy(guardsOf(backend, acls))
	route.Fixed = !backend.Has("server") && !backend.Has("server-template") && fixedRules(backend, acls) != nil
	return route
}

// addServer reads a server whose arguments are its address and then its options.
func (r *reader) addServer(route *gen.SiteRoute, server, backend proxy.Directive) {
	if isSet(server, "disabled", "enabled") {
		return
	}
	written := server.Arg(0)
	if bind := backend.Find("bind").Arg(0); !strings.ContainsAny(written, ":/") && strings.Contains(bind, ":") {
		written += bind[strings.LastIndexByte(bind, ':'):] // without a port, it is the one that the client connected to
	}
	address := parseAddress(written, proxy.ParseBackend)
	if root := r.global.Find("chroot").Arg(0); root != "" && address.Socket != "" {
		address.Socket = proxy.Absolute(root, "."+address.Socket)
	}
	address.Wire = serverWire(server, backend)
	r.AddBackend(route, gen.Backend{Address: address, Backup: isSet(server, "backup", "no-backup")}, server.Source())
	route.ResolvesOnce = route.ResolvesOnce || proxy.HasName(address) && option(server, "resolvers") == ""
}

// serverWire returns the protocol that HAProxy speaks to a server.
func serverWire(server, backend proxy.Directive) gen.Wire {
	sendsProxyHeader := slices.ContainsFunc(server.Args, func(word string) bool { return strings.HasPrefix(word, "send-proxy") })
	switch {
	case sendsProxyHeader:
		return gen.WireProxyProtocol
	case backend.Find("mode").Arg(0) != "http", option(server, "proto") == "h2":
		return gen.WireOther
	case option(server, "proto") == "fcgi":
		return gen.WireFastcgi
	case isSet(server, "ssl", "no-ssl"):
		return gen.WireHTTPS
	}
	return gen.WireHTTP
}

// isSet reports whether a server has the option on, and no later off that undoes it.
func isSet(server proxy.Directive, on, off string) (set bool) {
	for _, word := range server.Args {
		set = word == on || set && word != off
	}
	return set
}

// healthCheck returns the path that a backend's HTTP check asks for, or "".
func healthCheck(backend proxy.Directive) (path string) {
	sent := ""
	for _, d := range backend.Block {
		switch {
		case d.Name == "option" && d.Arg(0) == "httpchk":
			path = cmp.Or(d.Arg(2), d.Arg(1))
			if !strings.Contains(path, "/") {
				path = "/"
			}
		case d.Name == "no" && d.Arg(1) == "httpchk":
			path = ""
		case d.Name == "http-check" && d.Arg(0) == "send":
			sent = option(d, "uri")
		}
	}
	if path == "" {
		return ""
	}
	return proxy.WithoutQuery(cmp.Or(sent, path))
}
