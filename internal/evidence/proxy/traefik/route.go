package traefik

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// restrictingMiddlewares ask for a login or certain addresses.
var restrictingMiddlewares = []string{"basicAuth", "digestAuth", "forwardAuth", "ipAllowList", "ipWhiteList"}

// A routeBuilder follows a router's services and middlewares, which may name others.
type routeBuilder struct {
	*reader
	router  router
	isPlain bool // the router is reached without TLS
	route   gen.SiteRoute
	visited map[*setting]bool
}

// rules returns the routes of a router on an entry point.
func (r *reader) rules(t router, entry *setting) []proxy.Rule {
	source := t.source + " (router " + t.name + ")"
	matches, valid := parseRule(t.text("rule"))
	if !valid {
		r.Omit("the rule in "+source, gen.GapInvalid)
		return nil
	}
	b := routeBuilder{reader: r, router: t, isPlain: listenWire(t, entry) == gen.WireHTTP, visited: map[*setting]bool{}}
	b.route = gen.SiteRoute{Group: t.text("service"), Streams: t.protocol == "tcp", Source: source}
	for _, name := range slices.Concat(entry.list("http", "middlewares"), t.list("middlewares")) {
		b.addMiddleware(name, t.provider)
	}
	if !b.route.Fixed {
		b.addService(t.text("service"), t.provider, false)
	}
	return proxy.Rules(b.route, matches)
}

// find looks up a service or middleware by a name such as auth or auth@file. It returns nil for one that it has returned before, so
// that a cycle ends.
func (b *routeBuilder) find(kind, written, provider string) (_ *setting, itsProvider string) {
	name, named, _ := strings.Cut(written, "@")
	provider = cmp.Or(named, provider)
	found := b.providers[provider].at(b.router.protocol, kind+"s", name)
	if found == nil {
		b.Omit(strings.TrimSpace("the "+kind+" "+written)+" in "+b.route.Source, gen.GapMissing)
	}
	if b.visited[found] {
		return nil, provider
	}
	b.visited[found] = true
	return found, provider
}

// addMiddleware records whether a middleware, or any in its chain, restricts or redirects requests.
func (b *routeBuilder) addMiddleware(name, provider string) {
	if strings.HasSuffix(name, "@internal") {
		return
	}
	middleware, provider := b.find("middleware", name, provider)
	for _, inner := range middleware.list("chain", "middlewares") {
		b.addMiddleware(inner, provider)
	}
	if slices.ContainsFunc(restrictingMiddlewares, func(kind string) bool { return middleware.at(kind) != nil }) {
		b.route.Restricted = true
	}
	redirectsToTLS := b.isPlain && middleware.text("redirectScheme", "scheme") == "https"
	if redirectsToTLS || proxy.MatchesEveryPath(middleware.text("redirectRegex", "regex")) {
		b.route.Fixed = true
	}
}

// addService adds the servers of a service to the route, and those of the services that it names.
func (b *routeBuilder) addService(name, provider string, backup bool) {
	if strings.HasSuffix(name, "@internal") {
		b.route.Fixed = true
		return
	}
	service, provider := b.find("service", name, provider)
	balancer := service.at("loadBalancer")
	for _, server := range balancer.all("servers") {
		address, valid := proxy.ParseURL(cmp.Or(server.text("url"), server.text("address")))
		if !valid {
			address = gen.Address{}
		}
		if b.router.protocol == "tcp" {
			address.Wire = gen.WireOther
		}
		b.route.Streams = b.route.Streams || address.Wire == gen.WireOther
		b.AddBackend(&b.route, gen.Backend{Address: address, Backup: backup}, server.source)
	}
	b.route.DropsHost = b.route.DropsHost || balancer.isOff("passHostHeader")
	b.route.HealthCheck = cmp.Or(b.route.HealthCheck, proxy.WithoutQuery(balancer.text("healthCheck", "path")))
	for _, weighted := range service.all("weighted", "services") {
		b.addService(weighted.text("name"), provider, backup)
	}
	if main := cmp.Or(service.text("mirroring", "service"), service.text("failover", "service")); main != "" {
		b.addService(main, provider, backup)
	}
	if fallback := service.text("failover", "fallback"); fallback != "" {
		b.addService(fallback, provider, true)
	}
}
