package evidence

import (
	"context"
	"time"
)

// Timestamp is how Guardian writes a time: in UTC, to the millisecond. Such times sort as text.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// TimeOf reads a time that Guardian wrote. Anything else gives the zero time.
func TimeOf(timestamp string) time.Time {
	at, _ := time.Parse(time.RFC3339, timestamp)
	return at
}

// TimestampIf is nil for a time that was never set.
func TimestampIf(t time.Time) *string {
	if t.Unix() <= 0 {
		return nil
	}
	return new(Timestamp(t))
}

// Sleep ends early, with an error, if the context does.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
