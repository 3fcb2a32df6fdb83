package target

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Monotonic reads CLOCK_MONOTONIC.
func (Local) Monotonic(context.Context) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
	return time.Duration(now.Nano())
}

// ClockInSync reports whether the kernel has a bound on the clock's error, which is what timedatectl goes by. It sets nothing.
func (Local) ClockInSync(context.Context) (bool, error) {
	const unknownError = 16_000_000 // microseconds
	var clock unix.Timex
	_, err := unix.Adjtimex(&clock)
	return clock.Maxerror < unknownError, err
}

// Space measures the local file system that holds a path, with statfs.
func (Local) Space(_ context.Context, path string) (Space, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	for errors.Is(err, unix.EINTR) {
		err = unix.Statfs(path, &s)
	}
	bytes := func(blocks uint64) int64 { return int64(blocks * uint64(s.Frsize)) }
	return Space{
		Used: bytes(s.Blocks - min(s.Blocks, s.Bfree)), Free: bytes(s.Bavail),
		Inodes: int64(s.Files), FreeInodes: int64(s.Ffree),
	}, err
}

func describe(path string, info fs.FileInfo) File {
	const blockSize = 512
	stat := info.Sys().(*syscall.Stat_t)
	return File{
		Path: path, Size: info.Size(), OnDisk: stat.Blocks * blockSize, Modified: info.ModTime(), IsDir: info.IsDir(),
		Device: stat.Dev, Inode: stat.Ino, Linked: stat.Nlink > 1, Regular: info.Mode().IsRegular(),
		Permissions: info.Mode().Perm(), UID: int64(stat.Uid), GID: int64(stat.Gid),
	}
}
