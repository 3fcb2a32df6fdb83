package recorded

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"guardian/internal/store"
	"guardian/internal/target"
)

// Copies returns the stored copies of configs, links and images that show the changes from a moment on, newest first. Where
// serve has never run there are none.
func (s *Source) Copies(ctx context.Context, since time.Time) ([]store.Copy, error) {
	copies, err := read(ctx, s, func(l store.Tx) ([]store.Copy, error) { return l.CopiesSince(s.Host, since) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return copies, err
}

// Write changes the store, and gives up on one that hangs.
func (s *Source) Write(ctx context.Context, work func(store.Tx) error) error {
	_, err := target.Within(ctx, &s.lane, func() (struct{}, error) { return struct{}{}, s.History.Write(ctx, work) })
	return err
}
