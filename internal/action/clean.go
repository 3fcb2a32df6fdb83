package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/phrase"
	"guardian/internal/redact"
	"guardian/internal/target"
)

var errListChanged = errors.New("its files are no longer those that were listed, so nothing was changed. Ask again")

// FilesClean deletes old files, or truncates a log. An approval is bound to the list of them.
func (a Actor) FilesClean(ctx context.Context, in gen.FilesCleanInput, t *Task) (Change, error) {
	op := cleanFiles{Path: strings.TrimSuffix(t.Target, "/"), Truncate: in.Truncate}
	verb := gen.VerbClean
	if in.Truncate {
		verb = gen.VerbTruncate
	}
	t.Describe(gen.TargetTypeFiles, redact.Line(op.Path), verb)
	switch {
	case !path.IsAbs(op.Path) || path.Clean(op.Path) != op.Path || t.Name != op.Path:
		return Change{}, errors.New("give an absolute path, without . or .. in it")
	case in.Truncate && in.OlderThan != nil:
		return Change{}, errors.New("give olderThan or truncate, not both")
	case !config.Covers(a.Policy.Clean, op.Path): // the gate refuses it, and nothing is told of what is there
		return Change{}, nil
	}
	op.Before = a.cutOff(ctx, op.Path, in.OlderThan, t.AskedAt)
	list, err := a.listToClean(ctx, op)
	if err != nil {
		return Change{}, err
	}
	op.Digest = list.digest(op.Truncate)
	t.Binding = &op.Digest
	t.Detail = new(list.inWords(op))
	t.Undo = new("It cannot be undone.")
	if len(list.files) > 1 {
		t.Preview = new(list.largest(op.Path))
	}
	return Change{
		Check: func(ctx context.Context) error { return a.checkCleaningRights(ctx, list.files, op.Truncate) },
		Apply: func(ctx context.Context) (Verify, error) { return a.clean(ctx, op) },
	}, nil
}

// cutOff returns the time, by the host's clock, after which a file must not have been written. It counts from the request, so that
// the approval lists the same files. A single file that is named needs no age.
func (a Actor) cutOff(ctx context.Context, name string, olderThan *string, askedAt time.Time) time.Time {
	askedAt = a.Now().Add(-time.Since(askedAt))
	if olderThan != nil {
		return askedAt.Add(-config.ParseDuration(*olderThan))
	}
	if file, err := a.Files.Stat(ctx, name); err == nil && !file.IsDir {
		return askedAt
	}
	return askedAt.Add(-limit.CleanDefaultAge)
}

// checkCleaningRights fails if this user may not change the files. It tries the first directories, not all.
func (a Actor) checkCleaningRights(ctx context.Context, files []target.File, truncate bool) error {
	var paths []string
	for _, file := range files {
		name := path.Dir(file.Path)
		if truncate {
			paths = append(paths, file.Path)
		} else if len(paths) < limit.CleanDirectoriesChecked && !slices.Contains(paths, name) {
			paths = append(paths, name)
		}
	}
	return a.checkMayChange(ctx, paths...)
}

// checkMayChange fails unless an operation may write to every path.
func (a Actor) checkMayChange(ctx context.Context, paths ...string) error {
	if a.ActsAsRoot(ctx) {
		return nil
	}
	_, code, err := target.Shell(ctx, a.Files.Target, `for name; do [ -w "$name" ] || exit 1; done`, paths...)
	if err == nil && code != 0 {
		return notPermitted()
	}
	return err
}

// cleanFiles is the operation that deletes or truncates what a cleaning has listed.
type cleanFiles struct {
	Path     string
	Before   time.Time
	Truncate bool
	Digest   string
}

// A cleanResult counts what a cleaning deleted, and what it left.
type cleanResult struct {
	Files, Bytes int64
	Changed      int64 // left alone, because they changed after the list was checked
	Stuck        int64 // could not be deleted
	Error        string
}

// count adds one file to the totals, according to the error of its deletion.
func (c *cleanResult) count(file target.File, err error) {
	switch {
	case err == nil:
		c.Files++
		c.Bytes += freedBy(file)
	case errors.Is(err, errListChanged), errors.Is(err, fs.ErrNotExist):
		c.Changed++
	default:
		c.Stuck++
		c.Error = err.Error()
	}
}

// freedBy returns the space that comes back when a file is deleted. That is none while the file has another hard link.
func freedBy(file target.File) int64 {
	if file.Linked {
		return 0
	}
	return file.OnDisk
}

func (cleanFiles) Name() string { return "clean" }

func (c cleanFiles) Permit(_ context.Context, _ Actor, g Grant) error {
	if !config.Covers(g.Policy.Clean, c.Path) {
		return errors.New("permissions.clean does not cover " + c.Path)
	}
	return nil
}

// Do lists the files again, and goes on only if they are the same. It writes nothing, so it works on a full disk.
func (c cleanFiles) Do(ctx context.Context, a Actor) (cleanResult, error) {
	list, err := a.listToClean(ctx, c)
	if err != nil {
		return cleanResult{}, err
	}
	if list.digest(c.Truncate) != c.Digest {
		return cleanResult{}, errListChanged
	}
	done, err := target.InLane(ctx, &directoryLanes, c.Path, func() (done cleanResult, err error) {
		switch {
		case c.Truncate && a.isRemote():
			return a.truncateRemote(ctx, list.files[0])
		case c.Truncate:
			done.count(list.files[0], truncateLocal(list.files[0]))
		case a.isRemote():
			return a.deleteRemote(ctx, list.files)
		default:
			return deleteLocal(ctx, list.files)
		}
		return done, nil
	})
	if err != nil {
		return done, errors.Join(errUnknown, errors.New("it was interrupted, and some of the files may be gone"), err)
	}
	return done, nil
}

// byDirectory splits a sorted list into the runs of files that share a directory.
func byDirectory(files []target.File) (runs [][]target.File) {
	for len(files) > 0 {
		dir := path.Dir(files[0].Path)
		end := slices.IndexFunc(files, func(f target.File) bool { return path.Dir(f.Path) != dir })
		if end < 0 {
			end = len(files)
		}
		runs = append(runs, files[:end])
		files = files[end:]
	}
	return runs
}

// clean performs a cleaning. Its verification reports what was freed, and fails if a file could not be changed.
func (a Actor) clean(ctx context.Context, c cleanFiles) (Verify, error) {
	done, err := Perform(ctx, a, c)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (string, error) {
		state := fmt.Sprintf("deleted %s of %s", phrase.Count(done.Files, "file", "files"), phrase.Bytes(done.Bytes))
		if c.Truncate {
			state = "cut " + phrase.Bytes(done.Bytes) + " from the log"
		}
		ctx, cancel := context.WithTimeout(target.Unbatched(ctx), limit.CleaningLookTime)
		defer cancel()
		if space, err := a.Files.Space(ctx, a.pathOrParent(ctx, c.Path)); err == nil {
			state += ", and its disk has " + phrase.Bytes(space.Free) + " free"
		}
		switch {
		case done.Stuck > 0:
			return state, fmt.Errorf("%s could not be changed: %s", phrase.Count(done.Stuck, "file", "files"), done.Error)
		case done.Files == 0:
			return state, errListChanged
		case done.Changed > 0:
			state += fmt.Sprintf("; left alone since they had just changed: %d", done.Changed)
		}
		return state, nil
	}, nil
}

// pathOrParent returns a path if it exists, and otherwise its directory.
func (a Actor) pathOrParent(ctx context.Context, name string) string {
	if a.Files.Target.Exists(ctx, name) {
		return name
	}
	return path.Dir(name)
}
