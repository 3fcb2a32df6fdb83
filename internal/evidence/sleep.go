package evidence

import (
	"context"
	"time"
)

// Sleep waits for d. It ends early, with an error, if the context does.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
