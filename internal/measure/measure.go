// Package measure does the arithmetic that verdicts share, on figures that may not be known.
package measure

import (
	"math"
)

// OneDecimal rounds a figure for display. Thresholds are compared with the unrounded value.
func OneDecimal(n *float64) *float64 {
	if n == nil {
		return nil
	}
	return new(math.Round(*n*10) / 10)
}

// Decimal drops the error of binary arithmetic from a figure that the kernel gave in decimal, so that 1.1 - 0.6 is 0.5.
func Decimal(n float64) float64 { return math.Round(n*1e9) / 1e9 }

// Percent returns a part's share of a whole, or nil if there is no whole.
func Percent(part, whole int64) *float64 {
	if whole <= 0 {
		return nil
	}
	return new(Decimal(float64(part) * 100 / float64(whole)))
}

// Over reports whether a figure is known and above a threshold.
func Over(value *float64, threshold float64) bool { return value != nil && *value > threshold }
