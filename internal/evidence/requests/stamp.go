package requests

import (
	"strconv"
	"strings"
	"time"
)

// layouts are the forms of time that access logs use. Each also fits a time with a fraction after the seconds.
var layouts = []string{
	"02/Jan/2006:15:04:05 -0700", time.RFC3339, "02/Jan/2006:15:04:05", "02/Jan/2006 15:04:05", "2006-01-02T15:04:05Z0700",
	"2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05Z0700", "2006/01/02 15:04:05",
}

func parseStamp(text string, zone *time.Location) (_ time.Time, valid bool) {
	if !strings.Contains(text, ":") {
		return parseEpoch(text)
	}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// parseEpoch reads seconds since 1970, or thousandths, millionths or billionths of them.
func parseEpoch(text string) (_ time.Time, valid bool) {
	const earliest, latest = 1e9, 1e10
	count, err := strconv.ParseFloat(text, 64)
	for range 4 {
		if err == nil && count >= earliest && count < latest {
			return time.UnixMilli(int64(count * 1000)), true
		}
		count /= 1000
	}
	return time.Time{}, false
}
