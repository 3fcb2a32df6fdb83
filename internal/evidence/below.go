package evidence

import (
	"context"

	"guardian/gen/limit"
	"guardian/internal/target"
)

// Contents are the files and directories below a directory.
type Contents struct {
	Entries  []target.File
	Capped   bool // there are more than were asked for, or than there was time for
	Complete bool // it is not capped, and every directory in it could be read
}

// Below describes up to most entries below a directory, the shallowest first.
func (f *Files) Below(ctx context.Context, dir string, most int) (Contents, error) {
	return readInTime(ctx, f, dir, func(ctx context.Context, dir string) (c Contents, err error) {
		ctx, cancel := context.WithTimeout(ctx, limit.PathReadTimeout*limit.DirectoryWalkPercent/100)
		defer cancel()
		c.Complete, err = f.Target.Walk(ctx, dir, func(string) bool { return false }, func(file target.File) bool {
			c.Capped = len(c.Entries) == most
			if !c.Capped {
				c.Entries = append(c.Entries, file)
			}
			return !c.Capped
		})
		outOfTime := err == nil && !c.Complete && ctx.Err() != nil
		if outOfTime && c.Entries == nil {
			err = ctx.Err()
		} else if outOfTime {
			c.Capped = true
		}
		return c, err
	})
}
