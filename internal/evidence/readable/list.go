// Package readable decides which files may be shown, and reads them. docs/questions.md#configs-and-logs states its rules.
//
// A caller's path is only ever compared with the list, and never opened. The list itself comes from workloads, which may lie, so
// each rule is applied again to the file that was really opened.
package readable

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// A Kind is what a file is said to be.
type Kind int

// The kinds of file.
const (
	Config Kind = iota
	UnitFile
	ComposeFile
	Log
	AccessLog
)

// IsLog reports whether the kind is Log or AccessLog.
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

	// NamedBy returns the user who may have chosen the path, or nil for root.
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

	findBarred sync.Once // fills in barred and barsErr
	barred     map[fileID]gen.FileRefusal
	barsErr    error
}

// A fileID is the same for all names of one file.
type fileID struct{ device, inode uint64 }

// A Refusal is the error for a file that may not be shown.
type Refusal gen.FileRefusal

// Error says why the file is not shown.
func (r Refusal) Error() string { return "the file " + gen.FileRefusal(r).Meaning() }

// RefusalOf returns the reason in a [Refusal], or nil for any other error.
func RefusalOf(err error) *gen.FileRefusal {
	if refusal, is := errors.AsType[Refusal](err); is {
		return new(gen.FileRefusal(refusal))
	}
	return nil
}

// Find returns the entries that a caller's path stands for: by their own name, as a log's rotation, as the host's path of a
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
	configs := pick.AtMost(pick.Where(l.Entries, func(e Entry) bool { return !e.Kind.IsLog() }), limit.ConfigLinksResolved)
	leadsToName, _ := evidence.Each(ctx, configs, atOnce, func(ctx context.Context, e Entry) (bool, error) {
		resolved, _ := e.View.Resolve(ctx, e.Path) // one that cannot be followed keeps its own name
		return resolved == name, nil
	})
	for i, e := range configs {
		if leadsToName[i] {
			found = append(found, e)
		}
	}
	return found
}

// atOnce is how many files are looked at together.
const atOnce = 16

// covers reports whether a path is the entry's own. For a log it may also match the entry's pattern, or be a rotation.
func (e Entry) covers(name string) bool {
	matches := func(name string) bool {
		matched, _ := path.Match(e.Path, name)
		return name == e.Path || (matched && e.Kind.IsLog())
	}
	return matches(name) || (e.Kind.IsLog() && matches(unrotated(name)))
}

// Existing returns the files that an entry stands for, newest first.
func (e Entry) Existing(ctx context.Context) ([]Entry, error) {
	if !e.Kind.IsLog() {
		return []Entry{e}, nil
	}
	names, err := e.newestFirst(ctx, e.Path, func(string) bool { return true })
	return pick.Each(names, func(name string) Entry {
		e.Path = name
		return e
	}), err
}

// Rotations returns the older parts of a log, newest first.
func (e Entry) Rotations(ctx context.Context) []string {
	current := unrotated(e.Path)
	names, _ := e.newestFirst(ctx, current+"?*", func(name string) bool { // the log itself is whole without them
		return name != e.Path && unrotated(name) == current
	})
	return names
}

// newestFirst returns the paths that match a pattern and pass a test, newest first.
func (e Entry) newestFirst(ctx context.Context, pattern string, fits func(string) bool) ([]string, error) {
	const most = limit.LogRotationsListed
	names, err := e.View.Glob(ctx, pattern)
	names = pick.Where(names, fits)
	if len(names) > most { // the newest sort first if they are numbered, and last if they are dated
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
