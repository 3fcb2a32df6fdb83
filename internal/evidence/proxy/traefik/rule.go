package traefik

import (
	"strings"

	"guardian/gen/limit"
	"guardian/internal/evidence/proxy"
)

// A ruleParser reads a rule such as Host(`a.example`) && (Path(`/x`) || PathPrefix(`/y`)).
type ruleParser struct {
	rest    string
	depth   int
	invalid bool
}

// parseRule returns the requests that a router's rule is for.
func parseRule(rule string) (_ []proxy.Match, valid bool) {
	p := ruleParser{rest: rule}
	matches := p.alternatives()
	return matches, !p.invalid && strings.TrimSpace(p.rest) == ""
}

// take consumes a token if it is next.
func (p *ruleParser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

// alternatives reads conjunctions that are joined by ||.
func (p *ruleParser) alternatives() []proxy.Match {
	matches := p.conjunction()
	for p.take("||") {
		matches = append(matches, p.conjunction()...)
	}
	return matches
}

// conjunction reads terms that are joined by &&.
func (p *ruleParser) conjunction() []proxy.Match {
	matches := p.term()
	for p.take("&&") {
		matches = proxy.Intersect(matches, p.term())
	}
	return matches
}

// term reads a matcher, a negation or a rule in brackets.
func (p *ruleParser) term() []proxy.Match {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > limit.TraefikRuleDepth:
		p.invalid = true
		return nil
	case p.take("!"):
		return negate(p.term())
	case p.take("("):
		matches := p.alternatives()
		if !p.take(")") {
			p.invalid = true
		}
		return matches
	}
	name, rest, _ := strings.Cut(p.rest, "(")
	p.rest = rest
	return matchesOf(strings.ToLower(strings.TrimSpace(name)), p.values())
}

// values reads a matcher's quoted values and its closing bracket.
func (p *ruleParser) values() (values []string) {
	for !p.take(")") {
		p.take(",")
		quote := "`"
		if !p.take(quote) {
			quote = `"`
			if !p.take(quote) {
				p.invalid = true
				return nil
			}
		}
		var value string
		value, p.rest, _ = strings.Cut(p.rest, quote)
		values = append(values, value)
	}
	return values
}

// negate returns the matches for the opposite of some matches. "All but some paths" counts as all requests, and anything else as a
// pattern.
func negate(matches []proxy.Match) []proxy.Match {
	for _, match := range matches {
		if match.Hosts != nil || len(match.Path) <= len("/") {
			return []proxy.Match{{Pattern: true}}
		}
	}
	return []proxy.Match{{}}
}

// matchesOf reads one matcher. It keeps no value of a header or query, which may be a secret.
func matchesOf(name string, values []string) (matches []proxy.Match) {
	for _, value := range values {
		switch name {
		case "host", "hostheader", "hostsni":
			matches = append(matches, hostMatch(value, value == "*"))
		case "hostregexp", "hostsniregexp":
			isAny := proxy.MatchesEveryPath(value) || strings.Trim(value, "^$") == ".+" || isAnyHostOfVersion2(value)
			matches = append(matches, hostMatch("~"+value, isAny))
		case "path", "pathprefix":
			matches = append(matches, proxy.Match{Path: value, Pattern: strings.Contains(value, "{")})
		case "pathregexp":
			matches = append(matches, proxy.Match{Path: value, Pattern: true})
		}
	}
	if matches == nil {
		return []proxy.Match{{Pattern: true}}
	}
	return matches
}

// isAnyHostOfVersion2 reports whether a value is Traefik 2's way to match any host, such as {any:.+}.
func isAnyHostOfVersion2(value string) bool {
	_, expression, _ := strings.Cut(value, ":")
	return expression == ".+}" || expression == ".*}"
}

func hostMatch(name string, isAny bool) proxy.Match {
	if isAny {
		return proxy.Match{}
	}
	return proxy.Match{Hosts: []string{name}}
}
