package toolset

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"

	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

var (
	lineSuffix = lazy.Regexp(`:(\d{1,9})(?:-(\d{1,9}))?$`)
	pageMark   = lazy.Regexp(`^(\d{1,18})(?:\+(\d{1,9}))?$`)
)

// parseDigits reads digits that a pattern has matched. None are 0.
func parseDigits(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

// parse checks the arguments, and makes the query from them.
func (r *readCall) parse(ctx context.Context) (err error) {
	in, q := r.in, &r.query
	q.Lines = int(pick.OrZero(in.Lines))
	if in.Unit != nil && in.Container != nil {
		return badArgument("unit", "give a unit or a container, not both")
	}
	if in.Grep != nil {
		if q.Grep, err = regexp.Compile("(?i)" + *in.Grep); err != nil {
			return badArgument("grep", err.Error())
		}
	}
	if mark := pageMark().FindStringSubmatch(pick.OrZero(in.Page)); mark != nil {
		q.Page, r.skip = parseDigits(mark[1]), parseDigits(mark[2])
	} else if pick.OrZero(in.Page) != "" {
		return badArgument("page", "give the value of nextPage from the last call")
	}
	if in.Since != nil {
		if in.Path == nil && in.Unit == nil && in.Container == nil {
			return badArgument("since", "is for a log, so give a path, a unit or a container too")
		}
		if q.Since, _, err = r.hostPeriod(ctx, *in.Since, nil); err != nil {
			return err
		}
	}
	return r.parsePath()
}

// parsePath splits the argument path into a container, a file and a range of lines.
func (r *readCall) parsePath() error {
	q := &r.query
	r.path = pick.OrZero(r.in.Path)
	if suffix := lineSuffix().FindStringSubmatch(r.path); suffix != nil {
		r.path = strings.TrimSuffix(r.path, suffix[0])
		q.From, q.To = parseDigits(suffix[1]), parseDigits(suffix[2])
		if q.From == 0 || (suffix[2] != "" && q.To < q.From) {
			return badArgument("path", "lines count from 1, and a range runs upwards, as in :10-20")
		}
		if suffix[2] == "" {
			count := int64(cmp.Or(q.Lines, limit.LinesAroundLine))
			q.From = max(1, q.From-count/2)
			q.To = q.From + count - 1
		}
	}
	container, inside, found := strings.Cut(r.path, ":/") // as a change names a container's file
	if found && !path.IsAbs(r.path) && r.in.Container == nil {
		r.in.Container, r.path = &container, "/"+inside
	}
	if r.in.Path != nil && !path.IsAbs(r.path) {
		return badArgument("path", "must start with /. Call host_read without arguments to list the files")
	}
	return nil
}
