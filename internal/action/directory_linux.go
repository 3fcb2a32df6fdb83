package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"guardian/gen/limit"
)

// Everything here goes from one open directory to the next by name, so a link that is swapped in leads nowhere.

// openBelow opens one name in an open directory, without following a link.
func openBelow(dir int, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// openDirectory opens an absolute path one name at a time, and fails if any of them is a link.
func openDirectory(dir string) (*os.File, error) {
	at, err := openBelow(unix.AT_FDCWD, "/", unix.O_PATH)
	for _, name := range strings.Split(dir[1:]+"/.", "/") {
		if err != nil {
			break
		}
		above := at
		flags := unix.O_PATH
		if name == "." {
			flags = unix.O_RDONLY
		}
		at, err = openBelow(int(above.Fd()), name, flags|unix.O_DIRECTORY)
		_ = above.Close()
	}
	if errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) {
		err = errors.New("it is no directory, or its path has a symbolic link in it")
	}
	return at, err
}

// mountOf returns the id of an open file's mount. Device numbers cannot tell mounts apart, since a bind mount has that of its
// source.
func mountOf(file *os.File) (string, error) {
	info, err := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", file.Fd()))
	_, id, found := strings.Cut(string(info), "mnt_id:")
	if !found {
		return "", errors.Join(err, errors.New("the kernel does not tell mounts apart"))
	}
	id, _, _ = strings.Cut(id, "\n")
	return strings.TrimSpace(id), nil
}

// pathsTo returns every path at which a directory can be reached, through any mount of its file system.
func pathsTo(dir *os.File, name string) ([]string, error) {
	id, err := mountOf(dir)
	mounts, mountsErr := procfs.GetMounts()
	i := slices.IndexFunc(mounts, func(m *procfs.MountInfo) bool { return strconv.Itoa(m.MountID) == id })
	if err != nil || i < 0 {
		return nil, errors.Join(err, mountsErr, errors.New("its mount cannot be told"))
	}
	return namesThrough(mounts, mounts[i], name), nil
}

// walk visits every entry of an open directory. An entry that fails is counted, and the walk goes on.
func (s *sweep) walk(ctx context.Context, dir *os.File, depth int) error {
	mount, err := mountOf(dir)
	for err == nil {
		var names []string
		names, err = dir.Readdirnames(1024)
		for _, name := range names {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := s.entry(ctx, dir, mount, name, depth); err != nil && !errors.Is(err, unix.ENOENT) {
				s.stuck++
				s.err = err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// entry counts one entry with all that is below it, and deletes it if the sweep deletes. It leaves another mount alone.
func (s *sweep) entry(ctx context.Context, dir *os.File, mount, name string, depth int) error {
	// O_PATH asks a file system nothing, so a dead mount is passed without waiting for it.
	handle, err := openBelow(int(dir.Fd()), name, unix.O_PATH)
	if err != nil {
		return err
	}
	defer handle.Close()
	if own, err := mountOf(handle); err != nil || own != mount {
		s.mounts++
		return err
	}
	var stat unix.Stat_t
	if err := unix.Fstat(int(handle.Fd()), &stat); err != nil {
		return err
	}
	flags := 0
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		flags = unix.AT_REMOVEDIR
		leftBefore := s.mounts + s.stuck
		err = s.descend(ctx, handle, depth+1)
		if err != nil || s.mounts+s.stuck > leftBefore { // a directory in which something was left cannot go
			return err
		}
	}
	if s.delete {
		err = unix.Unlinkat(int(dir.Fd()), name, flags)
	}
	if err == nil {
		s.entries++
		s.bytes += stat.Blocks * 512
	} else if errors.Is(err, unix.ENOTEMPTY) { // its program has written to it again
		err = nil
	}
	return err
}

func (s *sweep) descend(ctx context.Context, handle *os.File, depth int) error {
	if depth > limit.EmptiedDirectoryDepth {
		return fmt.Errorf("it is more than %d directories deep", limit.EmptiedDirectoryDepth)
	}
	dir, err := openBelow(int(handle.Fd()), ".", unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer dir.Close()
	return s.walk(ctx, dir, depth)
}
