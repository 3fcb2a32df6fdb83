package upkeep

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"guardian/internal/lazy"
)

const (
	dayNames   = `mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?|sun(day)?`
	monthNames = `jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?`
)

var (
	dateInName   = lazy.Regexp(`\d{4}([\d_.:thm-]*\d)?`)
	calendarWord = lazy.Regexp(`^(\d+|` + dayNames + `|` + monthNames + `)$`)
	datedName    = lazy.Regexp(`(?i)20\d\d[-_.]?\d\d|\d\d[-_.]\d\d[-_.]\d\d|(^|\D)1\d{9}(\D|$)|\.\d{1,2}$|(^|[^a-z])(` +
		dayNames + `)([^a-z]|$)`)
)

// seriesOf returns a name without what changes from one run to the next. db1-2026-03-01.sql and db1-monday.sql.2 are both "db1
// sql".
func seriesOf(name string) string {
	words := strings.FieldsFunc(dateInName().ReplaceAllString(strings.ToLower(name), " "), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Join(slices.DeleteFunc(words, calendarWord().MatchString), " ")
}

// isDated reports whether a file's name holds a date, a weekday or the number of a rotation.
func isDated(file string) bool { return datedName().MatchString(path.Base(file)) }

var sideEndings = strings.Fields(".log .err .lock .pid .md5 .sha1 .sha256 .sha512 .sig .tmp .part .partial")

// isSideFile reports whether a file is one that a backup job leaves beside its copies, or a copy that it has not finished.
func isSideFile(file string) bool {
	return strings.HasPrefix(path.Base(file), ".") || slices.Contains(sideEndings, path.Ext(file)) || path.Base(file) == "lost+found"
}
