package spelling

import (
	"cmp"
	"strings"

	"guardian/internal/lazy"
)

var zonedTime = lazy.Regexp(`^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)$`)

// Time rewrites a time such as "2026-01-31 09:30 +0100" or "2026-01-31 09:30:00 UTC" in RFC 3339. A time needs its zone.
func Time(text string) (string, bool) {
	parts := zonedTime().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return "", false
	}
	date := parts[1]
	minute := parts[2]
	seconds := parts[3]
	zoneHours := parts[4]
	zoneMinutes := parts[5]
	zone := "Z"
	if zoneHours != "" {
		zone = zoneHours + ":" + cmp.Or(zoneMinutes, "00")
	}
	return date + "T" + minute + cmp.Or(seconds, ":00") + zone, true
}
