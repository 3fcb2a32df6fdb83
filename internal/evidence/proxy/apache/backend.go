package apache

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// addBackends adds to a route the backend that a URL names, or the members of its balancer.
func (t *router) addBackends(route *gen.SiteRoute, url string) {
	scheme, name := proxy.SplitURL(withoutPathVariable(url))
	if scheme == "balancer" {
		t.addMembers(route, name)
	} else {
		t.addBackend(route, url, false, route.Source)
	}
}

// addMembers adds a balancer's members to a route, except those that are disabled or stopped.
func (t *router) addMembers(route *gen.SiteRoute, balancer string) {
	route.Group = balancer
	declared := false
	for _, section := range t.server.Block {
		_, name := proxy.SplitURL(section.Arg(0))
		if section.Name != "proxy" || !strings.EqualFold(name, balancer) {
			continue
		}
		declared = true
		for _, member := range section.Block {
			status := strings.ToUpper(parameter(member, "status"))
			setsFlags := !strings.HasPrefix(status, "-")
			isDisabled := setsFlags && strings.ContainsAny(status, "DS")
			if member.Name != "balancermember" || isDisabled {
				continue
			}
			isStandby := setsFlags && strings.ContainsAny(status, "HR")
			t.addBackend(route, member.Arg(0), isStandby, member.Source())
			if check := parameter(member, "hcuri"); check != "" {
				route.HealthCheck = proxy.WithoutQuery(check)
			}
		}
	}
	if !declared {
		t.OmitBackend(route.Source)
	}
}

// parameter returns the value of an argument that is written as name=value.
func parameter(d proxy.Directive, name string) string {
	return proxy.Arguments(d.Args).Last(name)
}

// addBackend adds one backend to a route. It is written as a URL, or as "unix:/path|URL".
func (t *router) addBackend(route *gen.SiteRoute, url string, backup bool, source string) {
	socket, behind, _ := strings.Cut(url, "|")
	socket, isUnix := strings.CutPrefix(socket, "unix:")
	if isUnix {
		url = behind
	}
	url = withoutPathVariable(url)
	scheme, _ := proxy.SplitURL(url)
	address, _ := proxy.ParseURL(url)
	if isUnix {
		address = gen.Address{Socket: proxy.FixedPath(t.serverRoot, socket), Wire: address.Wire}
	}
	t.AddBackend(route, gen.Backend{Address: address, Backup: backup}, source)
	route.Streams = slices.Contains([]string{"ws", "wss"}, scheme)
	switch address.Wire {
	case gen.WireFastcgi:
		route.Root = t.root
	case gen.WireHTTP, gen.WireHTTPS:
		route.DropsHost = !isOn(t.server, "proxypreservehost")
	default: // other protocols need no more
	}
}

// withoutPathVariable cuts a URL where a rewrite appends the request's path.
func withoutPathVariable(url string) string {
	for _, variable := range []string{"%{REQUEST_URI}", "$0", "$1"} {
		url, _, _ = strings.Cut(url, variable)
	}
	return url
}
