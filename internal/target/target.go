// Package target gives access to a machine's files, sockets and programs, locally or over SSH. Its lanes keep a read that
// hangs from holding up its caller.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"guardian/internal/document"
)

// A Target is one machine. Reading its files may block for as long as the kernel does, so do that through a Lane.
type Target interface {
	// Reach waits for the connection, if the machine needs one. Call it before a read that gets little time.
	Reach(ctx context.Context) error
	// Login returns who Guardian is on the machine. The UID is -1 if the machine cannot be reached.
	Login(ctx context.Context) Login
	// Snapshot makes kernel files readable on this machine, because procfs reads only local paths. A source names all
	// it needs at once, so that a target behind a network takes one round trip. A file that is absent is no error.
	Snapshot(ctx context.Context, batch Batch) (Snapshot, error)
	// ReadFile reads a regular file of at most limit bytes, with the errors of [document.ReadFile].
	ReadFile(ctx context.Context, path string, limit int64) ([]byte, error)
	// Exists tells whether there is something at a path. One that this user may not look at, or that cannot be
	// asked about, counts as there.
	Exists(ctx context.Context, path string) bool
	// Links maps the name of each symbolic link in the directories to the last element of what it points to.
	Links(ctx context.Context, dirs []string) (map[string]string, error)
	// Glob lists the paths that match any of the patterns. It fails if it finds none and may not read a directory.
	Glob(ctx context.Context, patterns ...string) ([]string, error)
	// Stat describes a path, following links.
	Stat(ctx context.Context, path string) (File, error)
	// Readlinks gives where each path leads, or "" for one that is no symbolic link.
	Readlinks(ctx context.Context, paths []string) ([]string, error)
	// Head reads the first limit bytes of a regular file.
	Head(ctx context.Context, path string, limit int64) ([]byte, error)
	// Tail reads the last limit bytes of a regular file.
	Tail(ctx context.Context, path string, limit int64) ([]byte, error)
	// Walk visits what is below a directory, on the same file system and through no link, until the context ends or
	// visit returns false. It does not touch a path that skip picks, such as a dead mount, and tells whether it saw the rest.
	Walk(ctx context.Context, dir string, skip func(path string) bool, visit func(File) bool) (complete bool, err error)
	// Space measures the file system that holds a path.
	Space(ctx context.Context, path string) (Space, error)
	// ClockInSync tells whether a time service has told the kernel that the clock is right.
	ClockInSync(ctx context.Context) (bool, error)
	// Dial connects from the machine to a "unix" or "tcp" address. It returns when its context ends.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
	// Run gives a fixed program's output to read, which returns io.EOF if it read it all. If it returns sooner, or the
	// context ends, the program is killed.
	Run(ctx context.Context, command []string, read func(io.Reader) error) (Exit, error)
	// Monotonic reads the clock that systemd's monotonic timestamps are on.
	Monotonic(ctx context.Context) time.Duration
}

// A Login is Guardian's user on a machine, and that machine's time zone.
type Login struct {
	UID  int
	Name string // known only on a remote machine
	Zone *time.Location
}

// Local is the machine that Guardian runs on. An empty root is the usual one.
type Local struct{ Procfs, Sysfs string }

// Reach returns nil: the local machine needs no connection.
func (Local) Reach(context.Context) error { return nil }

// Login returns this process's user and time zone.
func (Local) Login(context.Context) Login { return Login{UID: os.Geteuid(), Zone: time.Local} }

// Snapshot returns the local procfs and sysfs themselves, and copies nothing.
func (l Local) Snapshot(context.Context, Batch) (Snapshot, error) {
	if l.Procfs == "" && runtime.GOOS != "linux" {
		return Snapshot{}, fmt.Errorf("%s has no procfs: %w", runtime.GOOS, errors.ErrUnsupported)
	}
	snapshot := Snapshot{Procfs: cmp.Or(l.Procfs, "/proc"), Sysfs: cmp.Or(l.Sysfs, "/sys"), Release: func() {}}
	if l.Procfs == "" {
		snapshot.Self = os.Getpid()
	}
	// Without this, a mistyped root would read as a machine with no cgroup limits.
	if l.Sysfs != "" {
		if _, err := os.Stat(l.Sysfs); err != nil {
			return Snapshot{}, err
		}
	}
	return snapshot, nil
}

// ReadFile reads a local file of at most limit bytes.
func (Local) ReadFile(_ context.Context, path string, limit int64) ([]byte, error) {
	return document.ReadFile(path, limit)
}

// Exists reports whether something is at a local path, or the path is closed to this user.
func (Local) Exists(_ context.Context, path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// Links lists the symbolic links in local directories. For a name that is in several of them, the first wins.
func (Local) Links(_ context.Context, dirs []string) (map[string]string, error) {
	links := map[string]string{}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // most hosts have only some of them
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 || links[entry.Name()] != "" {
				continue
			}
			if to, err := os.Readlink(filepath.Join(dir, entry.Name())); err == nil {
				links[entry.Name()] = filepath.Base(to)
			}
		}
	}
	return links, nil
}

// Dial connects from this machine.
func (Local) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{}).DialContext(ctx, network, address)
}
