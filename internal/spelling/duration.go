package spelling

import (
	"math"
	"strconv"
	"strings"
	"time"

	"guardian/internal/lazy"
)

const (
	day     = 24 * time.Hour
	year    = 365*day + 6*time.Hour // as systemd counts it
	longest = 100 * year            // limit.LongestDuration, which a package of the generator cannot import
)

var (
	shortDuration = lazy.Regexp(`^(\d{1,5}(\.\d+)?[smhd]){1,4}$`)
	// A term is a number and its unit, and what parts it from the next term.
	durationTerm = lazy.Regexp(`^(\d+(?:\.\d+)?|\.\d+) *(\pL+)(?:,? +and +|, *| *)`)
	isoDuration  = lazy.Regexp(`^P(?:([\d.]+)W)?(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?$`)
)

// Duration rewrites a duration such as 15min, "1 hour 30 minutes", 2w, 500ms or PT15M in days, hours, minutes and seconds, such as
// 1h30m.
func Duration(text string) (string, bool) {
	if shortDuration().MatchString(text) {
		return text, true
	}
	length, ok := Length(text)
	if !ok {
		return "", false
	}
	spelled := ""
	for _, unit := range []struct {
		letter string
		length time.Duration
	}{{"d", day}, {"h", time.Hour}, {"m", time.Minute}} {
		if count := int(length / unit.length); count > 0 {
			spelled += strconv.Itoa(count) + unit.letter
		}
		length %= unit.length
	}
	if length > 0 || spelled == "" {
		spelled += strconv.FormatFloat(length.Seconds(), 'f', -1, 64) + "s"
	}
	return spelled, true
}

// Ago is Duration for a time in the past, which may also be written -2h or "2 hours ago".
func Ago(text string) (string, bool) {
	text = strings.TrimSpace(text)
	if rest, found := strings.CutPrefix(text, "-"); found {
		spelled, ok := Duration(rest)
		return "-" + spelled, ok
	}
	return Duration(strings.TrimSuffix(text, " ago"))
}

// Length returns the time that a duration stands for. Only 0 needs no unit.
func Length(text string) (time.Duration, bool) {
	text = strings.TrimSpace(fromISO(text))
	if text == "0" || text == "" {
		return 0, text == "0"
	}
	total := 0.0
	for text != "" {
		term := durationTerm().FindStringSubmatch(text)
		if term == nil {
			return 0, false
		}
		number, _ := strconv.ParseFloat(term[1], 64) // the pattern lets only a number through
		unit, known := unitLength(term[2])
		total += number * float64(unit)
		if !known || total > float64(longest) {
			return 0, false
		}
		text = text[len(term[0]):]
	}
	return time.Duration(math.Round(total)), true
}

// fromISO rewrites a duration of ISO 8601 as terms, and leaves any other text as it is.
func fromISO(text string) string {
	numbers := isoDuration().FindStringSubmatch(text)
	if numbers == nil {
		return text
	}
	terms := ""
	for i, unit := range []string{"w", "d", "h", "m", "s"} {
		if numbers[i+1] != "" {
			terms += numbers[i+1] + unit
		}
	}
	return terms
}

func unitLength(unit string) (time.Duration, bool) {
	if unit == "M" { // a month to systemd, and a minute to many people
		return 0, false
	}
	switch strings.ToLower(unit) {
	case "us", "µs", "μs", "usec":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	case "w", "wk", "wks", "week", "weeks":
		return 7 * day, true
	case "mo", "month", "months":
		return year / 12, true
	case "y", "yr", "yrs", "year", "years":
		return year, true
	}
	return 0, false
}
