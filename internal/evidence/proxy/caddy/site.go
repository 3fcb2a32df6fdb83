package caddy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// readCaddyfile reads the global options and the sites, once imports are expanded.
func (r *reader) readCaddyfile(top []proxy.Directive) {
	for i, d := range top {
		switch {
		case d.Name == "":
			r.options = d
			r.readGlobalLogs()
		case d.Block == nil:
			// A file with one site needs no braces.
			d.Block = top[i+1:]
			r.readSite(d)
			return
		default:
			r.readSite(d)
		}
	}
}

// readGlobalLogs records the logs among the global options that are not for requests.
func (r *reader) readGlobalLogs() {
	for _, d := range r.options.Block {
		if d.Name == "log" && !strings.HasPrefix(d.Find("include").Arg(0), "http.log.access") {
			r.AddErrorLog(r.logFile(d))
		}
	}
}

// logFile returns the file that a log directive writes to, or "".
func (r *reader) logFile(log proxy.Directive) string {
	if output := log.Find("output"); output.Arg(0) == "file" {
		return proxy.LogFile(r.launch.Directory, output.Arg(1))
	}
	return ""
}

// readSite records a site block. Those of its names that have the same listeners are one site.
func (r *reader) readSite(block proxy.Directive) {
	var names []string
	listens := map[string][]gen.Address{}
	for _, written := range strings.Fields(strings.ReplaceAll(strings.Join(block.Words(), " "), ",", " ")) {
		name, addresses := r.siteAddress(written, block)
		if addresses == nil {
			r.OmitListen(block.Source())
			continue
		}
		if listens[name] == nil {
			names = append(names, name)
		}
		listens[name] = append(listens[name], addresses...)
	}
	var sites []gen.Site
	for _, name := range names {
		sharesListeners := func(s gen.Site) bool { return name != "" && s.Names != nil && slices.Equal(s.Listens, listens[name]) }
		at := slices.IndexFunc(sites, sharesListeners)
		if at < 0 {
			at = len(sites)
			sites = append(sites, r.newSite(block, listens[name]))
		}
		if name != "" {
			sites[at].Names = append(sites[at].Names, name)
		}
	}
	rules := r.rules(block, scope{matches: []proxy.Match{{}}, restricted: block.Find("tls").Has("client_auth")})
	for _, site := range sites {
		r.AddSitesByHost(site, withRootRule(rules, block.Source()))
	}
}

// withRootRule adds the empty answer that Caddy gives where no rule matches. It is dropped if a rule is for "/".
func withRootRule(rules []proxy.Rule, source string) []proxy.Rule {
	return append(slices.Clip(rules), proxy.Rule{Route: gen.SiteRoute{Path: "/", Fixed: true, Source: source}})
}

func (r *reader) newSite(block proxy.Directive, listens []gen.Address) gen.Site {
	site := gen.Site{Listens: listens, AccessLog: r.logFile(block.Find("log")), Source: block.Source()}
	site.RequestLogs = r.requestLogs(block)
	if len(r.ErrorLogs) > 0 {
		site.ErrorLog = r.ErrorLogs[0]
	}
	if tls := block.Find("tls"); len(tls.Args) == 2 {
		site.Certificates = proxy.KeyPairs([]string{r.fixedPath(tls.Args[0])}, []string{r.fixedPath(tls.Args[1])})
	}
	return site
}

// fixedPath returns an absolute path, or "" for one with placeholders.
func (r *reader) fixedPath(name string) string {
	return proxy.FixedPath(r.launch.Directory, r.replaceEnv(name))
}

// replaceEnv replaces {env.NAME}, which Caddy does as it runs.
func (r *reader) replaceEnv(text string) string {
	return replaceVariables(strings.ReplaceAll(text, "{env.", "{$"), r.launch.Variable)
}

// siteAddress reads one address of a site block. A name gets HTTPS unless the scheme or the port says HTTP.
func (r *reader) siteAddress(written string, block proxy.Directive) (name string, listens []gen.Address) {
	httpPort := cmp.Or(proxy.ParsePort(r.options.Find("http_port").Arg(0)), 80)
	httpsPort := cmp.Or(proxy.ParsePort(r.options.Find("https_port").Arg(0)), 443)
	scheme, hostPort := proxy.SplitURL(written)
	defaultPort := httpsPort
	if scheme == "http" {
		defaultPort = httpPort
	}
	parent, isWildcard := strings.CutPrefix(hostPort, "*.")
	address, valid := proxy.ParseListen(parent, defaultPort)
	if !valid {
		return "", nil
	}
	name = address.Host
	if isWildcard {
		name = "*." + name
	}
	listen := gen.Address{Port: address.Port, Wire: gen.WireHTTP, Source: block.Source()}
	wantsTLS := scheme == "https" || name != "" || block.Has("tls") || address.Port == httpsPort
	if wantsTLS && scheme != "http" && address.Port != httpPort {
		listen.Wire = gen.WireHTTPS
	}
	hosts := block.Find("bind").Args
	if len(hosts) == 0 {
		hosts = r.options.Find("default_bind").Args
	}
	return name, bind(listen, hosts)
}

// bind returns a listener for each of some hosts, or one for every address if there are none.
func bind(listen gen.Address, hosts []string) (listens []gen.Address) {
	if len(hosts) == 0 {
		return []gen.Address{listen}
	}
	for _, host := range hosts {
		if bound := parseNetworkAddress(host, listen.Port, proxy.ParseListen); bound != (gen.Address{}) {
			bound.Wire = listen.Wire
			bound.Source = listen.Source
			listens = append(listens, bound)
		}
	}
	return listens
}

// parseNetworkAddress reads "host:port", "tcp/host:port" or "unix//path". It returns an empty address if it cannot.
func parseNetworkAddress(written string, defaultPort int64, parseTCP func(string, int64) (gen.Address, bool)) gen.Address {
	network, rest, hasNetwork := strings.Cut(written, "/")
	switch {
	case !hasNetwork:
		rest = written
	case strings.HasPrefix(network, "unix"):
		socket, _, _ := strings.Cut(rest, "|")
		return gen.Address{Socket: proxy.FixedPath("/", socket)}
	case !strings.HasPrefix(network, "tcp"):
		return gen.Address{}
	}
	if address, valid := parseTCP(rest, defaultPort); valid {
		return address
	}
	return gen.Address{}
}
