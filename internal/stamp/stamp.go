// Package stamp has the type of every time in a result, a record or a piece of evidence.
package stamp

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"time"
)

// ErrNoSuchTime is the fault of a text such as 2026-02-30T00:00:00Z. It reads on from the name of the field.
var ErrNoSuchTime = errors.New("is not a date and time that exists")

// Time is a moment with its spelling in RFC 3339. It is written exactly as it was read, so a stored record keeps its
// bytes and a field keeps its precision. The zero value is an unknown time, and is written as an empty string.
type Time struct {
	time.Time
	text string
}

// At is how Guardian writes a time: in UTC, to the millisecond. Such times sort as text.
func At(t time.Time) Time {
	t = t.UTC().Truncate(time.Millisecond)
	return Time{t, t.Format("2006-01-02T15:04:05.000Z")}
}

// Exact writes a time in UTC with as many decimals as it has, and with none for a whole second.
func Exact(t time.Time) Time {
	t = t.UTC()
	return Time{t, t.Format(time.RFC3339Nano)}
}

// IfSet is At, or nil for a time that was never set.
func IfSet(t time.Time) *Time {
	if t.Unix() <= 0 {
		return nil
	}
	return new(At(t))
}

// OrZero returns the moment of a time that may be absent.
func OrZero(t *Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.Time
}

// Compare orders two times, for sorting. The unknown time comes first.
func Compare(a, b Time) int { return a.Compare(b.Time) }

// Later returns the later of two times.
func Later(a, b Time) Time {
	if b.After(a.Time) {
		return b
	}
	return a
}

// Earlier returns the earlier of two times.
func Earlier(a, b Time) Time {
	if b.Before(a.Time) {
		return b
	}
	return a
}

// Parse reads a time in RFC 3339. An empty string is the unknown time.
func Parse(text string) (Time, error) {
	if text == "" {
		return Time{}, nil
	}
	t, err := time.Parse(time.RFC3339Nano, text)
	if year := t.UTC().Year(); err != nil || year < 0 || year > 9999 {
		return Time{}, ErrNoSuchTime
	}
	return Time{t.UTC(), text}, nil
}

// String returns the time as it is written.
func (t Time) String() string { return t.text }

// MarshalJSON writes the time as a string.
func (t Time) MarshalJSON() ([]byte, error) { return strconv.AppendQuote(nil, t.text), nil }

// UnmarshalJSON reads a string with Parse.
func (t *Time) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		*t = Time{}
		return nil
	}
	text, err := strconv.Unquote(string(data))
	if err != nil {
		return fmt.Errorf("a time must be a string: %w", err)
	}
	*t, err = Parse(text)
	return err
}

// Value stores the time in SQL as text.
func (t Time) Value() (driver.Value, error) { return t.text, nil }

// Scan reads a time that Value stored.
func (t *Time) Scan(column any) (err error) {
	text, isText := column.(string)
	if !isText {
		return fmt.Errorf("a stored time must be text, not %T", column)
	}
	*t, err = Parse(text)
	return err
}
