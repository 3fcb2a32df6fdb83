//go:build !linux

package target

import (
	"context"
	"time"
)

// Monotonic is never asked where there is no systemd.
func (Local) Monotonic(context.Context) time.Duration { return 0 }
