// Package phrase puts lists, counts, sizes and times into the words that results use.
package phrase

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/pick"
)

// List joins items as "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// ListUpTo names the first items and counts the rest, as in "a, b and 3 more".
func ListUpTo(items []string, most int) string {
	if len(items) > most {
		items = append(slices.Clip(items[:most]), fmt.Sprint(len(items)-most, " more"))
	}
	return List(items)
}

// FirstFew is ListUpTo with as many items as a sentence usually names.
func FirstFew(items []string) string { return ListUpTo(items, limit.NamesInSentence) }

// Count returns a number with its noun, such as "1 unit" or "3 units".
func Count[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Scaled divides an amount by 1024 until it is small, and gives the prefix of its unit.
func Scaled(bytes float64) (float64, string) {
	units := []string{"", "K", "M", "G", "T", "P", "E"}
	for ; bytes >= 1024 && len(units) > 1; units = units[1:] {
		bytes /= 1024
	}
	return bytes, units[0]
}

// Bytes writes an amount of bytes, such as "1.5 MB".
func Bytes[N int64 | float64](bytes N) string {
	n, unit := Scaled(float64(bytes))
	if unit == "" {
		return fmt.Sprintf("%.0f B", n)
	}
	return fmt.Sprintf("%.1f %sB", n, unit)
}

// Uptime writes a length of time to the minute, or to the second if it is under an hour.
func Uptime(seconds float64) string {
	s := int64(seconds)
	switch {
	case s >= 86400:
		return fmt.Sprintf("%dd %dh %dm", s/86400, s%86400/3600, s%3600/60)
	case s >= 3600:
		return fmt.Sprintf("%dh %dm", s/3600, s%3600/60)
	}
	return (time.Duration(s) * time.Second).String()
}

// Elapsed writes a length of time in its two largest units, less those that are 0.
func Elapsed(d time.Duration) string {
	units := pick.AtMost(strings.Fields(strings.Replace(Uptime(d.Seconds()), "m0s", "m", 1)), 2)
	return strings.Join(pick.Where(units, func(unit string) bool { return len(units) == 1 || unit[0] != '0' }), " ")
}

// Thousands writes a count with commas, such as "5,000".
func Thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}
