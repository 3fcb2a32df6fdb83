package docker

import (
	"fmt"
	"slices"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/stamp"
)

// Text returns the line as a result shows it.
func (l Line) Text() string { return stamp.At(l.Time).String() + " " + l.Message }

// Page returns the newest lines that fit into one result and are older than a mark, which may be empty. If there are older ones
// still, it returns the mark for those. A mark is a line's time, and how many lines of that time come before it.
func Page(lines []Line, before string) (page []Line, older *string, _ error) {
	end := len(lines)
	if before != "" {
		var nanoseconds, sameTime int64
		if _, err := fmt.Sscanf(before, "%d+%d", &nanoseconds, &sameTime); err != nil || sameTime < 0 {
			return nil, nil, fmt.Errorf("%w: before: give the value of older from the last call", guard.ErrArguments)
		}
		if first := slices.IndexFunc(lines, func(l Line) bool { return l.Time.UnixNano() >= nanoseconds }); first >= 0 {
			end = first + int(min(sameTime, int64(len(lines)-first)))
		}
	}
	start := end
	size := 0
	for ; start > 0; start-- {
		size += evidence.ShownBytes(lines[start-1].Text())
		if size > limit.LogPageBytes {
			at := lines[start].Time
			first := slices.IndexFunc(lines, func(l Line) bool { return l.Time.Equal(at) })
			older = new(fmt.Sprintf("%d+%d", at.UnixNano(), start-first))
			break
		}
	}
	return lines[start:end], older, nil
}
