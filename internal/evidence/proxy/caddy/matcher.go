package caddy

import (
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// splitMatcher returns a directive's path or named matcher, or "" if it is for all requests, and its other arguments.
func splitMatcher(d proxy.Directive) (matcher string, rest []string) {
	first := d.Arg(0)
	isOwnPath := (d.Name == "root" || d.Name == "redir") && len(d.Args) == 1
	switch {
	case first == "*":
		return "", d.Args[1:]
	case strings.HasPrefix(first, "@"), strings.HasPrefix(first, "/") && !isOwnPath:
		return first, d.Args[1:]
	}
	return "", d.Args
}

// narrow returns the scope of a directive's matcher, and its other arguments.
func (s scope) narrow(d proxy.Directive) (_ scope, rest []string) {
	matcher, rest := splitMatcher(d)
	s.matches = proxy.Intersect(s.matches, s.matchesOf(matcher))
	for _, test := range testsOf(s.matchers[matcher]) {
		written := strings.ToLower(strings.Join(test.Words(), " "))
		s.streams = s.streams || strings.HasPrefix(written, "header upgrade") || written == "protocol grpc"
		s.restricted = s.restricted || isAddressTest(test.Name)
	}
	return s, rest
}

// testsOf returns the tests of a named matcher, which are on its line or in its block.
func testsOf(matcher proxy.Directive) []proxy.Directive {
	if len(matcher.Args) == 0 {
		return matcher.Block
	}
	return []proxy.Directive{{Name: matcher.Args[0], Args: matcher.Args[1:], Block: matcher.Block}}
}

func isAddressTest(name string) bool {
	return name == "remote_ip" || name == "client_ip"
}

// excludesSomeAddresses reports whether a matcher is for all clients but those with certain addresses. With a refusal, it makes an
// allow list.
func excludesSomeAddresses(matcher proxy.Directive) bool {
	return slices.ContainsFunc(testsOf(matcher), func(test proxy.Directive) bool {
		return test.Name == "not" && slices.ContainsFunc(testsOf(test), func(inner proxy.Directive) bool { return isAddressTest(inner.Name) })
	})
}

// matchesOf returns the requests that a path or a named matcher is for.
func (s scope) matchesOf(matcher string) []proxy.Match {
	switch {
	case matcher == "":
		return []proxy.Match{{}}
	case strings.HasPrefix(matcher, "/"):
		return pathMatches(s.stripped, []string{matcher})
	}
	var hosts, paths []string
	tests := testsOf(s.matchers[matcher])
	base := proxy.Match{Pattern: len(tests) == 0}
	for _, test := range tests {
		switch {
		case test.Name == "host":
			hosts = append(hosts, test.Args...)
		case test.Name == "path":
			paths = append(paths, test.Args...)
		case test.Name == "path_regexp":
			base = proxy.Match{Path: test.Arg(len(test.Args) - 1), Pattern: true}
		case test.Name == "not" && excludesOnlyPaths(test), isAddressTest(test.Name):
		default:
			base.Pattern = true
		}
	}
	base.Hosts = hosts
	return proxy.Intersect([]proxy.Match{base}, pathMatches(s.stripped, paths))
}

// excludesOnlyPaths reports whether a "not" excludes only paths and files other than "/", so that its matcher still takes "/".
func excludesOnlyPaths(not proxy.Directive) bool {
	return !slices.ContainsFunc(testsOf(not), func(test proxy.Directive) bool {
		return test.Name != "path" && test.Name != "file" || slices.Contains(test.Args, "/")
	})
}

// pathMatches reads paths such as /api/*, which are below a stripped prefix. None means all requests.
func pathMatches(stripped string, paths []string) (matches []proxy.Match) {
	if len(paths) == 0 {
		return []proxy.Match{{}}
	}
	for _, written := range paths {
		prefix := strings.TrimSuffix(written, "*")
		if strings.ContainsAny(prefix, "*{") {
			matches = append(matches, proxy.Match{Path: written, Pattern: true})
		} else {
			matches = append(matches, proxy.Match{Path: stripped + prefix})
		}
	}
	return matches
}
