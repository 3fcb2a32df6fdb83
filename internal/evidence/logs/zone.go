package logs

import (
	"strings"
)

// parseOffset reads -03, +0530 or +05:30 at the start of a text. The length is 0 if there is none.
func parseOffset(text string) (seconds, length int) {
	s := scanner{rest: text}
	if !s.skipOneOf("+-") {
		return 0, 0
	}
	hours, minutes := 0, 0
	if both, ok := s.number(4, 4); ok {
		hours = both / 100
		minutes = both % 100
	} else {
		if !s.numberInto(&hours, 2, 2) {
			return 0, 0
		}
		ahead := s
		if ahead.skip(":") && ahead.numberInto(&minutes, 2, 2) {
			s = ahead
		}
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

// usualOffset returns the hours east of UTC that an abbreviation most often means.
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

// isZoneWord reports whether a word after a time is a zone, and not the first word of the message. A word that is no usual
// abbreviation has to end a bracketed stamp.
func isZoneWord(word, after string) bool {
	if _, known := usualOffset(word); known {
		return true
	}
	return strings.HasPrefix(after, "]") && hasAnyPrefix(word,
		"Africa/", "America/", "Antarctica/", "Arctic/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/",
		"Etc/", "US/", "Canada/", "Brazil/", "PRC")
}
