package redact

import (
	"fmt"
	"strings"
	"unicode"

	"guardian/internal/lazy"
)

// A person who approves a call must see all that it does. So here a secret is hidden only if it can be nothing else.

const (
	tokenText = `[\w+][\w.+/=-]*` // which starts like no path and no option
	lineEnd   = `(?:(?:<U\+000D>)?\n|\\n)`
)

var (
	wholeToken   = lazy.Regexp(`^(` + tokenText + `)$`)
	leadingToken = lazy.Regexp(`^(?:\\?["'])?(` + tokenText + `)(?:$|\\?["']|[;&|,)])`)
	keyBody      = lazy.Regexp(`^-----BEGIN [A-Z0-9 ]*-----` + lineEnd + `((?:[A-Za-z0-9+/]{60,}` + lineEnd +
		`)+(?:[A-Za-z0-9+/]+={0,2}` + lineEnd + `)?)-----END [A-Z0-9 ]*-----$`)
	secretLast = lazy.Regexp(`(?i)(?:pass(?:w(?:or)?d|phrase)?s?|pwd?|secrets?|token|credentials?|key|auth|dsn|salt|sig|cookie)$`)
)

// ForApproval redacts text that a person is asked to allow. It spells out the characters that cannot be seen, hides only plain
// tokens and the base64 of a key, and says how long each is.
func ForApproval(text string) string {
	text = spellInvisible(text)
	var spans [][]int
	for _, span := range find(text, nil) {
		found := text[span[0]:span[1]]
		match := keyBody().FindStringSubmatchIndex(found)
		if match == nil {
			match = leadingToken().FindStringSubmatchIndex(found)
		}
		if match != nil && !strings.Contains(found[match[2]:match[3]], "..") {
			spans = append(spans, []int{span[0] + match[2], span[0] + match[3]})
		}
	}
	return hide(text, spans, markWithLength)
}

// SecretForApproval is ForApproval for a value whose name says that it is a secret.
func SecretForApproval(value string) string {
	if wholeToken().MatchString(value) && !strings.Contains(value, "..") {
		return markWithLength(value)
	}
	return ForApproval(value)
}

func markWithLength(secret string) string { return fmt.Sprintf("[REDACTED %d bytes]", len(secret)) }

func spellInvisible(text string) string {
	var spelled strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&spelled, "<%U>", r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return spelled.String()
}

// SecretKey reports whether the text under a key counts as a secret, and whether all under it does, be it a number or an
// object. The second holds for password and api_key, and not for max_tokens and token_amount.
func SecretKey(key string) (text, all bool) {
	text = hidesLast(key + "=x")
	return text, text && secretLast().MatchString(key)
}

// SecretFlag reports whether the word after this one on a command line is a secret.
func SecretFlag(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, " =") && hidesLast(word+" x")
}

// hidesLast reports whether the end of a text is taken for a secret.
func hidesLast(text string) bool { return strings.HasSuffix(Text(text), Mark) }
