package logs

import (
	"strings"
	"time"
)

// A writtenTime is a time as a log writes it.
type writtenTime struct {
	year, month, day     int // syslog writes no year
	hour, minute, second int
	nanosecond           int
	precision            time.Duration // a minute, a second or, with a fraction, a millisecond
	zone                 string        // an offset, an abbreviation or a name; or empty
}

func (t writtenTime) found() bool { return t.precision != 0 }

const (
	monthNames = "JanFebMarAprMayJunJulAugSepOctNovDec"
	dayNames   = "MonTueWedThuFriSatSun"
)

// cutLeadingStamp takes a stamp off the start of a line, with its brackets and separator. It leaves any further indentation.
func cutLeadingStamp(text string) (found writtenTime, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(text, "[")
	found, rest, ok = cutStamp(inner)
	if !ok {
		return writtenTime{}, text, false
	}
	s := scanner{rest: rest}
	if bracketed && !s.skip("]") { // there is more in the brackets, as in Celery's "[... : ERROR/MainProcess]"
		return found, "[" + strings.TrimLeft(rest, ":, "), true
	}
	for _, separator := range []string{":", " - ", " | "} {
		if s.skip(separator) {
			break
		}
	}
	if len(rest)-len(s.rest) <= 1 {
		s.skipOneOf(" \t")
	}
	return found, s.rest, true
}

// cutStamp reads a stamp in any of the usual forms.
func cutStamp(text string) (found writtenTime, rest string, ok bool) {
	s := scanner{rest: text}
	ahead := s
	switch len(ahead.digits()) { // the number of leading digits shows the form
	case 0:
		ok = s.monthFirst(&found)
	case 1, 2:
		ok = s.dayFirst(&found)
	case 4:
		ok = s.yearFirst(&found)
	case 6:
		ok = s.compactDate(&found)
	case 10, 13, 16, 19:
		ok = s.epoch(&found)
	}
	if !ok || found.month < 1 || found.month > 12 || found.day < 1 || found.day > 31 {
		return writtenTime{}, text, false
	}
	return found, s.rest, true
}

// yearFirst reads 2026-12-27T07:00:00Z and 2026/12/27 07:00:00.
func (s *scanner) yearFirst(t *writtenTime) bool {
	return s.numberInto(&t.year, 4, 4) && s.skipOneOf("-/.") && s.numberInto(&t.month, 2, 2) && s.skipOneOf("-/.") &&
		s.numberInto(&t.day, 2, 2) && (s.skipOneOf("T_") || s.skipSpaces()) && s.clock(t)
}

// dayFirst reads 27-Dec-2026 07:00:00, 27 Dec 2026 07:00:00 and 27/Dec/2026:07:00:00.
func (s *scanner) dayFirst(t *writtenTime) bool {
	return s.numberInto(&t.day, 1, 2) && s.skipOneOf("-/ ") && s.month(t) && s.skipOneOf("-/ ") && s.numberInto(&t.year, 4, 4) &&
		s.skipOneOf(": ") && s.clock(t)
}

// monthFirst reads Dec 27 07:00:00, Sun Dec 27 07:00:00 2026, Dec 27, 2026 7:00:00 AM and Sun, 27 Dec 2026 07:00:00 GMT.
func (s *scanner) monthFirst(t *writtenTime) bool {
	if _, named := s.nameIn(dayNames); named {
		if s.skip(", ") {
			return s.dayFirst(t)
		}
		s.skipSpaces()
	}
	if !s.month(t) || !s.skipSpaces() || !s.numberInto(&t.day, 1, 2) {
		return false
	}
	if s.skip(", ") {
		return s.numberInto(&t.year, 4, 4) && s.skipSpaces() && s.clock(t)
	}
	if !s.skipSpaces() || !s.clock(t) {
		return false
	}
	if ahead := *s; ahead.skip(" 20") && ahead.numberInto(&t.year, 2, 2) {
		t.year += 2000
		*s = ahead
	}
	return true
}

// compactDate reads MariaDB's 261227  7:00:00.
func (s *scanner) compactDate(t *writtenTime) bool {
	date, _ := s.number(6, 6)
	t.year = 2000 + date/10000
	t.month = date / 100 % 100
	t.day = date % 100
	return s.skipSpaces() && s.clock(t)
}

// epoch reads the seconds since 1970, or their thousandths, millionths or billionths.
func (s *scanner) epoch(t *writtenTime) bool {
	digits := s.digits()
	whole := scanner{rest: digits[:10]}
	seconds, _ := whole.number(10, 10)
	const earliest, latest = 1_500_000_000, 2_140_000_000 // any other number is not a time in a log of today
	if seconds < earliest || seconds > latest || s.rest != "" && isLetter(s.rest[0]) {
		return false
	}
	at := time.Unix(int64(seconds), 0).UTC()
	*t = writtenTime{year: at.Year(), month: int(at.Month()), day: at.Day(), precision: time.Second, zone: "Z"}
	t.hour, t.minute, t.second = at.Clock()
	if len(digits) == 10 && s.skip(".") {
		t.setFraction(s.digits())
	} else {
		t.setFraction(digits[10:])
	}
	return true
}

func (s *scanner) month(t *writtenTime) (ok bool) {
	t.month, ok = s.nameIn(monthNames)
	return ok
}

// clock reads a time of day and its zone.
func (s *scanner) clock(t *writtenTime) bool {
	if !s.numberInto(&t.hour, 1, 2) || !s.skip(":") || !s.numberInto(&t.minute, 2, 2) {
		return false
	}
	t.precision = time.Minute
	if ahead := *s; ahead.skip(":") && ahead.numberInto(&t.second, 2, 2) {
		t.precision = time.Second
		*s = ahead
	}
	if len(s.rest) > 1 && isDigit(s.rest[1]) && s.skipOneOf(".,") {
		t.setFraction(s.digits())
	}
	if s.skip(" AM") || s.skip("\u202fAM") {
		t.hour %= 12
	} else if s.skip(" PM ") || s.skip("\u202fPM ") { // with its space, since PM2's lines start alike
		t.hour = t.hour%12 + 12
	}
	t.zone = s.zone()
	return t.hour < 24 && t.minute < 60 && t.second <= 60
}

func (t *writtenTime) setFraction(digits string) {
	scale := int(time.Second)
	for i := range min(len(digits), 9) {
		scale /= 10
		t.nanosecond += int(digits[i]-'0') * scale
		t.precision = time.Millisecond
	}
}

// zone reads Z, an offset, an abbreviation or a name such as Europe/Berlin.
func (s *scanner) zone() string {
	if s.skip("Z") {
		return "Z"
	}
	text := strings.TrimPrefix(s.rest, " ")
	if _, length := parseOffset(text); length > 0 {
		s.rest = text[length:]
		return text[:length]
	}
	if text == "" || !isUpper(text[0]) {
		return ""
	}
	end := strings.IndexAny(text, " ]:")
	if end < 0 {
		end = len(text)
	}
	if word := text[:end]; isZoneWord(word, text[end:]) {
		s.rest = text[end:]
		return word
	}
	return ""
}
