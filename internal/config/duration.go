package config

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"guardian/gen/limit"
)

// ParseDuration reads what the schema's Duration allows, which unlike Go's includes days. A minus, as in a `since` of -1h, means nothing.
func ParseDuration(text string) time.Duration {
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour}
	text = strings.TrimPrefix(text, "-")
	total := 0.0
	for end := strings.IndexAny(text, "smhd"); end >= 0; end = strings.IndexAny(text, "smhd") {
		n, _ := strconv.ParseFloat(text[:end], 64)
		total += n * float64(units[text[end]])
		text = text[end+1:]
	}
	return time.Duration(min(total, float64(limit.LongestDuration)))
}

// ParseMoment reads what the schema's Moment allows.
func ParseMoment(text string, now time.Time) (time.Time, error) {
	if !strings.Contains(text, "T") {
		return now.Add(-ParseDuration(text)), nil
	}
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	return now, errors.New("is not a time that exists")
}
