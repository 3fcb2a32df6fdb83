package spec

import (
	"regexp"
	"slices"
	"strings"
)

var (
	word        = regexp.MustCompile(`[A-Z]?[a-z0-9]+|[A-Z0-9]+`)
	initialisms = strings.Fields("AI API CPU CRLF DNS FD FPM GID HTTP HTTPS ID IO JSON MCP MS NS OK PHP PID SSH TCP TLS UDP UID URL VPS")
)

// GoName spells a name from a spec as an exported Go name: vps.what_changed is VPSWhatChanged, loadPerCpu is LoadPerCPU.
func GoName(name string) string {
	words := word.FindAllString(name, -1)
	for i, w := range words {
		words[i] = strings.ToUpper(w)
		if !slices.Contains(initialisms, words[i]) {
			words[i] = words[i][:1] + strings.ToLower(w[1:])
		}
	}
	return strings.Join(words, "")
}
