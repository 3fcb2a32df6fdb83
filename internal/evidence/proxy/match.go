package proxy

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
)

// MatchesEveryPath reports whether a regular expression is one of the usual ways to match any path, such as ^/(.*)$.
func MatchesEveryPath(expression string) bool {
	bare := strings.NewReplacer("(", "", ")", "").Replace(strings.TrimPrefix(expression, "^"))
	bare = strings.TrimPrefix(strings.TrimPrefix(bare, "/"), "?")
	return expression != "" && (bare == "" || bare == ".*" || bare == ".*$")
}

// A Match says which requests a rule is for. The empty one is for all.
type Match struct {
	Hosts   []string // any of them
	Path    string
	Pattern bool // the path is a pattern, or there is a further condition
}

// Intersect returns the matches for the requests that fit one of first and one of second. The second's path and hosts win. The second's
// path and hosts win. If there would be too many, the last stands for the rest, as a pattern.
func Intersect(first, second []Match) (both []Match) {
	for _, a := range first {
		for _, b := range second {
			if len(both) == limit.ProxyRuleAlternatives {
				return append(both, Match{Path: "further conditions", Pattern: true})
			}
			if b.Hosts == nil {
				b.Hosts = a.Hosts
			}
			both = append(both, Match{Hosts: b.Hosts, Path: cmp.Or(b.Path, a.Path), Pattern: a.Pattern || b.Pattern})
		}
	}
	return both
}

// A Rule is a route that may be for only some of a listener's hosts.
type Rule struct {
	Hosts []string
	Route gen.SiteRoute
}

// IsCoveredBy reports whether one of the matches applies to the rule: it names one of the rule's hosts or no host, and the rule's
// path starts with its path.
func (r Rule) IsCoveredBy(matches []Match) bool {
	return slices.ContainsFunc(matches, func(match Match) bool {
		sharesHost := slices.ContainsFunc(r.Hosts, func(host string) bool { return slices.Contains(match.Hosts, host) })
		return (match.Hosts == nil || sharesHost) && strings.HasPrefix(r.Route.Path, match.Path)
	})
}

// Rules returns a rule with the route for each of the matches.
func Rules(route gen.SiteRoute, matches []Match) (rules []Rule) {
	for _, match := range matches {
		route.Path = cmp.Or(match.Path, "/")
		route.Pattern = match.Pattern || !strings.HasPrefix(route.Path, "/")
		rules = append(rules, Rule{Hosts: match.Hosts, Route: route})
	}
	return rules
}

// AddSitesByHost records a site for each host that a rule names, and the given site for the rules that name none.
// Those rules are in each host's site too. Of several routes with one path, the first counts.
func (r *Result) AddSitesByHost(site gen.Site, rules []Rule) {
	var hosts []string
	var general []int
	byHost := map[string][]int{}
	for i, rule := range rules {
		if rule.Hosts == nil {
			general = append(general, i)
		}
		for _, host := range distinctNames(rule.Hosts) {
			if byHost[host] == nil {
				hosts = append(hosts, host)
			}
			byHost[host] = append(byHost[host], i)
		}
	}
	for _, host := range hosts {
		own := site
		own.Names = []string{host}
		own.Source = rules[byHost[host][0]].Route.Source
		own.Routes = routesAt(rules, slices.Concat(byHost[host], general))
		r.AddSite(own)
	}
	named := site.Names != nil
	site.Names = slices.DeleteFunc(distinctNames(site.Names), func(name string) bool { return byHost[name] != nil })
	if hosts == nil || general != nil && (!named || len(site.Names) > 0) {
		site.Routes = routesAt(rules, general)
		r.AddSite(site)
	}
}

// routesAt returns the routes of the rules at some positions, in order. Of several with one path that is no pattern, it keeps the
// first.
func routesAt(rules []Rule, positions []int) (routes []gen.SiteRoute) {
	slices.Sort(positions)
	taken := map[string]bool{}
	for _, at := range positions {
		route := rules[at].Route
		if route.Pattern || !taken[route.Path] {
			routes = append(routes, route)
		}
		taken[route.Path] = taken[route.Path] || !route.Pattern
	}
	return routes
}
