//go:build !linux

package target

import (
	"context"
	"errors"
	"io/fs"
	"time"
)

// Monotonic returns 0. Nothing asks for it where there is no systemd.
func (Local) Monotonic(context.Context) time.Duration { return 0 }

// ClockInSync returns errors.ErrUnsupported: it works only on Linux.
func (Local) ClockInSync(context.Context) (bool, error) { return false, errors.ErrUnsupported }

// Space returns errors.ErrUnsupported: it works only on Linux.
func (Local) Space(context.Context, string) (Space, error) { return Space{}, errors.ErrUnsupported }

func describe(path string, info fs.FileInfo) File {
	return File{Path: path, Size: info.Size(), OnDisk: info.Size(), Modified: info.ModTime(), IsDir: info.IsDir()}
}
