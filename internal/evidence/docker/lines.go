package docker

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"guardian/gen/limit"
	"guardian/internal/guard"
)

// EachLine calls visit with a container's latest lines as they are, oldest first, until visit returns false. It reports whether
// it covered all those since the given moment. Their number is capped, since the runtime cannot seek by time, and decodes every
// line that it is asked for.
func (s *Source) EachLine(ctx context.Context, of Surveyed, since time.Time, visit func(time.Time, string) bool) (whole bool, err error) {
	if !of.keepsLog {
		return false, ErrNoLog
	}
	err = s.Guard.Read(ctx, guard.Query, func(ctx context.Context) error {
		r, err := s.open(ctx, of.location)
		if err != nil {
			return err
		}
		defer r.close()
		return r.logs(ctx, of, limit.ContainerLogScanLines, since, func(body io.Reader) (err error) {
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
		written, message, _ := strings.Cut(string(raw), " ")
		for more && err == nil {
			_, more, err = in.ReadLine()
		}
		if errors.Is(err, io.EOF) {
			return count < limit.ContainerLogScanLines, nil
		}
		if err != nil {
			return false, err
		}
		if !visit(parseTime(written), message) { // for a zero time, the caller uses the one in the line's own text
			return false, nil
		}
	}
}
