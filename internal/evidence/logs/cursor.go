package logs

import (
	"guardian/gen/limit"
	"guardian/internal/stamp"
)

// A cursor walks the lines that follow a record's latest line. A line is free if it is not yet part of any record.
type cursor struct {
	rest []*line
	last *line
}

// peek returns the free line that comes after skipping some. It returns nil at the end, and after a pause.
func (c *cursor) peek(skip int) *line {
	for _, l := range c.rest {
		if l.taken {
			continue
		}
		if skip > 0 {
			skip--
			continue
		}
		if isPause(c.last.entry.Time, l.entry.Time) {
			return nil
		}
		return l
	}
	return nil
}

// take makes a line part of the record, and moves past it. The lines that were skipped stay free.
func (c *cursor) take(l *line) *line {
	l.taken = true
	c.last = l
	for c.rest[0] != l {
		c.rest = c.rest[1:]
	}
	c.rest = c.rest[1:]
	return l
}

// isPause reports whether two lines are too far apart in time to be of one record.
func isPause(from, to stamp.Time) bool {
	return !from.IsZero() && to.Unix() != from.Unix() && to.Sub(from.Time) > limit.LogRecordPause
}
