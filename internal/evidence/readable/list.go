// Package readable decides which files may be shown, and reads them. docs/files.md states its rules.
//
// A caller's path is only ever compared with the list, and never opened. The list itself comes from workloads, which may lie, so
// each rule is applied again to the file that was really opened.
package readable

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// A Kind is what a file is said to be.
type Kind int

// The kinds.
const (
	Config Kind = iota
	UnitFile
	ComposeFile
	Log
	AccessLog
)

// IsLog holds for both kinds of log.
func (k Kind) IsLog() bool { return k == Log || k == AccessLog }

// An Entry is a file that the map knows or the operator lists.
type Entry struct {
	Path   string // as its workload sees it. That of a log may be a pattern.
	Kind   Kind
	Of     gen.Subject // empty for one of triage.files
	View   evidence.View
	Inside string // the container whose path it is
	Listed bool   // the operator named it
	Denied bool   // its workload is on the deny list

	// NamedBy gives the user who may have chosen the path, or nil for root.
	NamedBy func(context.Context) *gen.InspectionUser
}

// A Bar keeps a file from being shown under any name. Its path may be a pattern.
type Bar struct {
	Path string
	View evidence.View
	Why  gen.FileRefusal
}

// A List is what may be shown of one host. Make one for each call.
type List struct {
	Entries []Entry
	Bars    []Bar
	Own     []string               // Guardian's own directories
	Denied  func(unit string) bool // by the deny list

	finding sync.Once
	barred  map[identity]gen.FileRefusal
	barsErr error
}

type identity struct{ device, inode uint64 }

// A Refusal is the error of a file that is not shown.
type Refusal gen.FileRefusal

func (r Refusal) Error() string { return "the file " + gen.FileRefusal(r).Meaning() }

// RefusalOf is nil for any other error.
func RefusalOf(err error) *gen.FileRefusal {
	if refusal, is := errors.AsType[Refusal](err); is {
		return new(gen.FileRefusal(refusal))
	}
	return nil
}

// Find gives the entries that a caller's path stands for: by their own name, as a log's rotation, as the host's path of a
// container's mount, or as the file that a config's link leads to.
func (l *List) Find(ctx context.Context, name string) (found []Entry) {
	name = path.Clean(name)
	for _, e := range l.Entries {
		if e.covers(name) {
			e.Path = name
			found = append(found, e)
		}
		for _, bind := range e.View.Binds {
			rest, below := strings.CutPrefix(name, bind.Source)
			if inside := bind.Destination + rest; below && inside != name && e.covers(inside) && e.View.Mounted(inside) == name {
				e.Path = inside
				found = append(found, e)
			}
		}
	}
	if found != nil {
		return found
	}
	const mostResolved = 500
	configs := pick.AtMost(pick.Where(l.Entries, func(e Entry) bool { return !e.Kind.IsLog() }), mostResolved)
	leads, _ := evidence.Each(ctx, configs, atOnce, func(ctx context.Context, e Entry) (bool, error) {
		resolved, _ := e.View.Resolve(ctx, e.Path) // one that cannot be followed keeps its own name
		return resolved == name, nil
	})
	for i, e := range configs {
		if leads[i] {
			found = append(found, e)
		}
	}
	return found
}

// atOnce is how many files are looked at together.
const atOnce = 16

func (e Entry) covers(name string) bool {
	matches := func(name string) bool {
		matched, _ := path.Match(e.Path, name)
		return name == e.Path || (matched && e.Kind.IsLog())
	}
	return matches(name) || (e.Kind.IsLog() && matches(unrotated(name)))
}

// Existing gives the files that an entry stands for, newest first.
func (e Entry) Existing(ctx context.Context) ([]Entry, error) {
	if !e.Kind.IsLog() {
		return []Entry{e}, nil
	}
	names, err := e.newestFirst(ctx, e.Path, func(string) bool { return true })
	return pick.Each(names, func(name string) Entry { e.Path = name; return e }), err
}

// Rotations gives the older parts of a log, newest first.
func (e Entry) Rotations(ctx context.Context) []string {
	current := unrotated(e.Path)
	names, _ := e.newestFirst(ctx, current+"?*", func(name string) bool { // the log itself is whole without them
		return name != e.Path && unrotated(name) == current
	})
	return names
}

func (e Entry) newestFirst(ctx context.Context, pattern string, fits func(string) bool) ([]string, error) {
	const most = 400
	names, err := e.View.Glob(ctx, pattern)
	if names = pick.Where(names, fits); len(names) > most { // the newest sort first if they are numbered, and last if they are dated
		names = slices.Concat(names[:most/2], names[len(names)-most/2:])
	}
	files, _ := evidence.Each(ctx, names, atOnce, func(ctx context.Context, name string) (target.File, error) {
		file, _ := e.View.Stat(ctx, name) // reading it tells what is wrong
		file.Path = name
		return file, nil
	})
	slices.SortStableFunc(files, func(a, b target.File) int { return b.Modified.Compare(a.Modified) })
	return pick.Each(files, func(f target.File) string { return f.Path }), err
}

// barredAs tells why a file is barred under another name. It fails if a barred file could not be looked at in time.
func (l *List) barredAs(ctx context.Context, file target.File) error {
	l.finding.Do(func() {
		l.barred = map[identity]gen.FileRefusal{}
		var all [][]target.File
		all, l.barsErr = evidence.Each(ctx, l.Bars, atOnce, barredFiles)
		for i, files := range all {
			for _, f := range files {
				l.barred[identity{f.Device, f.Inode}] = l.Bars[i].Why
			}
		}
	})
	if why, found := l.barred[identity{file.Device, file.Inode}]; found {
		return Refusal(why)
	}
	return l.barsErr
}

func barredFiles(ctx context.Context, bar Bar) (files []target.File, err error) {
	names := []string{bar.Path}
	if strings.ContainsAny(bar.Path, "*?[") {
		names, err = bar.View.Glob(ctx, bar.Path)
	}
	for _, name := range names {
		file, statErr := bar.View.Stat(ctx, name)
		if statErr == nil {
			files = append(files, file)
		} else if !evidence.IsAbsent(statErr) && !errors.Is(statErr, fs.ErrPermission) {
			err = statErr
		}
	}
	if gap := evidence.GapOf(err); gap == gen.GapTimedOut || gap == gen.GapCancelled || gap == gen.GapUnreachable {
		return nil, err
	}
	return files, nil
}
