package caddy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// jsonConfig is the part of Caddy's own config format that says what it serves.
type jsonConfig struct {
	Logging struct {
		Logs map[string]jsonLog `json:"logs"`
	} `json:"logging"`
	Apps struct {
		HTTP struct {
			HTTPPort  int64                 `json:"http_port"`
			HTTPSPort int64                 `json:"https_port"`
			Servers   map[string]jsonServer `json:"servers"`
		} `json:"http"`
		TLS struct {
			Certificates struct {
				LoadFiles []gen.KeyPair `json:"load_files"`
			} `json:"certificates"`
		} `json:"tls"`
	} `json:"apps"`
}

type jsonLog struct {
	Include []string `json:"include"`
	Writer  struct {
		Output   string `json:"output"`
		Filename string `json:"filename"`
	} `json:"writer"`
	Encoder struct {
		DurationFormat string `json:"duration_format"`
	} `json:"encoder"`
}

type jsonServer struct {
	Listen         []string    `json:"listen"`
	Routes         []jsonRoute `json:"routes"`
	TLSPolicies    []struct{}  `json:"tls_connection_policies"`
	AutomaticHTTPS struct {
		Disable bool `json:"disable"`
	} `json:"automatic_https"`
	Logs *struct {
		DefaultLogger string `json:"default_logger_name"`
	} `json:"logs"`
}

type jsonRoute struct {
	Match  []jsonMatcher `json:"match"`
	Handle []jsonHandler `json:"handle"`
}

type jsonMatcher struct {
	Host   []string                  `json:"host"`
	Path   []string                  `json:"path"`
	Others map[string]jsontext.Value `json:",embed"`
}

type jsonHandler struct {
	Handler   string      `json:"handler"`
	Routes    []jsonRoute `json:"routes"`
	Root      string      `json:"root"`
	Dynamic   *struct{}   `json:"dynamic_upstreams"`
	Upstreams []struct {
		Dial string `json:"dial"`
	} `json:"upstreams"`
	Transport struct {
		Protocol string    `json:"protocol"`
		TLS      *struct{} `json:"tls"`
	} `json:"transport"`
	HealthChecks struct {
		Active struct {
			URI  string `json:"uri"`
			Path string `json:"path"`
		} `json:"active"`
	} `json:"health_checks"`
	Headers struct {
		Request struct {
			Set struct {
				Host []string `json:"Host"`
			} `json:"set"`
		} `json:"request"`
	} `json:"headers"`
}

// readJSON records the sites of a config in JSON. After an error it uses what was decoded up to there.
func (r *reader) readJSON(text string) {
	var config jsonConfig
	if err := json.Unmarshal([]byte(text), &config, jsontext.AllowDuplicateNames(true)); err != nil {
		r.Omit("a part of "+r.Config, gen.GapInvalid)
	}
	logFile := func(name string) string {
		return proxy.LogFile(r.launch.Directory, config.Logging.Logs[name].Writer.Filename)
	}
	r.AddErrorLog(logFile("default"))
	http := config.Apps.HTTP
	for _, name := range slices.Sorted(maps.Keys(http.Servers)) {
		server := http.Servers[name]
		site := gen.Site{ErrorLog: logFile("default"), Source: r.Config}
		if server.Logs != nil {
			site.AccessLog = logFile(server.Logs.DefaultLogger)
			site.RequestLogs = r.jsonRequestLogs(config.Logging.Logs)
		}
		rules := r.jsonRules(server.Routes, scope{matches: []proxy.Match{{}}})
		hasHosts := slices.ContainsFunc(rules, func(rule proxy.Rule) bool { return rule.Hosts != nil })
		for _, written := range server.Listen {
			listen := parseNetworkAddress(written, 0, proxy.ParseListen)
			if listen == (gen.Address{}) {
				r.OmitListen(r.Config)
				continue
			}
			listen.Wire = gen.WireHTTP
			listen.Source = r.Config
			isAutomatic := !server.AutomaticHTTPS.Disable && (hasHosts || listen.Port == cmp.Or(http.HTTPSPort, 443))
			if listen.Port != cmp.Or(http.HTTPPort, 80) && (isAutomatic || len(server.TLSPolicies) > 0) {
				listen.Wire = gen.WireHTTPS
				site.Certificates = r.absolutePairs(config.Apps.TLS.Certificates.LoadFiles)
			}
			site.Listens = append(site.Listens, listen)
		}
		r.AddSitesByHost(site, rules)
	}
}

