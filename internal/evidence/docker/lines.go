package docker

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"guardian/internal/guard"
)

// mostVisited bounds the work of the runtime, which cannot seek by time and decodes every line that it is asked for.
const mostVisited = 200_000

// EachLine gives a container's latest lines as they are, oldest first, until visit returns false. It tells whether it gave all
// those since the moment.
func (s *Source) EachLine(ctx context.Context, of Surveyed, since time.Time, visit func(time.Time, string) bool) (whole bool, err error) {
	if !of.keepsLog {
		return false, ErrNoLog
	}
	err = s.Guard.Read(ctx, guard.Query, func(ctx context.Context) error {
		r, err := s.open(ctx, of.place)
		if err != nil {
			return err
		}
		defer r.close()
		return r.logs(ctx, of, mostVisited, since, func(body io.Reader) (err error) {
			whole, err = visitLines(body, visit)
			return err
		})
	})
	return whole, err
}

func visitLines(body io.Reader, visit func(time.Time, string) bool) (whole bool, _ error) {
	in := bufio.NewReaderSize(body, 64<<10)
	for count := 0; ; count++ {
		raw, more, err := in.ReadLine()
		stamp, message, _ := strings.Cut(string(raw), " ")
		for more && err == nil {
			_, more, err = in.ReadLine()
		}
		if errors.Is(err, io.EOF) {
			return count < mostVisited, nil
		} else if err != nil {
			return false, err
		}
		at, _ := time.Parse(time.RFC3339Nano, stamp) // without one, the line's own time is used
		if !visit(at, message) {
			return false, nil
		}
	}
}
