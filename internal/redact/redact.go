// Package redact takes secrets out of text from the host. Every log line, unit file and command line passes through it
// before it leaves the process. It goes by the shape of a secret and by what stands beside it, so it can miss one.
package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

var escape = lazy.Regexp(`\x1b(\[[0-9;?]*[ -/]*[@-~]|\][^\a\x1b\n]*\a)`)

// Text returns text that is safe to show: valid UTF-8 with no terminal escapes, and without the known secrets or any that it
// recognises.
func Text(text string, known ...string) string {
	text = stripControls(text)
	return hide(text, find(text, known), func(string) string { return Mark })
}

// stripControls returns valid UTF-8 with no terminal escapes, and no control characters but line breaks and tabs.
func stripControls(text string) string {
	// Escapes go first, or one could split a secret from its name.
	if strings.Contains(text, "\x1b") {
		text = escape().ReplaceAllLiteralString(text, "")
	}
	return strings.Map(func(r rune) rune {
		if (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "\ufffd"))
}

// find returns the places of the secrets in a text. It shows every rule the whole text: if each saw what the last had left, one
// could hide the name that another looks for.
func find(text string, known []string) [][]int {
	lower := strings.ToLower(text)
	return slices.Concat(findKnown(text, known), findShapes(text, lower), findVendorKeys(text, lower))
}

// findKnown returns the places of known secrets. It also finds a long one that was cut short, as PHP cuts the arguments in a trace.
func findKnown(text string, known []string) (spans [][]int) {
	for _, secret := range known {
		start := secret
		// The start of a URL or a DSN is no sign of the secret in it.
		if len(secret) > limit.SecretPrefixBytes && !strings.ContainsAny(secret[:limit.SecretPrefixBytes], " :={") {
			start = secret[:limit.SecretPrefixBytes]
		}
		for at := 0; start != "" && strings.Contains(text[at:], start); {
			at += strings.Index(text[at:], start)
			end := at + sharedStart(text[at:], secret)
			spans = append(spans, []int{at, end})
			at = end
		}
	}
	return spans
}

// sharedStart returns the length of the start that a text has in common with a secret, up to the end of a character.
func sharedStart(text, secret string) (length int) {
	for length < min(len(text), len(secret)) && text[length] == secret[length] {
		length++
	}
	for length < len(text) && !utf8.RuneStart(text[length]) {
		length++
	}
	return length
}

// Line redacts a name or a message as Text does, and makes one short line of it.
func Line(text string, known ...string) string {
	return Shorten(strings.Join(strings.Fields(Text(text, known...)), " "), limit.RedactedLineBytes)
}

// Shorten cuts text to a number of bytes, and says so.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + " [cut]"
}

// hide joins the spans that overlap, and puts a mark for each.
func hide(text string, spans [][]int, mark func(secret string) string) string {
	slices.SortFunc(spans, slices.Compare)
	var kept strings.Builder
	done := 0
	for len(spans) > 0 {
		start, end := spans[0][0], spans[0][1]
		for spans = spans[1:]; len(spans) > 0 && spans[0][0] < end; spans = spans[1:] {
			end = max(end, spans[0][1])
		}
		kept.WriteString(text[done:start] + mark(text[start:end]))
		done = end
	}
	return kept.String() + text[done:]
}
