package postmortem

import (
	"strings"

	"guardian/internal/pick"
	"guardian/internal/printable"
)

// escapeText returns text that is safe in Markdown anywhere in a line but at its start. A word that a viewer would make a link or a
// mention of becomes code.
func escapeText(raw string) string {
	return strings.Join(pick.Each(strings.Fields(printable.Line(raw)), func(word string) string {
		if strings.Contains(word, "://") || strings.Contains(word, "@") || strings.Contains(strings.ToLower(word), "www.") {
			return codeSpan(word)
		}
		var escaped strings.Builder
		for _, r := range word {
			if strings.ContainsRune("\\`*_[]<>&#|~$", r) {
				escaped.WriteByte('\\')
			}
			escaped.WriteRune(r)
		}
		return escaped.String()
	}), " ")
}

// fence returns a run of at least so many backticks that is longer than any in a text.
func fence(raw string, least int) string {
	longest := 0
	for _, run := range strings.FieldsFunc(raw, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", max(least, longest+1))
}

// codeSpan returns text as inline code, on one line.
func codeSpan(raw string) string {
	line := printable.Line(raw)
	if strings.Contains(line, "`") {
		line = " " + line + " "
	}
	return fence(line, 1) + line + fence(line, 1)
}

// codeBlock returns text as a fenced block, which must start its own line.
func codeBlock(language, raw string) string {
	lines := strings.Join(pick.Each(strings.Split(strings.TrimRight(raw, "\n"), "\n"), printable.Line), "\n")
	return fence(lines, 3) + language + "\n" + lines + "\n" + fence(lines, 3)
}
