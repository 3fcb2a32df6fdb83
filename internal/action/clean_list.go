package action

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/disk"
	"guardian/internal/lazy"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// Listing only reads, by path. The code that acts on a list opens each directory without following a link, and checks each file again.

var (
	// containerLog is the one thing in a runtime's own data that may be truncated.
	containerLog = lazy.Regexp(`containers/[0-9a-f]{64}/([0-9a-f]{64}-json\.log(\.\d+)?|userdata/ctr\.log)$`)
	// logName keeps a truncation away from a database, or any other file that a program holds open for its contents.
	logName = lazy.Regexp(`(?i)/logs?/|[/._-](log|out|err)([._-][^/]*)?$`)

	errLinkInPath = errors.New("its path has a symbolic link in it")
)

// A fileList is what a cleaning would take, sorted by directory and name.
type fileList struct {
	files      []target.File
	open       int  // old enough, and left out because a process has them open
	capped     bool // there are more than limit.CleanFilesListed
	incomplete bool // a directory could not be read
}

// digest returns a hash that binds an approval to the list. It ignores the size of a log that is to be truncated, since that may
// grow.
func (l fileList) digest(truncate bool) string {
	hash := sha256.New()
	for _, file := range l.files {
		fmt.Fprintf(hash, "%q %d %d\n", file.Path, file.Device, file.Inode)
		if !truncate {
			fmt.Fprintln(hash, file.Size, file.Modified.UnixNano())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// inWords sums up the list in one line, for the person who approves it.
func (l fileList) inWords(c cleanFiles) string {
	if c.Truncate {
		return "it holds " + phrase.Bytes(l.files[0].OnDisk) + ", and all of that is lost"
	}
	bytes := int64(0)
	for _, file := range l.files {
		bytes += freedBy(file)
	}
	words := phrase.Count(len(l.files), "file", "files") + ", " + phrase.Bytes(bytes) + ", last written before " + stamp.At(c.Before).String()
	if l.open > 0 {
		words += fmt.Sprintf("; left out because they are open: %d", l.open)
	}
	if l.capped {
		words += "; there are more, which take another call"
	}
	if l.incomplete {
		words += "; some directories could not be read"
	}
	return words
}

// largest shows the largest files, one to a line, by their paths below a directory.
func (l fileList) largest(dir string) string {
	bySize := slices.SortedStableFunc(slices.Values(l.files), func(a, b target.File) int { return cmp.Compare(b.OnDisk, a.OnDisk) })
	lines := pick.Each(pick.AtMost(bySize, limit.CleanFilesShown), func(file target.File) string {
		return phrase.Bytes(file.OnDisk) + "  " + redact.Line(strings.TrimPrefix(file.Path, dir+"/"))
	})
	if others := len(bySize) - limit.CleanFilesShown; others > 0 {
		lines = append(lines, fmt.Sprint("and ", others, " more"))
	}
	return strings.Join(lines, "\n")
}

// listToClean returns the files that a cleaning would take. There is at least one, or else the error says why there is none.
func (a Actor) listToClean(ctx context.Context, c cleanFiles) (fileList, error) {
	ctx = target.Unbatched(ctx)
	name := c.Path
	list, err := target.InLane(ctx, &directoryLanes, name, func() (fileList, error) {
		mounts, err := a.checkCleanablePath(ctx, name, c.Truncate)
		if err != nil {
			return fileList{}, err
		}
		top, err := a.Files.Target.Stat(ctx, name)
		switch {
		case err != nil:
			return fileList{}, err
		case c.Truncate:
			return fileList{files: []target.File{top}}, checkLog(top)
		case !top.IsDir && !top.Regular:
			return fileList{}, errors.New("it is neither a directory nor a regular file")
		}
		return a.listOld(ctx, top, mounts, c.Before)
	})
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("there is no such file or directory")
	case errors.Is(err, fs.ErrPermission):
		err = notPermitted()
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("its files could not be listed in time. Name a directory further down")
	}
	return list, err
}

// checkLog refuses to truncate anything but a regular file with one name that looks like a log.
func checkLog(file target.File) error {
	switch {
	case !file.Regular:
		return errors.New("only one regular file can be truncated")
	case file.Linked:
		return errors.New("it has another name, a hard link, under which it would be emptied too")
	case !logName().MatchString(file.Path):
		return errors.New("only a log is truncated: a file in a directory log or logs, or one named like app.log, app.out or app.err")
	}
	return nil
}

// checkCleanablePath refuses an absolute path that has a link in it, and a system path by any of its names. It returns the host's mount
// points.
func (a Actor) checkCleanablePath(ctx context.Context, name string, truncate bool) (mountPoints map[string]bool, _ error) {
	refused := func(name string) bool { return a.forbidden(name) || a.belongsToStore(name) }
	if truncate && containerLog().MatchString(name) {
		refused = func(name string) bool { return !containerLog().MatchString(name) }
	} else if refused(name) || a.isRuntimeData(ctx, name) {
		return nil, errSystemPath
	}
	var steps []string
	for step := name; step != "/"; step = path.Dir(step) {
		steps = append(steps, step)
	}
	if links, err := a.Files.Target.Readlinks(ctx, steps); err != nil || strings.Join(links, "") != "" {
		return nil, cmp.Or(err, errLinkInPath)
	}
	mounts, err := evidence.FromProcfs(ctx, a.Files.Target, []string{"self/mountinfo"}, procfs.FS.GetMounts)
	if err != nil {
		return nil, errors.New("the host's mounts " + evidence.GapOf(err).Meaning())
	}
	mountPoints = map[string]bool{}
	for _, m := range mounts {
		point := disk.Unescape(m.MountPoint)
		mountPoints[point] = true
		// A bind mount can give a system directory a harmless name. Of the mounts above a path, a later one may hide an earlier.
		if within(name, point) && slices.ContainsFunc(namesThrough(mounts, m, name), refused) {
			return nil, errSystemPath
		}
	}
	return mountPoints, nil
}

// belongsToStore reports whether a file is one of Guardian's own or goes with one, as SQLite's side files and the audit log's
// reserve do.
func (a Actor) belongsToStore(name string) bool {
	return slices.ContainsFunc(a.Own, func(own string) bool {
		return own != "" && (within(name, own) || strings.HasPrefix(name, own+"-") || within(name, path.Dir(own)+"/reserve"))
	})
}

// listOld lists the regular files at or below a path that were last written before a time, and that no process has open.
func (a Actor) listOld(ctx context.Context, top target.File, mountPoints map[string]bool, before time.Time) (list fileList, _ error) {
	visit := func(file target.File) bool {
		if !file.Regular || file.Modified.After(before) {
			return true
		}
		list.capped = len(list.files) == limit.CleanFilesListed
		if !list.capped {
			list.files = append(list.files, file)
		}
		return !list.capped
	}
	switch {
	case top.IsDir:
		skip := func(name string) bool { return mountPoints[name] || path.Base(name) == ".ssh" }
		complete, err := a.Files.Target.Walk(ctx, top.Path, skip, visit)
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return list, err
		}
		list.incomplete = !complete && !list.capped
	case mountPoints[top.Path]:
		return list, errors.New("it is a mount")
	default:
		visit(top)
	}
	open, err := a.openAmong(ctx, list.files)
	if err != nil {
		return list, errors.New("it is not known which files are open, since procfs " + evidence.GapOf(err).Meaning())
	}
	old := len(list.files)
	list.files = slices.DeleteFunc(list.files, func(file target.File) bool { return open[identityOf(file)] })
	list.open = old - len(list.files)
	slices.SortFunc(list.files, func(a, b target.File) int {
		return cmp.Or(cmp.Compare(path.Dir(a.Path), path.Dir(b.Path)), cmp.Compare(a.Path, b.Path))
	})
	switch {
	case len(list.files) > 0:
		return list, nil
	case list.open > 0:
		return list, errors.New("what is old enough is open in a process, so to delete it would free nothing. A log can be truncated")
	}
	return list, errors.New("no file there was last written before " + stamp.At(before).String() + ". Give a shorter olderThan")
}

// fileIdentity identifies a file, whatever its path.
type fileIdentity struct{ device, inode uint64 }

func identityOf(file target.File) fileIdentity { return fileIdentity{file.Device, file.Inode} }

// openAmong finds which of the files are held open by the processes that this user may inspect. A container has other paths for
// them, so a descriptor is picked by the file's name and then matched by its inode.
func (a Actor) openAmong(ctx context.Context, files []target.File) (map[fileIdentity]bool, error) {
	snapshot, err := a.Files.Target.Snapshot(ctx, target.Batch{Proc: []string{"[0-9]*/stat"}, Links: []string{"[0-9]*/fd/*"}})
	if err != nil {
		return nil, err
	}
	defer snapshot.Release()
	names := map[string]bool{}
	for _, file := range files {
		names[path.Base(file.Path)] = true
	}
	entries, err := os.ReadDir(snapshot.Procfs)
	var descriptors []string
	for _, process := range pick.Where(entries, func(e fs.DirEntry) bool { return strings.Trim(e.Name(), "0123456789") == "" }) {
		numbers, _ := snapshot.List(process.Name() + "/fd") // it has ended, or is another user's
		for _, number := range numbers {
			link := process.Name() + "/fd/" + number
			if names[path.Base(snapshot.Link(link))] {
				descriptors = append(descriptors, snapshot.OnTarget(link))
			}
		}
	}
	open := map[fileIdentity]bool{}
	for _, found := range a.Files.StatEach(ctx, descriptors) {
		if errors.Is(found.Err, context.DeadlineExceeded) {
			return nil, found.Err
		}
		open[identityOf(found.File)] = true
	}
	return open, err
}
