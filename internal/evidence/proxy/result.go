package proxy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/crash"
)

// A Result collects what a config says.
type Result struct {
	gen.Proxy
	errorLogs map[string]bool
}

// Collect runs a reader and returns what it recorded. If the reader panics, what it had read is kept and the rest is an omission.
func Collect(read func(*Result)) gen.Proxy {
	result := &Result{errorLogs: map[string]bool{}}
	err := crash.Run("the reader of a proxy's config", func() { read(result) })
	if err != nil {
		result.Omit("the rest of "+cmp.Or(result.Config, "the config"), gen.GapUnreadable)
	}
	return result.Proxy
}

// Omit records something that was not read, once.
func (r *Result) Omit(what string, gap gen.Gap) {
	omission := gen.Omission{What: what, Gap: gap}
	if len(r.Omissions) >= limit.ProxyConfigOmissions {
		omission = gen.Omission{What: "further parts of " + cmp.Or(r.Config, "the config"), Gap: gen.GapTooLarge}
	}
	if !slices.Contains(r.Omissions, omission) {
		r.Omissions = append(r.Omissions, omission)
	}
}

// OmitBackend records a backend whose address is not known. It names only the place, since a URL may hold a password.
func (r *Result) OmitBackend(source string) {
	r.Omit("the backend at "+source, gen.GapUnsupported)
}

// OmitListen records a listener whose address is not known.
func (r *Result) OmitListen(source string) {
	r.Omit("the listener at "+source, gen.GapUnsupported)
}

// AddErrorLog records an error log, once. It passes over "".
func (r *Result) AddErrorLog(file string) {
	if file != "" && !r.errorLogs[file] {
		r.errorLogs[file] = true
		r.ErrorLogs = append(r.ErrorLogs, file)
	}
}

// AddSite records a site, with its names in lower case and each name and listener once.
// A route whose path an earlier route has is marked as a pattern, since no request for that path reaches it.
func (r *Result) AddSite(site gen.Site) {
	if len(r.Sites) >= limit.ProxyConfigSites {
		r.Omit("further sites of "+r.Config, gen.GapTooLarge)
		return
	}
	site.Names = distinctNames(site.Names)
	site.Listens = distinctListens(site.Listens)
	site.Routes = slices.Clone(site.Routes)
	taken := map[string]bool{}
	for i, route := range site.Routes {
		if !route.Pattern {
			site.Routes[i].Pattern = taken[route.Path]
			taken[route.Path] = true
		}
	}
	r.AddErrorLog(site.ErrorLog)
	r.Sites = append(r.Sites, site)
}

// distinctNames returns each name once and in lower case. A pattern, which starts with ~, keeps its case.
func distinctNames(names []string) (distinct []string) {
	seen := map[string]bool{"": true}
	for _, name := range names {
		if !strings.HasPrefix(name, "~") {
			name = strings.ToLower(name)
		}
		if !seen[name] {
			seen[name] = true
			distinct = append(distinct, name)
		}
	}
	return distinct
}

// distinctListens returns each listener once. It also leaves out "::" where the same port is open on every address.
func distinctListens(listens []gen.Address) (distinct []gen.Address) {
	present := map[gen.Address]bool{}
	for _, listen := range listens {
		listen.Source = ""
		present[listen] = true
	}
	for _, listen := range listens {
		key := listen
		key.Source = ""
		everywhere := gen.Address{Port: listen.Port, Wire: listen.Wire}
		coveredByIPv4 := listen.Host == "::" && slices.ContainsFunc(listens, func(other gen.Address) bool {
			other.Source = ""
			return other == everywhere
		})
		if present[key] && !coveredByIPv4 {
			distinct = append(distinct, listen)
		}
		present[key] = false
	}
	return distinct
}

// AddBackend adds a backend to a route, with the place in the config that names it. A backend without a valid address is recorded as
// an omission instead.
func (r *Result) AddBackend(route *gen.SiteRoute, backend gen.Backend, source string) {
	if backend.Port == 0 && backend.Socket == "" {
		r.OmitBackend(source)
		return
	}
	backend.Source = source
	route.Backends = append(route.Backends, backend)
}
