package proxy

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
)

// filesAtOnce is how many reads are under way together. Over SSH each is a round trip.
const filesAtOnce = 16

// Files reads the files of one config, each of them once, and records those that it cannot read.
type Files struct {
	View   evidence.View
	Result *Result

	// Parse turns a file's text into directives. Without it, only the text is kept.
	Parse func(tree *Tree, text string)
	// Included returns the absolute pattern that a directive includes, or "". It is optional, and lets files be read ahead.
	Included func(Directive) string
	// Skip says that a file's text is of no use. It is optional.
	Skip func(name string) bool
	// InDirectory is the pattern for the files of a directory that is included. Without it, that is an omission.
	InDirectory string

	files      map[string]File
	listings   map[string]listing // by pattern
	bytes      int
	directives int
	open       []string // the includes that are being followed, outermost first
}

// A File is one file of a config.
type File struct {
	Name       string
	Text       string
	Directives []Directive
	malformed  bool
	err        error
}

// A listing is the files that a pattern matches, or the error from listing them.
type listing struct {
	names []string
	err   error
}

// FirstPresent returns the first of some paths that exists, or "". One that may not be looked at counts as present.
func (f *Files) FirstPresent(ctx context.Context, names ...string) string {
	for _, name := range names {
		if _, err := f.View.Stat(ctx, name); !evidence.IsAbsent(err) {
			return name
		}
	}
	return ""
}

// FindConfig returns the main config: the file that a flag names, or else the first usual one that exists, or else the first usual
// one.
func (f *Files) FindConfig(ctx context.Context, named string, usual ...string) string {
	if named != "" {
		return named
	}
	if present := f.FirstPresent(ctx, usual...); present != "" {
		return present
	}
	return usual[0]
}

// Include visits each file that an absolute pattern matches, in order. The visitor may include more.
func (f *Files) Include(ctx context.Context, pattern string, visit func(File)) {
	f.include(ctx, pattern, false, visit)
}

// IncludeOptional is Include for files that need not exist.
func (f *Files) IncludeOptional(ctx context.Context, pattern string, visit func(File)) {
	f.include(ctx, pattern, true, visit)
}

// include visits the files of a pattern, and records an omission for each that cannot be read.
func (f *Files) include(ctx context.Context, pattern string, optional bool, visit func(File)) {
	if _, known := f.listings[pattern]; !known {
		f.load(ctx, []string{pattern})
	}
	matches := f.listings[pattern]
	if matches.err != nil && !errors.Is(matches.err, fs.ErrNotExist) {
		f.Result.Omit(pattern, evidence.GapOf(matches.err))
	}
	for _, name := range matches.names {
		file, loaded := f.files[name]
		switch {
		case !loaded:
			f.Result.Omit("further files of "+pattern, gen.GapTooLarge)
		case optional && errors.Is(file.err, fs.ErrNotExist):
		case f.InDirectory != "" && errors.Is(file.err, document.ErrNotRegular):
			f.Enter(name, 0, func() { f.include(ctx, path.Join(name, f.InDirectory), optional, visit) })
		case file.err != nil:
			f.Result.Omit(name, evidence.GapOf(file.err))
		default:
			if file.malformed {
				f.Result.Omit("a part of "+name, gen.GapInvalid)
			}
			f.Enter(name, Count(file.Directives), func() { visit(file) })
		}
	}
}

// Enter calls follow for a file, snippet or macro that holds a number of directives. It records an omission instead if that includes
// itself or passes a limit.
func (f *Files) Enter(name string, directives int, follow func()) {
	f.directives += directives + 1
	switch {
	case slices.Contains(f.open, name):
		f.Result.Omit(name+", which includes itself", gen.GapInvalid)
	case len(f.open) >= limit.ProxyIncludeDepth || f.directives > limit.ProxyConfigDirectives:
		f.Result.Omit(name, gen.GapTooLarge)
	default:
		f.open = append(f.open, name)
		follow()
		f.open = f.open[:len(f.open)-1]
	}
}

// Count returns the number of directives, including those in blocks.
func Count(directives []Directive) int {
	count := len(directives)
	for _, d := range directives {
		count += Count(d.Block)
	}
	return count
}

// load lists some patterns and reads what they match. Then it reads ahead what those files include, a level at a time.
func (f *Files) load(ctx context.Context, patterns []string) {
	if f.files == nil {
		f.files = map[string]File{}
		f.listings = map[string]listing{}
	}
	for level := 0; len(patterns) > 0 && level < limit.ProxyIncludeDepth; level++ {
		listings, _ := evidence.Each(ctx, patterns, filesAtOnce, f.list)
		var names []string
		for i, found := range listings {
			f.listings[patterns[i]] = found
			names = append(names, found.names...)
		}
		patterns = nil
		for _, file := range f.readNew(ctx, names) {
			patterns = f.appendIncluded(patterns, file.Directives)
		}
		slices.Sort(patterns)
		patterns = slices.Compact(patterns)
		patterns = patterns[:min(len(patterns), limit.ProxyConfigFiles)]
	}
}

// appendIncluded appends the patterns that some directives include and that have not been listed yet.
func (f *Files) appendIncluded(patterns []string, directives []Directive) []string {
	if f.Included == nil {
		return nil
	}
	for _, d := range directives {
		if pattern := f.Included(d); pattern != "" {
			if _, known := f.listings[pattern]; !known {
				patterns = append(patterns, pattern)
			}
		}
		patterns = f.appendIncluded(patterns, d.Block)
	}
	return patterns
}

// list returns the files that a pattern matches. It passes over hidden files, such as an editor's, as the proxies do.
func (f *Files) list(ctx context.Context, pattern string) (listing, error) {
	if !strings.ContainsAny(pattern, "*?[") {
		return listing{names: []string{pattern}}, nil
	}
	names, err := f.View.Glob(ctx, pattern)
	if !isHidden(pattern) {
		names = slices.DeleteFunc(names, isHidden)
	}
	return listing{names, err}, nil
}

func isHidden(name string) bool {
	return strings.HasPrefix(path.Base(name), ".")
}

// readNew reads those of some files that have not been read, as far as the limits allow.
func (f *Files) readNew(ctx context.Context, names []string) (read []File) {
	queued := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		_, known := f.files[name]
		known = known || queued[name]
		queued[name] = true
		return known
	})
	names = names[:min(len(names), limit.ProxyConfigFiles-len(f.files))]
	for batch := range slices.Chunk(names, 4*filesAtOnce) {
		if f.bytes > limit.ProxyConfigBytes {
			break
		}
		files, panicked := evidence.Each(ctx, batch, filesAtOnce, f.read)
		for i, file := range files {
			if file.Name == "" {
				file = File{Name: batch[i], err: panicked}
			}
			f.files[file.Name] = file
			f.bytes += len(file.Text)
			read = append(read, file)
		}
	}
	return read
}

// read reads and parses one file. A failure is stored in the file, and not returned.
func (f *Files) read(ctx context.Context, name string) (File, error) {
	file := File{Name: name}
	if f.Skip != nil && f.Skip(name) {
		return file, nil
	}
	file.Text, file.err = f.View.Text(ctx, name)
	if file.err == nil && f.Parse != nil {
		tree := Tree{File: name}
		f.Parse(&tree, file.Text)
		file.Directives = tree.Finish()
		file.malformed = tree.Malformed
	}
	return file, nil
}
