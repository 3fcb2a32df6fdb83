package phrase

import (
	"strings"

	"guardian/gen/limit"
)

// FoldedPath returns what [AppendFoldedPath] appends.
func FoldedPath(target string) string { return string(AppendFoldedPath(nil, target)) }

// AppendFoldedPath appends a request's path without its query, and with ":id" for each segment that is not a few plain words.
// Requests for one page then have one name, and no id, address or token is in it.
func AppendFoldedPath(to []byte, target string) []byte {
	rest, isPath := strings.CutPrefix(target, "/")
	if !isPath {
		return append(to, "(no path)"...)
	}
	for i := range len(rest) {
		if c := rest[i]; c == '?' || c == '#' || c == ';' {
			rest = rest[:i]
			break
		}
	}
	for count, before, more := 0, "", true; more; count++ {
		if count == limit.PathSegmentsShown {
			return append(to, "/*"...)
		}
		var segment string
		segment, rest, more = strings.Cut(rest, "/")
		to = append(to, '/')
		if isPlainSegment(segment) && (isShortWord(segment) || !announcesSecret(before)) {
			to = append(to, segment...)
		} else {
			to = append(append(to, ":id"...), extension(segment)...)
		}
		before = segment
	}
	return to
}

// isPlainSegment reports whether a segment is short, and made of a few plain words.
func isPlainSegment(segment string) bool {
	if len(segment) > limit.PathSegmentBytes {
		return false
	}
	words, start := 0, 0
	for i := 0; i <= len(segment); i++ {
		if i < len(segment) && segment[i] != '-' && segment[i] != '_' && segment[i] != '.' {
			continue
		}
		if i > start {
			words++
			if words > limit.PathSegmentWords || !isPlainWord(segment[start:i]) {
				return false
			}
		}
		start = i + 1
	}
	return true
}

// isPlainWord reports whether a word reads like "cart", "getUser", "v2" or "oauth2". Hardly anything random does.
func isPlainWord(word string) bool {
	const mostDigits, longWord, mostConsonants = 2, 10, 5
	letters := len(word)
	for letters > 0 && word[letters-1] >= '0' && word[letters-1] <= '9' {
		letters--
	}
	if letters == 0 || letters > limit.PathWordLetters || len(word)-letters > mostDigits {
		return false
	}
	consonants := 0
	for i := range letters {
		c := word[i]
		startsWord := c >= 'A' && c <= 'Z' && i+2 < letters && isLower(word[i+1]) && isLower(word[i+2])
		if !isLower(c) && !startsWord {
			return false
		}
		switch c | 0x20 { // in lower case
		case 'a', 'e', 'i', 'o', 'u', 'y':
			consonants = 0
		default:
			consonants++
			if consonants > mostConsonants && letters >= longWord {
				return false
			}
		}
	}
	return true
}

func isLower(c byte) bool { return c >= 'a' && c <= 'z' }

// isShortWord reports whether a segment is too short and plain to be a secret, such as "refresh".
func isShortWord(segment string) bool {
	const longest = 7
	return len(segment) <= longest && !strings.ContainsFunc(segment, func(c rune) bool { return c < 'a' || c > 'z' })
}

// announcesSecret reports whether a token usually follows a segment.
func announcesSecret(segment string) bool {
	if segment == "" {
		return false
	}
	segment = strings.ToLower(segment)
	for _, word := range [...]string{
		"token", "key", "secret", "passw", "reset", "invit", "verif", "confirm", "activat", "unsubscribe", "magic", "hook", "share", "session",
	} {
		if strings.Contains(segment, word) {
			return true
		}
	}
	return false
}

// extension returns a segment's extension if it is a short one, such as ".png", and otherwise "".
func extension(segment string) string {
	const longest = 5
	dot := strings.LastIndexByte(segment, '.')
	if dot <= 0 || len(segment)-dot > longest || !isShortWord(segment[dot+1:]) || strings.ContainsAny(segment, "@%=") {
		return ""
	}
	return segment[dot:]
}
