package target

import "strings"

// quote returns text as one word for the remote sh, on one line. No path or argument can hold a NUL, so that becomes a byte
// that matches nothing instead of being dropped.
func quote(text string) string {
	text = strings.ReplaceAll(text, "'", `'\''`)
	text = strings.ReplaceAll(text, "\n", `'"$NL"'`)
	return "'" + strings.ReplaceAll(text, "\x00", "\x7f") + "'"
}

// quotePattern is quote for a glob. It leaves to the shell only *, ? and a class of letters and digits. A backslash is no
// escape, since the names of units hold them.
func quotePattern(pattern string) string {
	const inClass = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	var word strings.Builder
	for {
		at := strings.IndexAny(pattern, "*?[")
		if at < 0 {
			return word.String() + quote(pattern)
		}
		word.WriteString(quote(pattern[:at]))
		wildcard, rest := pattern[at:at+1], pattern[at+1:]
		if wildcard == "[" {
			class, after, ends := strings.Cut(rest, "]")
			members, negated := strings.CutPrefix(class, "^")
			switch {
			case !ends || members == "" || strings.Trim(members, inClass) != "":
				wildcard = "'['"
			case negated:
				wildcard, rest = "[!"+members+"]", after
			default:
				wildcard, rest = "["+members+"]", after
			}
		}
		word.WriteString(wildcard)
		pattern = rest
	}
}

// words joins the items, each as spell writes it and with a space before it.
func words(items []string, spell func(string) string) string {
	var text strings.Builder
	for _, item := range items {
		text.WriteString(" " + spell(item))
	}
	return text.String()
}

// resolve expands Home and RuntimeDir at the start of a path. It also keeps a path from being read as an option, or as
// standard input.
func (l *sshLink) resolve(path string) string {
	switch first, _, _ := strings.Cut(path, "/"); first {
	case "":
		return path
	case Home:
		return l.account.home + path[len(first):]
	case RuntimeDir:
		return l.account.runtimeDir + path[len(first):]
	}
	return "./" + path
}

func (l *sshLink) path(path string) string { return quote(l.resolve(path)) }

func (l *sshLink) pattern(pattern string) string { return quotePattern(l.resolve(pattern)) }
