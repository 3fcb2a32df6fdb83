package haproxy

import (
	"regexp"
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// acls are the tests of a section by name. A name holds if any of its tests does.
type acls map[string][]test

// A test is a fetch such as hdr(host), followed by flags and values.
type test []string

// A term is one name or one test in braces of a condition.
type term struct {
	tests   []test
	negated bool
}

// aclsOf returns the ACLs that a section declares.
func aclsOf(section proxy.Directive) acls {
	found := acls{}
	for _, d := range section.Block {
		if d.Name == "acl" && len(d.Args) > 1 {
			found[d.Args[0]] = append(found[d.Args[0]], d.Args[1:])
		}
	}
	return found
}

// condition splits what follows "if" or "unless" into alternatives, each with the terms that must all hold.
// After "unless" it returns one alternative with every term negated, which is exact for one term and for several with "or".
func (a acls) condition(d proxy.Directive) [][]term {
	start := slices.IndexFunc(d.Args, func(word string) bool { return word == "if" || word == "unless" })
	if start < 0 {
		return [][]term{nil}
	}
	isUnless := d.Args[start] == "unless"
	var alternatives [][]term
	var terms []term
	negated := isUnless
	for words := d.Args[start+1:]; len(words) > 0; words = words[1:] {
		word, isNegation := strings.CutPrefix(words[0], "!")
		negated = negated != isNegation
		switch word {
		case "":
			continue
		case "or", "||":
			if !isUnless {
				alternatives = append(alternatives, terms)
				terms = nil
			}
		case "{":
			end := slices.Index(words, "}")
			if end < 0 {
				end = len(words) - 1
			}
			terms = append(terms, term{[]test{words[1:max(end, 1)]}, negated})
			words = words[end:]
		default:
			terms = append(terms, term{a[word], negated})
		}
		negated = isUnless
	}
	return append(alternatives, terms)
}

// matches returns the requests that a directive is for.
func (a acls) matches(d proxy.Directive) (all []proxy.Match) {
	for _, terms := range a.condition(d) {
		matches := []proxy.Match{{}}
		for _, t := range terms {
			matches = proxy.Intersect(matches, t.matches())
		}
		all = append(all, matches...)
	}
	return all
}

// admitsOnlySome reports whether a refusal is for all clients, or for all but some.
func (a acls) admitsOnlySome(d proxy.Directive) bool {
	for _, terms := range a.condition(d) {
		allButSome := slices.ContainsFunc(terms, func(t term) bool { return t.negated && t.fetches("src", "http_auth", "ssl_c_") })
		dependsOnClient := slices.ContainsFunc(terms, func(t term) bool { return t.negated || !t.fetches("path", "hdr(host)") })
		if allButSome || !dependsOnClient {
			return true
		}
	}
	return false
}

// testsUpgrade reports whether a directive is only for requests with an Upgrade header.
func (a acls) testsUpgrade(d proxy.Directive) bool {
	return !slices.ContainsFunc(a.condition(d), func(terms []term) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !t.negated && t.fetches("(upgrade)") })
	})
}

// fetches reports whether a term looks at something whose name has one of some parts.
func (t term) fetches(parts ...string) bool {
	return slices.ContainsFunc(t.tests, func(words test) bool {
		return len(words) > 0 && slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(strings.ToLower(words[0]), part) })
	})
}

// matches returns the requests that a term is for. A test that is not of the host or the path makes the match a pattern.
func (t term) matches() (matches []proxy.Match) {
	if t.negated && t.fetches("path") {
		return []proxy.Match{{}} // all but a few paths, such as that of a certificate's challenge
	}
	for _, words := range t.tests {
		if !t.negated && len(words) > 0 {
			matches = append(matches, words.matches()...)
		}
	}
	if matches == nil {
		return []proxy.Match{{Pattern: true}}
	}
	return matches
}

// matches returns the requests that a test is for.
func (t test) matches() (matches []proxy.Match) {
	fetch, _, _ := strings.Cut(strings.ToLower(t[0]), ",")
	name, header, _ := strings.Cut(strings.TrimPrefix(fetch, "req."), "(")
	subject, method, _ := strings.Cut(name, "_")
	values, flagged := t.values()
	if flagged != "" {
		method = flagged
	}
	switch {
	case values == nil:
	case strings.HasSuffix(name, "_sni"):
		return []proxy.Match{{Hosts: hostNames(values, flagged)}}
	case subject == "hdr" && header == "host)":
		return []proxy.Match{{Hosts: hostNames(values, method)}}
	case subject == "path", subject == "url":
		for _, value := range values {
			isLiteral := method == "" || method == "beg" || method == "str" || method == "dir"
			matches = append(matches, proxy.Match{Path: proxy.WithoutQuery(value), Pattern: !isLiteral})
		}
		return matches
	}
	return []proxy.Match{{Pattern: true}}
}

// values returns what a test compares with, and the method that -m names. Values in a file are not read.
func (t test) values() (values []string, method string) {
	for i := 1; i < len(t); i++ {
		switch {
		case slices.Contains([]string{"-m", "-f", "-u"}, t[i-1]):
			if t[i-1] == "-m" {
				method = t[i]
			}
		case !strings.HasPrefix(t[i], "-"):
			values = append(values, t[i])
		}
	}
	return values, method
}

// hostNames turns the values of a test into the names of sites.
func hostNames(values []string, method string) []string {
	return proxy.MapWords(values, func(value string) string {
		if method == "reg" {
			return "~" + value
		}
		value, _, _ = strings.Cut(strings.ToLower(value), ":")
		isWholeName := strings.Contains(strings.Trim(value, "."), ".") && !strings.HasSuffix(value, ".")
		switch {
		case strings.HasPrefix(value, "."):
			return "*" + value
		case method == "beg" && !isWholeName:
			return "~^" + regexp.QuoteMeta(value)
		case method == "sub":
			return "~" + regexp.QuoteMeta(value)
		}
		return value
	})
}
