package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/procfs"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/disk"
	"guardian/internal/phrase"
	"guardian/internal/target"
)

var (
	// systemTrees are never emptied, and nor is anything below them.
	systemTrees = strings.Fields(`/bin /boot /dev /etc /lib /lib32 /lib64 /libx32 /nix /proc /run /sbin /snap /sys /usr
		/var/backups /var/lock /var/run /var/log/journal /var/spool/cron /var/lib/containerd /var/lib/containers /var/lib/dpkg
		/var/lib/kubelet /var/lib/mysql /var/lib/pacman /var/lib/pgsql /var/lib/postgresql /var/lib/rpm /var/lib/systemd /var/lib/docker`)
	// systemDirs are never emptied themselves, though a directory below one may be.
	systemDirs = strings.Fields(`/ /home /home/* /media /mnt /opt /root /srv /tmp /var /var/* /var/lib/* /var/www/html`)

	errSystemPath = errors.New("it is a system path, or holds Guardian's own files")
	errRemote     = errors.New("a directory is not emptied over SSH, where a link or a mount could be swapped in unseen. " +
		"Make the fix a unit that empties it")
)

// within reports whether dir is top or lies below it.
func within(dir, top string) bool {
	return strings.HasPrefix(dir+"/", strings.TrimSuffix(top, "/")+"/")
}

// inVolume reports whether a directory lies in the data of a container volume.
func inVolume(dir, dataRoot string) bool {
	return within(dir, dataRoot+"/volumes") && strings.Contains(dir+"/", "/_data/")
}

// isRuntimeData reports whether a directory holds or is a part of a container runtime's own data, wherever that was moved to. A
// runtime that does not answer is taken to keep it in the usual place.
func (a Actor) isRuntimeData(ctx context.Context, dir string) bool {
	if a.Runtime == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, limit.PathReadTimeout)
	defer cancel()
	return slices.ContainsFunc(a.Runtime.DataRoots(ctx), func(root string) bool {
		return within(root, dir) || (within(dir, root) && !inVolume(dir, root))
	})
}

// forbidden reports whether a directory must never be emptied, judging by its path alone.
func (a Actor) forbidden(dir string) bool {
	if !path.IsAbs(dir) || path.Clean(dir) != dir || strings.Contains(dir+"/", "/.ssh/") {
		return true
	}
	inSystemTree := slices.ContainsFunc(systemTrees, func(tree string) bool { return within(dir, tree) })
	isSystemDir := slices.ContainsFunc(systemDirs, func(pattern string) bool {
		matched, _ := path.Match(pattern, dir)
		return matched
	})
	holdsOwnFile := slices.ContainsFunc(a.Own, func(own string) bool { return own != "" && within(own, dir) })
	return (inSystemTree && !inVolume(dir, "/var/lib/docker")) || isSystemDir || holdsOwnFile
}

// namesThrough returns every path that leads to a name on one mount, through any mount of the same file system.
func namesThrough(mounts []*procfs.MountInfo, on *procfs.MountInfo, name string) (paths []string) {
	inside := path.Join(disk.Unescape(on.Root), strings.TrimPrefix(name, disk.Unescape(on.MountPoint)))
	for _, m := range mounts {
		if root := disk.Unescape(m.Root); m.MajorMinorVer == on.MajorMinorVer && within(inside, root) {
			paths = append(paths, path.Join(disk.Unescape(m.MountPoint), strings.TrimPrefix(inside, root)))
		}
	}
	return paths
}

// A sweep goes through a directory, and counts what it meets or deletes.
type sweep struct {
	delete         bool
	entries, bytes int64
	mounts, stuck  int // the entries that it left: other mounts, and those that could not be deleted
	err            error
}

// directoryLanes has a lane for each directory, so that work which is stuck on a dead mount is not started again.
var directoryLanes target.Lanes

// isRemote reports whether the target is another machine. A sweep can reach only the directories of this one.
func (a Actor) isRemote() bool {
	if a.Files == nil {
		return false
	}
	_, local := a.Files.Target.(target.Local)
	return !local
}

