// Package classify turns evidence and thresholds into verdicts. It does no I/O and reads no clock, so the same evidence
// always gives the same verdict. The golden specs in gen/ hold each classifier to its spec.
package classify

import (
	"fmt"
	"math"
	"strings"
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
