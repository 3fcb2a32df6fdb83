// Package classify turns evidence and thresholds into verdicts. It does no I/O and reads no clock, so the same evidence
// always gives the same verdict. The golden specs in gen/ hold each classifier to its spec.
package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"guardian/gen"
)

const seeDoctor = "Run `guardian doctor` for the cause and its fix."

// oneDecimal is for display. Thresholds are compared with the unrounded value.
func oneDecimal(n *float64) *float64 {
	if n == nil {
		return nil
	}
	return new(math.Round(*n*10) / 10)
}

// decimal drops the error of binary arithmetic from a figure that the kernel gave in decimal, so that 1.1 - 0.6 is 0.5.
func decimal(n float64) float64 { return math.Round(n*1e9) / 1e9 }

// inWords joins items as "a, b and c".
func inWords(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// parseTime gives the zero time for one that is not known.
func parseTime(text *string) (at time.Time) {
	if text != nil {
		at, _ = time.Parse(time.RFC3339Nano, *text)
	}
	return at
}

func percent(part, whole int64) *float64 {
	if whole <= 0 {
		return nil
	}
	return new(decimal(float64(part) * 100 / float64(whole)))
}

func over(value *float64, threshold float64) bool { return value != nil && *value > threshold }

func filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// firstOf gives the zero value if no item fits.
func firstOf[T any](items []T, fits func(T) bool) (item T) {
	if i := slices.IndexFunc(items, fits); i >= 0 {
		return items[i]
	}
	return item
}

func capped[T any](items []T, most int) []T { return items[:min(len(items), most)] }

// leftOff caps a list in place, and counts what that took off.
func leftOff[T any](items *[]T, most int) int64 {
	all := len(*items)
	*items = capped(*items, most)
	return int64(all - len(*items))
}

// ifAny is for a count that a result leaves out when it is 0.
func ifAny(n int) *int64 {
	if n == 0 {
		return nil
	}
	return new(int64(n))
}

func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// unread says why something that is no guarded source could not be read.
func unread(gap gen.Gap) string {
	if gap == gen.GapDenied {
		return "It " + gap.Meaning() + ". Run Guardian as one who may."
	}
	return "It " + gap.Meaning() + "."
}

func uncheckedIf(what string, gap *gen.Gap) []gen.Unchecked {
	if gap == nil {
		return nil
	}
	return []gen.Unchecked{{What: what, Why: unread(*gap)}}
}

func last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}