// sweep walks a directory, and deletes its contents if asked to. It returns when its context ends, even if the walk is stuck on a
// dead mount.
func (a Actor) sweep(ctx context.Context, dir string, deleting bool) (sweep, error) {
	if a.isRemote() {
		return sweep{}, errRemote
	}
	if a.forbidden(dir) {
		return sweep{}, errSystemPath
	}
	return target.InLane(ctx, &directoryLanes, dir, func() (sweep, error) {
		s := sweep{delete: deleting}
		top, err := openDirectory(dir)
		if err != nil {
			return s, err
		}
		defer top.Close()
		// A bind mount can give a system directory a harmless name.
		if paths, err := pathsTo(top, dir); err != nil || slices.ContainsFunc(paths, a.forbidden) {
			return s, cmp.Or(err, errSystemPath)
		}
		err = s.walk(ctx, top, 0)
		return s, err
	})
}

// DirectoryBytes returns the space that a directory's files take, if it may be emptied.
func (a Actor) DirectoryBytes(ctx context.Context, dir string) (bytes int64, _ error) {
	if a.isRemote() {
		_, err := a.Files.Target.Walk(ctx, dir, func(string) bool { return false }, func(f target.File) bool {
			bytes += f.OnDisk
			return true
		})
		return bytes, cmp.Or(err, ctx.Err())
	}
	s, err := a.sweep(ctx, dir, false)
	return s.bytes, err
}

// DescribeContents says what emptying a directory would delete, or why it may not be emptied.
func (a Actor) DescribeContents(ctx context.Context, dir string) (string, error) {
	if a.isRuntimeData(ctx, dir) {
		return "", errSystemPath
	}
	ctx, cancel := context.WithTimeout(ctx, limit.CleaningLookTime)
	defer cancel()
	s, err := a.sweep(ctx, dir, false)
	if errors.Is(err, context.DeadlineExceeded) { // the sweep that deletes makes the same checks
		return "too much to count", nil
	}
	return fmt.Sprintf("%d entries, %s", s.entries, phrase.Bytes(s.bytes)), err
}

// emptyDirectory is the operation of a fix that names a directory.
type emptyDirectory struct{ Path string }

// An emptyResult is what a sweep has deleted and left. Success is judged by this, and not by what the directory holds afterwards,
// since a running program may have put new files there.
type emptyResult struct {
	Entries, Bytes int64
	Mounts, Stuck  int
	Error          string
}

func (emptyDirectory) Name() string { return "empty" }

func (e emptyDirectory) Permit(ctx context.Context, a Actor, g Grant) error {
	if !hasFix(g.Policy, func(fix gen.Fix) bool { return fix.Directory != nil && *fix.Directory == e.Path }) {
		return errors.New("no fix names that directory")
	}
	if a.isRuntimeData(ctx, e.Path) {
		return errSystemPath
	}
	return nil
}

func (e emptyDirectory) Do(ctx context.Context, a Actor) (emptyResult, error) {
	s, err := a.sweep(ctx, e.Path, true)
	if ctx.Err() != nil {
		return emptyResult{}, errors.Join(errUnknown, errors.New("it ran out of time, and may be partly emptied"))
	}
	done := emptyResult{Entries: s.entries, Bytes: s.bytes, Mounts: s.mounts, Stuck: s.stuck}
	if s.err != nil {
		done.Error = s.err.Error()
	}
	return done, err
}

// empty empties a directory. Its verification measures the directory again, and fails if an entry could not be deleted.
func (a Actor) empty(ctx context.Context, dir string) (Verify, error) {
	done, err := Perform(ctx, a, emptyDirectory{dir})
	return func(ctx context.Context) (string, error) {
		after, err := a.sweep(ctx, dir, false)
		state := fmt.Sprintf("%d entries of %s were deleted, and it holds %s now",
			done.Entries, phrase.Bytes(done.Bytes), phrase.Bytes(after.bytes))
		if done.Mounts > 0 {
			state += fmt.Sprintf("; mounts left alone: %d", done.Mounts)
		}
		if done.Stuck > 0 {
			err = fmt.Errorf("%d entries could not be deleted: %s", done.Stuck, done.Error)
		}
		return state, err
	}, err
}
