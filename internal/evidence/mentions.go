package evidence

import (
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
)

// Words splits a command at the characters that a shell script puts around paths and values.
func Words(command []string) []string {
	return strings.FieldsFunc(strings.Join(command, " "), func(r rune) bool { return strings.ContainsRune(" \t\n=<>\"'`;,|&()", r) })
}

// Mention adds the paths and the possible ports that a command names, and those of the variables that are named like an
// address. Results never show them: they only tie a failure to a mount or a listener.
func Mention(w *gen.Workload, command, environment []string) {
	for _, variable := range environment {
		name, value, _ := strings.Cut(strings.ToUpper(variable), "=")
		if slices.ContainsFunc([]string{"PORT", "LISTEN", "BIND", "ADDR"}, func(s string) bool { return strings.Contains(name, s) }) {
			command = append(slices.Clip(command), value)
		}
	}
	words := Words(command)
	for i, word := range words {
		if strings.HasPrefix(word, "/") {
			w.Paths = append(w.Paths, word)
		} else if port, err := strconv.ParseUint(word[strings.LastIndexByte(word, ':')+1:], 10, 16); err == nil && port > 20 && words[max(0, i-1)] != "sleep" {
			w.Ports = append(w.Ports, int64(port))
		}
	}
}
