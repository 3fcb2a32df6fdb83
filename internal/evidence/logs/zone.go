package logs

import (
	"cmp"
	"strings"
	"time"
)

// parseOffset reads -03, +0530 or +05:30 at the start of a text. The length is 0 if there is none.
func parseOffset(text string) (seconds, length int) {
	s := scanner{rest: text}
	if !s.skipOneOf("+-") {
		return 0, 0
	}
	hours, minutes := 0, 0
	if both, ok := s.number(4, 4); ok {
		hours, minutes = both/100, both%100
	} else if !s.into(&hours, 2, 2) {
		return 0, 0
	} else if ahead := s; ahead.skip(":") && ahead.into(&minutes, 2, 2) {
		s = ahead
	}
	if hours > 14 || minutes > 59 {
		return 0, 0
	}
	seconds = hours*3600 + minutes*60
	if text[0] == '-' {
		seconds = -seconds
	}
	return seconds, len(text) - len(s.rest)
}

// usualOffset gives the hours east of UTC that an abbreviation most often means.
func usualOffset(abbreviation string) (hours float64, known bool) {
	switch abbreviation {
	case "Z", "UTC", "GMT", "WET":
		return 0, true
	case "BST", "CET", "WEST", "WAT":
		return 1, true
	case "CEST", "EET", "SAST", "CAT":
		return 2, true
	case "EEST", "MSK", "EAT", "IDT":
		return 3, true
	case "PKT":
		return 5, true
	case "IST":
		return 5.5, true
	case "WIB":
		return 7, true
	case "HKT", "SGT", "AWST", "WITA":
		return 8, true
	case "JST", "KST", "WIT":
		return 9, true
	case "ACST":
		return 9.5, true
	case "AEST":
		return 10, true
	case "ACDT":
		return 10.5, true
	case "AEDT":
		return 11, true
	case "NZST":
		return 12, true
	case "NZDT":
		return 13, true
	case "NDT":
		return -2.5, true
	case "ADT", "BRT":
		return -3, true
	case "NST":
		return -3.5, true
	case "EDT", "AST":
		return -4, true
	case "EST", "CDT":
		return -5, true
	case "CST", "MDT":
		return -6, true
	case "MST", "PDT":
		return -7, true
	case "PST", "AKDT":
		return -8, true
	case "AKST":
		return -9, true
	case "HST":
		return -10, true
	}
	return 0, false
}

// isZoneWord tells a zone from the first word of a message. One that is not a usual abbreviation has to end a bracketed stamp.
func isZoneWord(word, after string) bool {
	if _, known := usualOffset(word); known {
		return true
	}
	return strings.HasPrefix(after, "]") && hasAnyPrefix(word,
		"Africa/", "America/", "Antarctica/", "Arctic/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/",
		"Etc/", "US/", "Canada/", "Brazil/", "PRC")
}

// A calendar turns the stamps of one file into times.
type calendar struct {
	modified time.Time
	zone     *time.Location
	named    map[string]*time.Location
}

func newCalendar(modified time.Time, zone *time.Location) calendar {
	return calendar{modified: modified, zone: cmp.Or(zone, time.UTC), named: map[string]*time.Location{}}
}

// latestTime is the latest moment at which a line with this stamp can have been written, so that a line dated to the second
// is not taken to be before a start in the same second. No line is later than its file.
func (c calendar) latestTime(t writtenTime) time.Time {
	if t.year == 0 {
		const slack = 48 * time.Hour
		if t.year = c.modified.Add(slack).Year(); c.timeOf(t).Sub(c.modified) > slack {
			t.year--
		}
	}
	at := c.timeOf(t).Add(t.precision - time.Millisecond)
	if at.After(c.modified) && !c.modified.IsZero() {
		return c.modified
	}
	return at
}

func (c calendar) timeOf(t writtenTime) time.Time {
	in := func(zone *time.Location) time.Time {
		return time.Date(t.year, time.Month(t.month), t.day, t.hour, t.minute, t.second, t.nanosecond, zone)
	}
	if t.zone == "" {
		return in(c.zone)
	}
	if seconds, length := parseOffset(t.zone); length > 0 {
		return in(time.UTC).Add(-time.Duration(seconds) * time.Second)
	}
	hours, known := usualOffset(t.zone)
	if !known {
		return in(c.load(t.zone))
	}
	// CST and IST each mean several zones, and the host's own is the likeliest.
	local := in(c.zone)
	if abbreviation, _ := local.Zone(); abbreviation == t.zone {
		return local
	}
	return in(time.UTC).Add(-time.Duration(hours * float64(time.Hour)))
}

// load finds a zone by its name. One that this machine does not know is taken to be the host's.
func (c calendar) load(name string) *time.Location {
	if c.named[name] == nil {
		zone, _ := time.LoadLocation(name)
		c.named[name] = cmp.Or(zone, c.zone)
	}
	return c.named[name]
}
