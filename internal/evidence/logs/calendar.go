package logs

import (
	"cmp"
	"time"
)

// A calendar turns the stamps of one file into times.
type calendar struct {
	modified time.Time
	zone     *time.Location
	named    map[string]*time.Location
}

func newCalendar(modified time.Time, zone *time.Location) calendar {
	return calendar{modified: modified, zone: cmp.Or(zone, time.UTC), named: map[string]*time.Location{}}
}

// latestTime returns the latest moment at which a line with this stamp can have been written, so that a line dated to the second is
// not taken to be before a start in the same second. No line is later than its file.
func (c calendar) latestTime(t writtenTime) time.Time {
	if t.year == 0 {
		const slack = 48 * time.Hour
		t.year = c.modified.Add(slack).Year()
		if c.timeOf(t).Sub(c.modified) > slack {
			t.year--
		}
	}
	at := c.timeOf(t).Add(t.precision - time.Millisecond)
	if at.After(c.modified) && !c.modified.IsZero() {
		return c.modified
	}
	return at
}

// timeOf returns the moment that a stamp names. A stamp without a zone is in the calendar's.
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
