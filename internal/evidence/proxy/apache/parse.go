package apache

import (
	"strings"

	"guardian/internal/evidence/proxy"
)

// parse splits a file into directives, with their names in lower case. A section's name has no brackets.
func parse(tree *proxy.Tree, text string) {
	for number, line := range proxy.Lines(text) {
		switch {
		case strings.HasPrefix(line, "</"):
			tree.Close()
		case strings.HasPrefix(line, "<"):
			tree.Open(words(strings.TrimSuffix(line[1:], ">")), number)
		default:
			tree.Add(words(line), number)
		}
	}
}

// words splits a line into words, with the first in lower case.
func words(line string) []string {
	found := proxy.Words(line)
	if found != nil {
		found[0] = strings.ToLower(found[0])
	}
	return found
}
