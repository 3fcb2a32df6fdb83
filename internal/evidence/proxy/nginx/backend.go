package nginx

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/proxy"
)

// A request is what is known of a visitor's request where a directive handles it.
type request struct {
	settings
	names []string // of the site
}

// passWire returns the protocol that is spoken to the backends of a directive such as proxy_pass, or "" for any other directive.
func passWire(d proxy.Directive) gen.Wire {
	switch d.Name {
	case "proxy_pass":
		return gen.WireHTTP
	case "fastcgi_pass":
		return gen.WireFastcgi
	case "uwsgi_pass", "scgi_pass", "grpc_pass":
		return gen.WireOther
	case "memcached_pass":
		return gen.WireMemcached
	}
	return ""
}

// addBackends adds the backends of a directive such as proxy_pass to a route.
func (r *reader) addBackends(route *gen.SiteRoute, pass proxy.Directive, wire gen.Wire, req request) {
	target := pass.Arg(0)
	for range limit.NginxVariableSteps {
		target = proxy.Expand(target, func(name string) (string, bool) { return r.variable(name, req) })
	}
	if scheme, rest, found := strings.Cut(target, "://"); found && scheme != "unix" {
		target = rest
		if wire == gen.WireHTTP && strings.EqualFold(scheme, "https") {
			wire = gen.WireHTTPS
		}
	}
	if !strings.HasPrefix(target, "unix:") {
		_, target = proxy.SplitURL(target)
		target = r.withoutPathVariable(target)
	}
	if upstream, found := r.upstreams[strings.ToLower(target)]; found {
		r.addUpstream(route, upstream, wire)
		return
	}
	added := r.addBackend(route, target, proxy.DefaultPort(wire), wire, pass)
	if added {
		route.ResolvesOnce = proxy.HasName(route.Backends[0].Address) && !strings.Contains(pass.Arg(0), "$")
	}
}

// withoutPathVariable drops a variable that follows an upstream's name or a whole port, where it can only be the path.
func (r *reader) withoutPathVariable(target string) string {
	start, _, _ := strings.Cut(target, "$")
	_, isUpstream := r.upstreams[strings.ToLower(start)]
	_, port, _ := strings.Cut(start, ":")
	if isUpstream || proxy.ParsePort(port) >= 1000 {
		return start
	}
	return target
}

// addUpstream adds the servers of an upstream block to a route, except those that are marked down.
func (r *reader) addUpstream(route *gen.SiteRoute, upstream proxy.Directive, wire gen.Wire) {
	route.Group = upstream.Arg(0)
	if upstream.Has("balancer_by_lua_block") || upstream.Has("balancer_by_lua_file") {
		r.OmitBackend(upstream.Source())
		return
	}
	for _, server := range upstream.Block {
		if server.Name != "server" || slices.Contains(server.Args, "down") {
			continue
		}
		isValid := r.addBackend(route, server.Arg(0), 80, wire, server)
		if !isValid {
			continue
		}
		added := &route.Backends[len(route.Backends)-1]
		added.Backup = slices.Contains(server.Args, "backup")
		if proxy.HasName(added.Address) && !slices.Contains(server.Args, "resolve") {
			route.ResolvesOnce = true
		}
	}
}

// addBackend adds one backend to a route, or records an omission if its address cannot be read.
func (r *reader) addBackend(route *gen.SiteRoute, target string, defaultPort int64, wire gen.Wire, d proxy.Directive) (added bool) {
	address, valid := proxy.ParseBackend(target, defaultPort)
	if socket, isUnix := strings.CutPrefix(target, "unix:"); isUnix {
		socket, _, _ = strings.Cut(socket, ":")
		address = gen.Address{Socket: proxy.FixedPath(r.prefix, socket)}
		valid = address.Socket != ""
	}
	if !valid {
		r.OmitBackend(d.Source())
		return false
	}
	address.Wire = wire
	address.Source = d.Source()
	route.Backends = append(route.Backends, gen.Backend{Address: address})
	return true
}

// variable returns the value that a variable has for an ordinary request.
func (r *reader) variable(name string, req request) (value string, found bool) {
	if value, found = req.variable(name); found {
		return value, true
	}
	switch name {
	case "request_uri", "uri", "document_uri":
		return "/", true
	case "is_args":
		return "?", true
	case "scheme":
		return "http", true
	}
	table := r.maps[name]
	if len(req.names) > 0 && slices.Contains([]string{"$host", "$http_host", "$server_name"}, table.Arg(0)) && table.Has(req.names[0]) {
		return table.Find(req.names[0]).Arg(0), true
	}
	return table.Find("default").Arg(0), table.Has("default")
}
