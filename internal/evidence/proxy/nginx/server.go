package nginx

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// listenOptions holds what the listen directives of all servers say of one address. nginx shares these options between servers.
type listenOptions struct{ ssl, http2, proxyProtocol bool }

// readServers reads the sites of an http or stream block.
func (r *reader) readServers(block proxy.Directive, outer settings) {
	r.upstreams = map[string]proxy.Directive{}
	r.maps = map[string]proxy.Directive{}
	options := map[gen.Address]listenOptions{}
	for _, d := range block.Block {
		switch d.Name {
		case "upstream":
			r.upstreams[strings.ToLower(d.Arg(0))] = d
		case "map":
			r.maps[strings.TrimPrefix(d.Arg(1), "$")] = d
		case "server":
			r.collectListenOptions(d, options)
		}
	}
	outer = r.inherit(outer, block.Block)
	r.readLogFormats(block)
	outerLog := r.ownRequestLog(block, r.defaultRequestLog())
	for _, server := range block.Block {
		if server.Name != "server" {
			continue
		}
		s := r.inherit(outer, server.Block)
		site := gen.Site{
			Names:        serverNames(server),
			Listens:      r.listens(server, s, options),
			Certificates: proxy.KeyPairs(s.certificates, s.keys),
			AccessLog:    s.accessLog,
			ErrorLog:     s.errorLog,
			Source:       server.Source(),
		}
		if block.Name == "stream" {
			r.addStream(site, server, s)
			continue
		}
		if !server.Has("ssl_certificate") && !slices.ContainsFunc(site.Listens, isNotPlainHTTP) {
			site.Certificates = nil
		}
		site.Routes = r.routes(server, s, site.Names)
		site.RequestLogs = r.requestLogs(server, outerLog)
		r.AddSite(site)
	}
}

func isNotPlainHTTP(listen gen.Address) bool {
	return listen.Wire != gen.WireHTTP
}

// addStream records a server of a stream block, unless it has only UDP.
func (r *reader) addStream(site gen.Site, server proxy.Directive, s settings) {
	if site.Listens == nil {
		return
	}
	for i := range site.Listens {
		site.Listens[i].Wire = gen.WireOther
	}
	route := gen.SiteRoute{Path: "/", Streams: true, Fixed: server.Has("return"), Restricted: s.restricted(), Source: server.Source()}
	if server.Has("proxy_pass") {
		r.addBackends(&route, server.Find("proxy_pass"), gen.WireOther, request{s, site.Names})
	}
	site.Routes = []gen.SiteRoute{route}
	r.AddSite(site)
}

// serverNames returns a server's names as gen.Site has them. It leaves out placeholders such as "_", and names with variables.
func serverNames(server proxy.Directive) (names []string) {
	for _, d := range server.Block {
		if d.Name != "server_name" {
			continue
		}
		for _, name := range d.Args {
			lower := strings.ToLower(name)
			switch {
			case strings.HasPrefix(name, "~"):
				names = append(names, name)
			case strings.Trim(name, "_-*") == "", strings.ContainsAny(name, "$!@"):
			case strings.HasPrefix(name, "."):
				names = append(names, lower[1:], "*"+lower)
			case strings.HasSuffix(name, ".*"):
				names = append(names, "~^"+strings.ReplaceAll(strings.TrimSuffix(lower, "*"), ".", `\.`))
			default:
				names = append(names, lower)
			}
		}
	}
	return names
}

func isTCPListen(d proxy.Directive) bool {
	return d.Name == "listen" && !slices.Contains(d.Args, "quic") && !slices.Contains(d.Args, "udp")
}

func (r *reader) listenAddress(d proxy.Directive) (_ gen.Address, valid bool) {
	if socket, isUnix := strings.CutPrefix(d.Arg(0), "unix:"); isUnix {
		return gen.Address{Socket: proxy.Absolute(r.prefix, socket)}, true
	}
	return proxy.ParseListen(d.Arg(0), 80)
}

// collectListenOptions adds the options of a server's listen directives to those of their addresses.
func (r *reader) collectListenOptions(server proxy.Directive, options map[gen.Address]listenOptions) {
	for _, d := range server.Block {
		if !isTCPListen(d) {
			continue
		}
		address, _ := r.listenAddress(d)
		known := options[address]
		options[address] = listenOptions{
			ssl:           known.ssl || slices.Contains(d.Args, "ssl"),
			http2:         known.http2 || slices.Contains(d.Args, "http2"),
			proxyProtocol: known.proxyProtocol || slices.Contains(d.Args, "proxy_protocol"),
		}
	}
}

// listens returns the TCP listeners of a server. One without a listen directive listens on port 80.
func (r *reader) listens(server proxy.Directive, s settings, options map[gen.Address]listenOptions) (listens []gen.Address) {
	directives := server.Block
	if !server.Has("listen") {
		directives = []proxy.Directive{{Name: "listen", Args: []string{"80"}, File: server.File, Line: server.Line}}
	}
	for _, d := range directives {
		if !isTCPListen(d) {
			continue
		}
		address, valid := r.listenAddress(d)
		if !valid {
			r.OmitListen(d.Source())
			continue
		}
		switch shared := options[address]; {
		case shared.proxyProtocol:
			address.Wire = gen.WireProxyProtocol
		case shared.ssl || s.ssl:
			address.Wire = gen.WireHTTPS
		case shared.http2:
			address.Wire = gen.WireOther
		default:
			address.Wire = gen.WireHTTP
		}
		address.Source = d.Source()
		listens = append(listens, address)
	}
	return listens
}
