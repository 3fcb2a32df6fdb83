package setup

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
)

// filesAtOnce is how many files are read together.
const filesAtOnce = 8

// A reader gathers the setup of one workload.
type reader struct {
	ctx     context.Context
	view    evidence.View
	launch  Launch
	started []call // by its command
	running []call // by its titles
	opened  []string
	setup   gen.Setup
	texts   []string // of the files that were opened
}

// A file is a config or a script that has been read.
type file struct{ path, text string }

// omit notes a file that exists and cannot be read.
func (r *reader) omit(name string, err error) {
	if err != nil && !evidence.IsAbsent(err) {
		r.setup.Omissions = append(r.setup.Omissions, gen.Omission{What: name, Gap: evidence.GapOf(err)})
	}
}

// open reads those of the files that exist, several at a time. It returns no file twice, so that includes cannot loop.
func (r *reader) open(names ...string) (files []file) {
	var wanted []string
	for _, name := range names {
		if !path.IsAbs(name) || slices.Contains(r.opened, name) {
			continue
		}
		if len(r.opened) == limit.WorkloadConfigFiles {
			r.setup.Omissions = appendNew(r.setup.Omissions, gen.Omission{What: name + " and later files", Gap: gen.GapTooLarge})
			break
		}
		r.opened = append(r.opened, name)
		wanted = append(wanted, name)
	}
	type result struct {
		text string
		err  error
	}
	results, err := evidence.Each(r.ctx, wanted, filesAtOnce, func(ctx context.Context, name string) (result, error) {
		text, err := r.view.Text(ctx, name)
		return result{text, err}, nil
	})
	for i, read := range results {
		if failure := errors.Join(err, read.err); failure != nil {
			r.omit(wanted[i], failure)
		} else {
			files = append(files, file{wanted[i], read.text})
			r.texts = append(r.texts, read.text)
		}
	}
	return files
}

// openFirst reads the first of the files that exists.
func (r *reader) openFirst(names ...string) []file {
	for _, name := range names {
		omitted := len(r.setup.Omissions)
		if files := r.open(name); files != nil || len(r.setup.Omissions) > omitted {
			return files
		}
	}
	return nil
}

// openMatches reads the files that match a pattern, in order.
func (r *reader) openMatches(pattern string) []file {
	if !strings.ContainsAny(pattern, "*?[") {
		return r.open(pattern)
	}
	names, err := r.view.Glob(r.ctx, pattern)
	r.omit(pattern, err)
	return r.open(names...)
}

// serverCall returns the call of the workload's server. A title wins over the command, since no wrapper hides flags there.
func (r *reader) serverCall() call {
	for _, c := range slices.Concat(r.running, r.started) {
		if c.engine() == r.setup.Engine && !c.isRetitled() {
			return c
		}
	}
	return r.flagsForImage()
}

// flagsForImage returns the call of a container whose entry point puts the server's name before its arguments.
func (r *reader) flagsForImage() call {
	for _, c := range r.started {
		if c.path == "" {
			return c
		}
	}
	return call{variables: parseVariables(r.launch.Environment), directory: r.launch.Directory}
}

func (r *reader) addListens(addresses ...gen.Address) {
	r.setup.Listens = append(r.setup.Listens, addresses...)
}

// addLogs records the patterns that lead to a disk as logs, each once.
func (r *reader) addLogs(patterns ...string) {
	for _, pattern := range patterns {
		if isStored(pattern) {
			r.setup.LogFiles = appendNew(r.setup.LogFiles, pattern)
		}
	}
}

// addData records a path that leads to a disk as one that the workload uses, once.
func (r *reader) addData(name string) {
	if isStored(name) && name != "/" {
		r.setup.DataPaths = appendNew(r.setup.DataPaths, path.Clean(name))
	}
}

// isStored reports whether a path leads to a disk, and not to a device or a stream.
func isStored(name string) bool {
	name = path.Clean(name)
	return path.IsAbs(name) && !strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/proc/")
}

// within makes a path absolute. It returns "" for a relative one if the directory is not known.
func within(directory, name string) string {
	switch {
	case path.IsAbs(name):
		return path.Clean(name)
	case name == "" || !path.IsAbs(directory):
		return ""
	}
	return path.Join(directory, name)
}
