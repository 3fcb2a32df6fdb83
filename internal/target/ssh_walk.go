package target

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
)

const dirsAtOnce = 256

// Walk lists many directories in each round trip. Of the paths that skip picks it leaves only mount points untouched, and
// drops the others afterwards.
func (s *SSH) Walk(ctx context.Context, dir string, skip func(path string) bool, visit func(File) bool) (complete bool, _ error) {
	l, err := s.link(ctx)
	if err != nil {
		return false, err
	}
	ctx, dir = Unbatched(ctx), l.resolve(dir)
	top, err := s.Stat(ctx, dir)
	if err != nil {
		return false, err
	} else if !top.IsDir {
		return false, syscall.ENOTDIR
	}
	wary, err := s.aboveMounts(ctx, skip)
	if err != nil {
		return false, err
	}
	complete = true
	for queue := []string{dir}; len(queue) > 0; {
		batch := queue[:min(len(queue), dirsAtOnce)]
		queue = queue[len(batch):]
		files, closed, err := s.list(ctx, batch, wary, skip)
		switch {
		case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
			return false, nil
		case err != nil:
			return false, err
		case closed && batch[0] == dir:
			return false, fs.ErrPermission
		}
		complete = complete && !closed
		for _, file := range files {
			if skip(file.Path) {
				continue
			}
			if !visit(file) {
				return false, nil
			} else if file.IsDir && file.Device == top.Device {
				queue = append(queue, file.Path)
			}
		}
	}
	return complete, nil
}

// aboveMounts gives the directories that hold a mount point which skip picks.
func (s *SSH) aboveMounts(ctx context.Context, skip func(string) bool) (map[string]bool, error) {
	table, err := s.ReadFile(ctx, "/proc/self/mountinfo", 16<<20)
	dirs, unescape := map[string]bool{}, strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 4 && skip(unescape.Replace(fields[4])) {
			dirs[path.Dir(unescape.Replace(fields[4]))] = true
		}
	}
	return dirs, err
}

// list describes what is in some directories, and tells whether any was closed to this user. Those that it is wary of take
// another round trip, for their names alone.
func (s *SSH) list(ctx context.Context, dirs []string, wary map[string]bool, skip func(string) bool) (files []File, closed bool, _ error) {
	inside := func(dir string) string {
		dir = quote(strings.TrimSuffix(dir, "/"))
		return dir + "/* " + dir + "/.[!.]* " + dir + "/..?*"
	}
	careful := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !wary[dir] })
	plain := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return wary[dir] })
	var names []string
	if len(careful) > 0 {
		output, l, err := s.askOn(ctx, dirs[0], func(*link) string { return "names" + words(careful, inside) })
		if err != nil {
			return nil, false, err
		}
		names = slices.DeleteFunc(l.marked(output), skip)
	}
	output, l, err := s.askOn(ctx, dirs[0], func(*link) string {
		return "entries" + words(plain, inside) + words(names, quote) + nextSection + "closed" + words(dirs, quote)
	})
	if err != nil {
		return nil, false, err
	}
	parts, err := l.sections(output, 2)
	if err != nil {
		return nil, false, err
	}
	for item := range slices.Chunk(l.marked(parts[0]), 2) {
		file, err := parseFacts(strings.TrimSuffix(item[len(item)-1], "\n"), item[0])
		if err != nil {
			return nil, false, err
		}
		files = append(files, file)
	}
	return files, parts[1] != "", nil
}
