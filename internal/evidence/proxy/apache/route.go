package apache

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
)

// A router collects the routes of one server. Apache tries rewrites, then ProxyPass, then redirects, and then files.
type router struct {
	*reader
	server proxy.Directive
	root   string

	rewrites, passes, redirects, handlers []gen.SiteRoute
	conditions                            []proxy.Directive // the RewriteCond lines before the next RewriteRule
}

// routes returns the routes of a server, in the order in which Apache tries them. One of them is for "/".
func (r *reader) routes(server proxy.Directive) []gen.SiteRoute {
	t := &router{reader: r, server: server, root: proxy.FixedPath(r.serverRoot, server.Find("documentroot").Arg(0))}
	for _, d := range server.Block {
		t.add(d)
	}
	routes := slices.Concat(t.rewrites, t.passes, t.redirects)
	for i := range routes {
		isShadowed := slices.ContainsFunc(routes[:i], func(earlier gen.SiteRoute) bool { return covers(earlier, routes[i].Path) })
		routes[i].Pattern = routes[i].Pattern || isShadowed
	}
	if !slices.ContainsFunc(routes, func(route gen.SiteRoute) bool { return covers(route, "/") }) {
		routes = append(routes, t.filesRoute())
	}
	routes = append(routes, t.handlers...)
	for i := range routes {
		routes[i].Restricted = t.restricted(routes[i])
	}
	return routes
}

// covers reports whether a route takes every request for a path.
func covers(route gen.SiteRoute, requested string) bool {
	return !route.Pattern && strings.HasPrefix(requested, route.Path)
}

// newRoute returns a route for a path or a pattern. A pattern that matches every path becomes "/".
func newRoute(written string, isPattern bool, d proxy.Directive) gen.SiteRoute {
	if isPattern && proxy.MatchesEveryPath(written) {
		written, isPattern = "/", false
	}
	return gen.SiteRoute{Path: written, Pattern: isPattern || !strings.HasPrefix(written, "/"), Source: d.Source()}
}

// add records the route that a directive makes, if it makes one.
func (t *router) add(d proxy.Directive) {
	switch d.Name {
	case "proxypass", "proxypassmatch":
		t.addPass(newRoute(d.Arg(0), d.Name == "proxypassmatch", d), d.Arg(1))
	case "redirect", "redirectmatch", "redirectpermanent", "redirecttemp":
		t.addRedirect(d)
	case "rewritecond":
		t.conditions = append(t.conditions, d)
	case "rewriterule":
		t.addRewrite(d)
		t.conditions = nil
	case "location", "locationmatch":
		t.addLocation(d)
	case "addhandler":
		t.addHandler(newRoute(d.Arg(1), true, d), d.Arg(0))
	case "files", "filesmatch":
		t.addFilesHandler(d, d.Arg(len(d.Args)-1))
	case "directory":
		if t.holdsRoot(d) {
			t.addDirectory(d)
		}
	}
}

// addPass records a ProxyPass. The URL "!" keeps the path from being passed on.
func (t *router) addPass(route gen.SiteRoute, url string) {
	if url == "!" {
		route.Root = t.root
	} else {
		t.addBackends(&route, url)
	}
	t.passes = append(t.passes, route)
}

func (t *router) addRedirect(d proxy.Directive) {
	written := d.Arg(0)
	if proxy.ParsePort(written) != 0 || slices.Contains([]string{"permanent", "temp", "seeother", "gone"}, strings.ToLower(written)) {
		written = d.Arg(1)
	}
	route := newRoute(written, d.Name == "redirectmatch", d)
	route.Fixed = true
	t.redirects = append(t.redirects, route)
}

// addLocation records a Location section that passes requests on or redirects them.
func (t *router) addLocation(location proxy.Directive) {
	isPattern := location.Name == "locationmatch" || location.Arg(0) == "~"
	route := newRoute(location.Arg(len(location.Args)-1), isPattern, location)
	handler := location.Find("sethandler").Arg(0)
	url := cmp.Or(location.Find("proxypass").Arg(0), location.Find("proxypassmatch").Arg(0))
	if behind, isProxy := strings.CutPrefix(handler, "proxy:"); isProxy {
		url = behind
	}
	switch {
	case url != "":
		// Of several locations the last that matches counts, and it goes before a ProxyPass outside them.
		earlier := t.passes
		t.passes = nil
		t.addPass(route, url)
		t.passes = append(t.passes, earlier...)
	case location.Has("redirect"):
		route.Fixed = true
		t.redirects = append(t.redirects, route)
	}
}

// addDirectory reads the handlers for scripts in a Directory section.
func (t *router) addDirectory(directory proxy.Directive) {
	for _, d := range directory.Block {
		if d.Name == "files" || d.Name == "filesmatch" || d.Name == "addhandler" {
			t.add(d)
		}
	}
}

// addFilesHandler records the handlers in a Files section, and in the If sections inside it.
func (t *router) addFilesHandler(section proxy.Directive, pattern string) {
	for _, d := range section.Block {
		switch d.Name {
		case "sethandler":
			t.addHandler(gen.SiteRoute{Path: pattern, Pattern: true, Source: d.Source()}, d.Arg(0))
		case "if":
			t.addFilesHandler(d, pattern)
		}
	}
}

// addHandler records where scripts go. A later handler for PHP replaces an earlier one, as a site's own replaces the server's.
func (t *router) addHandler(route gen.SiteRoute, handler string) {
	url, isProxy := strings.CutPrefix(handler, "proxy:")
	if isForPHP(route) && (isProxy || handler == "application/x-httpd-php") {
		t.handlers = slices.DeleteFunc(t.handlers, isForPHP)
	}
	if isProxy {
		t.addBackends(&route, url)
		t.handlers = append(t.handlers, route)
	}
}

func isForPHP(route gen.SiteRoute) bool {
	return route.Pattern && (strings.Contains(route.Path, "php") || strings.Contains(route.Path, "ph("))
}

// filesRoute returns the route for "/" of a server that serves its document root. It has PHP's backends if index.php is an index.
func (t *router) filesRoute() gen.SiteRoute {
	route := gen.SiteRoute{Path: "/", Root: t.root, Source: t.server.Source()}
	scripts := slices.Concat(t.passes, t.handlers)
	if at := slices.IndexFunc(scripts, isForPHP); at >= 0 && hasPHPIndex(t.server.Block) {
		route.Backends = scripts[at].Backends
		route.Group = scripts[at].Group
	}
	return route
}

func hasPHPIndex(block []proxy.Directive) bool {
	return slices.ContainsFunc(block, func(d proxy.Directive) bool {
		return d.Name == "directoryindex" && slices.ContainsFunc(d.Args, func(name string) bool { return path.Base(name) == "index.php" }) ||
			hasPHPIndex(d.Block)
	})
}
