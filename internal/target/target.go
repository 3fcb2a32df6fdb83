// Package target is a machine that evidence is read from, and the deadlines that reading it keeps to.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"guardian/internal/document"
)

// A Target is one machine. Its methods may block for as long as the kernel does, so call them through a Lane.
type Target interface {
	// Snapshot makes kernel files readable on this machine, because procfs reads only local paths. A source names all
	// it needs at once, so that a target behind a network takes one round trip. A file that is absent is no error.
	Snapshot(ctx context.Context, batch Batch) (Snapshot, error)
	// ReadFile reads a regular file of at most limit bytes, with the errors of [document.ReadFile].
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
}

// A Batch names files by their paths within procfs and sysfs.
type Batch struct{ Proc, Sys []string }

// A Snapshot is two local directories that hold at least the files of a Batch.
type Snapshot struct {
	Procfs, Sysfs string
	Release       func()
}

// Local is the machine that Guardian runs on. An empty root is the usual one.
type Local struct{ Procfs, Sysfs string }

// Snapshot has nothing to copy.
func (l Local) Snapshot(context.Context, Batch) (Snapshot, error) {
	if l.Procfs == "" && runtime.GOOS != "linux" {
		return Snapshot{}, fmt.Errorf("%s has no procfs: %w", runtime.GOOS, errors.ErrUnsupported)
	}
	snapshot := Snapshot{Procfs: cmp.Or(l.Procfs, "/proc"), Sysfs: cmp.Or(l.Sysfs, "/sys"), Release: func() {}}
	// Without this, a mistyped root would read as a machine with no cgroup limits.
	if l.Sysfs != "" {
		if _, err := os.Stat(l.Sysfs); err != nil {
			return Snapshot{}, err
		}
	}
	return snapshot, nil
}

// ReadFile reads from the local file system.
func (Local) ReadFile(_ context.Context, path string, limit int64) ([]byte, error) {
	return document.ReadFile(path, limit)
}
