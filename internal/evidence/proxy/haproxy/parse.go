package haproxy

import (
	"slices"
	"strings"

	"guardian/internal/evidence/proxy"
)

// sectionNames are the words that start a section, which runs up to the next one.
var sectionNames = []string{
	"global", "defaults", "frontend", "backend", "listen", "userlist", "peers", "resolvers", "mailers", "program", "http-errors",
	"ring", "cache", "fcgi-app", "log-forward", "crt-store", "traces", "acme",
}

// parse splits a file into sections, each with its lines as its block.
func parse(tree *proxy.Tree, text string) {
	inSection := false
	for number, line := range proxy.Lines(text) {
		words := proxy.Words(line)
		if words == nil || !slices.Contains(sectionNames, words[0]) {
			tree.Add(words, number)
			continue
		}
		if inSection {
			tree.Close()
		}
		tree.Open(words, number)
		inSection = true
	}
	if inSection {
		tree.Close()
	}
}

// expand returns a directive with its variables replaced. ${NAME-default} has a default.
func expand(d proxy.Directive, lookup func(string) (string, bool)) proxy.Directive {
	d.Args = proxy.MapWords(d.Args, func(word string) string {
		return proxy.Expand(word, func(written string) (string, bool) {
			name, fallback, hasDefault := strings.Cut(written, "-")
			if value, found := lookup(name); found {
				return value, true
			}
			return fallback, hasDefault
		})
	})
	return d
}
