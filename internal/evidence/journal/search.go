package journal

import (
	"regexp"
	"slices"
	"strings"

	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// A search finds lines by their redacted text alone. If journalctl ran the caller's pattern on the raw text, one such as
// `password=(a|\[)` would reveal a secret letter by letter. So it is given only words that any match must contain, and a line
// counts only if one of them stands outside its secrets.
type search struct{ pattern, words *regexp.Regexp }

func newSearch(grep string) (s search, err error) {
	s.pattern, err = regexp.Compile("(?i)" + grep)
	if err == nil {
		s.words, err = regexp.Compile("(?i)" + neededWords(grep))
	}
	return s, err
}

// neededWords returns a pattern of plain words that finds every line which grep does. It is empty if grep has no such words.
func neededWords(grep string) string {
	sets := lazy.Needs(strings.TrimPrefix(grep, "(?i)"))
	if len(sets) == 0 {
		return ""
	}
	return strings.Join(pick.Each(sets[0], regexp.QuoteMeta), "|")
}

func (s search) finds(redacted string) bool {
	return s.pattern.MatchString(redacted) && slices.ContainsFunc(strings.Split(redacted, redact.Mark), s.words.MatchString)
}