func (r *reader) absolutePairs(pairs []gen.KeyPair) (absolute []gen.KeyPair) {
	for _, pair := range pairs {
		absolute = append(absolute, proxy.KeyPairs([]string{r.fixedPath(pair.Certificate)}, []string{r.fixedPath(pair.Key)})...)
	}
	return absolute
}

// jsonRules returns the rules of some routes. A root or a login in a route without a matcher holds for those after it.
func (r *reader) jsonRules(routes []jsonRoute, outer scope) (rules []proxy.Rule) {
	for _, route := range routes {
		s := outer
		s.matches = proxy.Intersect(outer.matches, jsonMatches(route.Match))
		for _, handler := range route.Handle {
			switch handler.Handler {
			case "vars":
				s.root = cmp.Or(r.fixedPath(handler.Root), s.root)
			case "authentication":
				s.restricted = true
			case "subroute":
				rules = append(rules, r.jsonRules(handler.Routes, s)...)
			case "reverse_proxy", "file_server", "static_response", "error":
				rules = append(rules, r.jsonHandlerRules(handler, s)...)
			}
		}
		if len(route.Match) == 0 {
			outer = s
		}
	}
	return rules
}

// jsonHandlerRules returns the rules of a handler that answers requests or passes them on.
func (r *reader) jsonHandlerRules(handler jsonHandler, s scope) []proxy.Rule {
	route := gen.SiteRoute{Restricted: s.restricted, Source: r.Config}
	wire := gen.WireHTTP
	switch {
	case handler.Handler == "file_server":
		route.Root = cmp.Or(r.fixedPath(handler.Root), s.root)
	case handler.Handler != "reverse_proxy":
		route.Fixed = true
	case handler.Transport.Protocol == "fastcgi":
		wire = gen.WireFastcgi
		route.Root = s.root
	case handler.Transport.TLS != nil:
		wire = gen.WireHTTPS
	}
	for _, upstream := range handler.Upstreams {
		r.addUpstream(&route, upstream.Dial, wire)
	}
	if handler.Dynamic != nil {
		r.OmitBackend(r.Config)
	}
	route.HealthCheck = proxy.WithoutQuery(cmp.Or(handler.HealthChecks.Active.URI, handler.HealthChecks.Active.Path))
	route.DropsHost = slices.ContainsFunc(handler.Headers.Request.Set.Host, replacesHost)
	rules := proxy.Rules(route, s.matches)
	if wire == gen.WireFastcgi && len(rules) == 1 && strings.HasSuffix(rules[0].Route.Path, "*.php") {
		// This is how php_fastcgi is adapted, with a rewrite before it that sends "/" to index.php.
		rules = append(rules, proxy.Rules(route, []proxy.Match{{Hosts: rules[0].Hosts}})...)
	}
	return rules
}

// jsonMatches returns the requests that a route's matchers are for. No matcher means all requests.
func jsonMatches(matchers []jsonMatcher) (matches []proxy.Match) {
	if len(matchers) == 0 {
		return []proxy.Match{{}}
	}
	for _, matcher := range matchers {
		base := proxy.Match{Hosts: matcher.Host, Pattern: len(matcher.Others) > 0}
		matches = append(matches, proxy.Intersect([]proxy.Match{base}, pathMatches("", matcher.Path))...)
	}
	return matches
}
