package classify

import (
	"fmt"
	"strings"
	"time"
)

// apply formats a value that may not be known.
func apply[T any](value *T, format func(T) string) *string {
	if value == nil {
		return nil
	}
	return new(format(*value))
}

func scaled(bytes float64) (float64, string) {
	units := []string{"", "K", "M", "G", "T", "P", "E"}
	for ; bytes >= 1024 && len(units) > 1; units = units[1:] {
		bytes /= 1024
	}
	return bytes, units[0]
}

func humanBytes[N int64 | float64](bytes N) string {
	n, unit := scaled(float64(bytes))
	if unit == "" {
		return fmt.Sprintf("%.0f B", n)
	}
	return fmt.Sprintf("%.1f %sB", n, unit)
}

// Bytes is an amount as results word it.
func Bytes(n int64) string { return humanBytes(n) }

func humanUptime(seconds float64) string {
	s := int64(seconds)
	switch {
	case s >= 86400:
		return fmt.Sprintf("%dd %dh %dm", s/86400, s%86400/3600, s%3600/60)
	case s >= 3600:
		return fmt.Sprintf("%dh %dm", s/3600, s%3600/60)
	}
	return (time.Duration(s) * time.Second).String()
}

// Elapsed is a length of time in its two largest units, less those that are 0.
func Elapsed(d time.Duration) string {
	units := capped(strings.Fields(strings.Replace(humanUptime(d.Seconds()), "m0s", "m", 1)), 2)
	return strings.Join(filter(units, func(unit string) bool { return len(units) == 1 || unit[0] != '0' }), " ")
}

func humanMicroseconds(n int64) string {
	d := time.Duration(n) * time.Microsecond
	if d < time.Millisecond {
		return d.String()
	}
	return d.Truncate(time.Millisecond).String()
}
