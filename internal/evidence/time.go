package evidence

import "time"

// Timestamp is how Guardian writes a time: in UTC, to the millisecond. Such times sort as text.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
