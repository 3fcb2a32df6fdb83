package otlp

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An environment looks up variables by name.
type environment func(string) string

// A variable is unset if its value is empty. The specification has a bad number, boolean or choice ignored, with a warning.
type variable struct{ name, value string }

func (e environment) get(name string) variable { return variable{name, strings.TrimSpace(e(name))} }

// option returns the variable OTEL_EXPORTER_OTLP_TRACES_<suffix> if it is set, and otherwise OTEL_EXPORTER_OTLP_<suffix>.
func (e environment) option(suffix string) variable {
	if v := e.get("OTEL_EXPORTER_OTLP_TRACES_" + suffix); v.value != "" {
		return v
	}
	return e.get("OTEL_EXPORTER_OTLP_" + suffix)
}

// ignore warns that a variable, if it is set, does not hold what is expected.
func (v variable) ignore(expected string) {
	if v.value != "" {
		slog.Warn("a tracing variable is ignored", "name", v.name, "expected", expected)
	}
}

// oneOf returns the choice that the variable names, or else the first.
func (v variable) oneOf(choices ...string) string {
	if value := strings.ToLower(v.value); slices.Contains(choices, value) {
		return value
	}
	v.ignore("one of " + strings.Join(choices, ", "))
	return choices[0]
}

func (v variable) isTrue() bool { return v.oneOf("false", "true") == "true" }

func (v variable) integer(least, otherwise int) int {
	if n, err := strconv.ParseInt(v.value, 10, 32); err == nil && int(n) >= least {
		return int(n)
	}
	v.ignore(fmt.Sprintf("a whole number from %d to %d", least, math.MaxInt32))
	return otherwise
}

func (v variable) milliseconds(otherwise time.Duration) time.Duration {
	return time.Duration(v.integer(0, int(otherwise.Milliseconds()))) * time.Millisecond
}

type pair struct{ key, value string }

// pairs reads key=value,key=value with percent-encoding. An error quotes nothing, since a malformed key may be the secret.
func (v variable) pairs() ([]pair, error) {
	var all []pair
	for i, entry := range strings.Split(v.value, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		key, value, found := strings.Cut(entry, "=")
		key, keyErr := url.PathUnescape(strings.TrimSpace(key))
		value, valueErr := url.PathUnescape(strings.TrimSpace(value))
		if !found || key == "" || keyErr != nil || valueErr != nil {
			return nil, fmt.Errorf("%s: entry %d is not key=value; write a comma as %%2C and a percent sign as %%25", v.name, i+1)
		}
		all = append(all, pair{key, value})
	}
	return all, nil
}

// file reads the file that v names. An error leaves out the path, in whose place someone may have put the key itself.
func (v variable) file() ([]byte, error) {
	text, err := os.ReadFile(v.value)
	if err != nil {
		return nil, fmt.Errorf("%s names a file that cannot be read: %w", v.name, cmp.Or(errors.Unwrap(err), err))
	}
	return text, nil
}
