package apache

import (
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// addRewrite records a rule that passes requests on or redirects them.
func (t *router) addRewrite(rule proxy.Directive) {
	if !isOn(t.server, "rewriteengine") {
		return
	}
	route := newRoute(rule.Arg(0), true, rule)
	route.Pattern = route.Pattern || !t.conditionsHold()
	for flag := range strings.SplitSeq(strings.ToLower(strings.Trim(rule.Arg(2), "[]")), ",") {
		switch name, _, _ := strings.Cut(flag, "="); name {
		case "p", "proxy":
			t.addBackends(&route, rule.Arg(1))
			route.Streams = route.Streams || slices.ContainsFunc(t.conditions, testsUpgrade)
			t.rewrites = append(t.rewrites, route)
			return
		case "r", "redirect", "f", "forbidden", "g", "gone":
			route.Fixed = true
		}
	}
	if route.Fixed {
		t.rewrites = append(t.rewrites, route)
	}
}

// testsUpgrade reports whether a RewriteCond asks for an Upgrade header.
func testsUpgrade(condition proxy.Directive) bool {
	return strings.EqualFold(condition.Arg(0), "%{HTTP:Upgrade}") && !strings.HasPrefix(condition.Arg(1), "!")
}

// conditionsHold reports whether a plain request for "/" by the server's name is sure to meet the conditions of a rewrite.
func (t *router) conditionsHold() bool {
	anyHolds := false
	for _, condition := range t.conditions {
		anyHolds = anyHolds || t.conditionHolds(condition.Arg(0), condition.Arg(1))
		if strings.Contains(strings.ToUpper(condition.Arg(2)), "OR") {
			continue
		}
		if !anyHolds {
			return false
		}
		anyHolds = false
	}
	return true
}

// conditionHolds reports whether a plain request for "/" by the server's name is sure to meet one RewriteCond.
func (t *router) conditionHolds(subject, test string) bool {
	switch strings.ToUpper(subject) {
	case "%{SERVER_NAME}", "%{HTTP_HOST}":
		return test == "="+t.server.Find("servername").Arg(0)
	case "%{HTTPS}":
		return !speaksTLS(t.server) && slices.Contains([]string{"off", "=off", "!on", "!=on"}, test)
	case "%{HTTP:UPGRADE}":
		return strings.HasPrefix(test, "!")
	}
	return test == "!-f"
}
