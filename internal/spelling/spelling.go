// Package spelling reads a value in the ways that people write it, and gives the one spelling that the schemas and the rest
// of Guardian know. Each function reports false for text that has no meaning, or more than one.
package spelling

import (
	"math"
	"strconv"
	"strings"

	"guardian/internal/lazy"
)

// OneOf finds the value that text names, in any case.
func OneOf[T ~string](text string, values []T) (T, bool) {
	var found []T
	for _, value := range values {
		if string(value) == text {
			return value, true
		}
		if strings.EqualFold(string(value), strings.TrimSpace(text)) {
			found = append(found, value)
		}
	}
	if len(found) != 1 {
		return "", false
	}
	return found[0], true
}

// Boolean reads true and false, and the words that older YAML and systemd have for them.
func Boolean(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

var plainNumber = lazy.Regexp(`^-?(0|[1-9]\d{0,14})(\.\d+)?$`)

// Number reads a decimal number. It takes no comma, which parts thousands in some countries and decimals in others.
func Number(text string) (float64, bool) {
	text = strings.TrimSpace(text)
	if !plainNumber().MatchString(text) {
		return 0, false
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

// Percent reads 80% as 80.
func Percent(text string) (float64, bool) {
	number, found := strings.CutSuffix(strings.TrimSpace(text), "%")
	if !found {
		return 0, false
	}
	return Number(number)
}

var sizeWithUnit = lazy.Regexp(`^(\d+(?:\.\d+)?|\.\d+) *([KMGT])(?:I?B|I)?$`)

// Size rewrites a size such as 200MB, 1.5 GiB or 200m as a whole number of K, M or G. Every unit is 1024 of the one before, as
// journalctl counts.
func Size(text string) (string, bool) {
	const units, longestNumber = "KMGT", 999_999
	parts := sizeWithUnit().FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text)))
	if parts == nil {
		return "", false
	}
	number, _ := strconv.ParseFloat(parts[1], 64) // the pattern lets only a number through
	unit := strings.Index(units, parts[2])
	if units[unit] == 'T' {
		number, unit = number*1024, unit-1
	}
	for number != math.Trunc(number) && unit > 0 && number*1024 <= longestNumber {
		number, unit = number*1024, unit-1
	}
	return strconv.FormatFloat(math.Ceil(number), 'f', 0, 64) + units[unit:unit+1], true
}
