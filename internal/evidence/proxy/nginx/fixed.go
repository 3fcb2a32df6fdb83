package nginx

import (
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// answersEverything reports whether a block gives every request an answer or a redirect of its own.
func answersEverything(block proxy.Directive) bool {
	rewrite := rewriteOfEverything(block)
	isRedirect := rewrite.Arg(2) == "permanent" || rewrite.Arg(2) == "redirect" || strings.Contains(rewrite.Arg(1), "://")
	return isRedirect || block.Has("return") || block.Has("stub_status") || block.Has("empty_gif")
}

// rewriteOfEverything returns the first rewrite in a block that matches every URI, or an empty directive.
func rewriteOfEverything(block proxy.Directive) proxy.Directive {
	for _, d := range block.Block {
		if d.Name == "rewrite" && proxy.MatchesEveryPath(d.Arg(0)) {
			return d
		}
	}
	return proxy.Directive{}
}

// redirectsEveryName reports whether a server has, for each of its names, a condition such as certbot writes:
//
//	if ($host = example.com) { return 301 https://$host$request_uri; }
func redirectsEveryName(server proxy.Directive, names []string) bool {
	var redirected []string
	for _, d := range server.Block {
		if d.Name != "if" || !answersEverything(d) {
			continue
		}
		condition := strings.Trim(strings.Join(d.Args, " "), "() ")
		if name, found := strings.CutPrefix(condition, "$host = "); found {
			redirected = append(redirected, strings.ToLower(name))
		}
	}
	return names != nil && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(redirected, name) })
}
