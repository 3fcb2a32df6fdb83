package nginx

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/proxy"
)

// A location is a route, with what is needed to follow a request from it to another.
type location struct {
	gen.SiteRoute
	modifier string // =, ^~, ~, ~*, @, if, or "" for a plain prefix
	uri      string
	next     string // the name or URI that it hands requests on to
}

// routes returns the routes of an HTTP server. One of them is for "/".
func (r *reader) routes(server proxy.Directive, s settings, names []string) (routes []gen.SiteRoute) {
	req := request{s, names}
	if answersEverything(server) || redirectsEveryName(server, names) {
		return []gen.SiteRoute{{Path: "/", Fixed: true, Source: server.Source()}}
	}
	locations := r.appendLocations(nil, server, req)
	if !slices.ContainsFunc(locations, func(l location) bool { return l.Path == "/" && !l.Pattern }) {
		locations = append(locations, r.implicitRoot(server, req, locations))
	}
	hasExact := map[string]bool{}
	for _, l := range locations {
		hasExact[l.Path] = hasExact[l.Path] || l.modifier == "=" && !l.Pattern
	}
	for _, l := range locations {
		route := r.follow(l, locations)
		route.Pattern = route.Pattern || l.modifier != "=" && hasExact[l.Path]
		routes = append(routes, route)
	}
	return routes
}

// implicitRoot returns what handles "/" in a server that has no location for it: a pattern that matches, or the server itself.
func (r *reader) implicitRoot(server proxy.Directive, req request, locations []location) location {
	root, found := r.match("/", locations)
	if !found {
		root = r.readLocation(location{SiteRoute: gen.SiteRoute{Path: "/"}, uri: "/"}, server, req)
	}
	root.Path = "/"
	root.Pattern = false
	return root
}

// appendLocations appends the locations in a block, and the conditions in it that answer or pass a request.
func (r *reader) appendLocations(locations []location, block proxy.Directive, outer request) []location {
	for _, d := range block.Block {
		if d.Name != "location" && d.Name != "if" {
			continue
		}
		req := request{r.inherit(outer.settings, d.Block), outer.names}
		l := r.readLocation(parseLocation(d), d, req)
		if d.Name == "location" || l.Fixed || l.Backends != nil {
			locations = append(locations, l)
		}
		locations = r.appendLocations(locations, d, req)
	}
	return locations
}

// parseLocation reads what a block matches. Of a condition it keeps only the variable, since the value may be a secret.
func parseLocation(d proxy.Directive) (l location) {
	written := strings.Join(d.Args, " ")
	if d.Name == "if" {
		subject, _, _ := strings.Cut(strings.Trim(written, "() "), " ")
		return location{SiteRoute: gen.SiteRoute{Path: "if " + subject, Pattern: true}, modifier: "if"}
	}
	l.uri = written
	for _, modifier := range []string{"=", "^~", "~*", "~", "@"} {
		if rest, found := strings.CutPrefix(written, modifier); found {
			l.modifier = modifier
			l.uri = strings.TrimSpace(rest)
			break
		}
	}
	l.Path = l.uri
	if l.modifier == "@" {
		l.Path = written
	}
	l.Pattern = l.isRegexp() || !strings.HasPrefix(l.Path, "/") || d.Has("internal")
	return l
}

func (l location) isRegexp() bool {
	return strings.HasPrefix(l.modifier, "~")
}

// readLocation fills in what a block does with its requests.
func (r *reader) readLocation(l location, block proxy.Directive, req request) location {
	l.Source = block.Source()
	l.Restricted = req.restricted()
	if answersEverything(block) {
		l.next = req.errorPage(block.Find("return").Arg(0))
		l.Fixed = true
		return l
	}
	if l.modifier != "=" || !block.Has("alias") {
		l.Root = req.root
	}
	at := slices.IndexFunc(block.Block, func(d proxy.Directive) bool { return passWire(d) != "" })
	if at < 0 {
		l.next = nextURI(l, block, req)
		return l
	}
	pass := block.Block[at]
	r.addBackends(&l.SiteRoute, pass, passWire(pass), req)
	if pass.Name != "fastcgi_pass" {
		l.Root = ""
	}
	if pass.Name == "proxy_pass" {
		l.DropsHost = req.dropsHost(req.names)
		l.Streams = req.upgrades && l.Path != "/" && l.modifier != "@"
	}
	l.Streams = l.Streams || pass.Name == "grpc_pass"
	return l
}

// nextURI returns the name or URI to which a location without backends hands a request.
func nextURI(l location, block proxy.Directive, req request) string {
	if rewrite := rewriteOfEverything(block); rewrite.Name != "" && rewrite.Arg(2) != "break" {
		return rewrite.Arg(1)
	}
	tried := block.Find("try_files")
	last := tried.Arg(len(tried.Args) - 1)
	if strings.HasPrefix(last, "@") || strings.Contains(last, ".php") {
		return last
	}
	if l.Path == "/" && slices.Contains(req.indexes, "index.php") {
		return "/index.php"
	}
	if strings.HasPrefix(last, "/") {
		return last
	}
	return cmp.Or(req.errorPage(strings.TrimPrefix(last, "=")), req.errorPage("404"))
}

// errorPage returns the named location or script that handles a status, or "".
func (s *settings) errorPage(status string) string {
	for _, d := range s.errorPages {
		page := d.Arg(len(d.Args) - 1)
		if slices.Contains(d.Args, status) && (strings.HasPrefix(page, "@") || strings.Contains(page, ".php")) {
			return page
		}
	}
	return ""
}

// follow returns a location's route, with the backends of the location in which its requests end.
func (r *reader) follow(start location, locations []location) gen.SiteRoute {
	route := start.SiteRoute
	last := start
	for step := 0; step < limit.NginxInternalRedirects && last.next != ""; step++ {
		last, _ = r.match(last.next, locations)
	}
	if last.Backends != nil {
		route.Backends = last.Backends
		route.Group = last.Group
		route.DropsHost = last.DropsHost
		route.ResolvesOnce = last.ResolvesOnce
		route.Restricted = route.Restricted || last.Restricted
		route.Fixed = false
	}
	return route
}

// match finds the location for a name or URI, as nginx does: an exact one, else the first pattern, else the longest prefix.
func (r *reader) match(uri string, locations []location) (longest location, found bool) {
	if end := strings.IndexAny(uri, "?$"); end >= 0 {
		uri = uri[:end]
	}
	for _, l := range locations {
		switch l.modifier {
		case "=", "@":
			if l.Path == uri {
				return l, true
			}
		case "", "^~":
			if strings.HasPrefix(uri, l.uri) && len(l.uri) > len(longest.uri) {
				longest, found = l, true
			}
		}
	}
	if strings.HasPrefix(uri, "@") || longest.modifier == "^~" && longest.next == "" {
		return longest, found
	}
	for _, l := range locations {
		if l.isRegexp() && r.matchesPattern(l, uri) {
			return l, true
		}
	}
	return longest, found
}

// matchesPattern reports whether a location's pattern matches a URI. A pattern that Go cannot compile is taken to match if its
// location has backends and it names the URI's extension.
func (r *reader) matchesPattern(l location, uri string) bool {
	expression := l.uri
	if l.modifier == "~*" {
		expression = "(?i)" + expression
	}
	compiled, known := r.patterns[expression]
	if !known {
		compiled, _ = regexp.Compile(expression)
		r.patterns[expression] = compiled
	}
	if compiled == nil {
		return l.Backends != nil && path.Ext(uri) != "" && strings.Contains(expression, path.Ext(uri))
	}
	return compiled.MatchString(uri)
}
