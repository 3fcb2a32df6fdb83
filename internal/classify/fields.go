package classify

import (
	"time"

	"guardian/internal/pick"
)

// formatIfKnown formats a value that may not be known, and returns nil if it is not.
func formatIfKnown[T any](value *T, format func(T) string) *string {
	if value == nil {
		return nil
	}
	return new(format(*value))
}

// microsecondsInWords formats a length of time to the millisecond, unless it is shorter than that.
func microsecondsInWords(n int64) string {
	d := time.Duration(n) * time.Microsecond
	if d < time.Millisecond {
		return d.String()
	}
	return d.Truncate(time.Millisecond).String()
}

// capList caps a list in place, and returns how many items that took off.
func capList[T any](items *[]T, most int) int64 {
	all := len(*items)
	*items = pick.AtMost(*items, most)
	return int64(all - len(*items))
}

// countOrNil returns a count for a field that a result leaves out when it is 0.
func countOrNil(n int) *int64 {
	if n == 0 {
		return nil
	}
	return new(int64(n))
}

// unlessZero returns a value for a field that a result leaves out when it is empty.
func unlessZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// trueFirst orders two conditions, for sorting.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
