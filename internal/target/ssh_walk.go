package target

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"guardian/gen/limit"
)

// Walk visits what is below a remote directory, and lists many directories in each round trip. Of the paths that skip picks it
// leaves only mount points untouched, and drops the others afterwards.
func (s *SSH) Walk(ctx context.Context, dir string, skip func(path string) bool, visit func(File) bool) (complete bool, _ error) {
	l, err := s.readyLink(ctx)
	if err != nil {
		return false, err
	}
	ctx = Unbatched(ctx)
	dir = l.resolve(dir)
	top, err := s.Stat(ctx, dir)
	if err != nil {
		return false, err
	}
	if !top.IsDir {
		return false, syscall.ENOTDIR
	}
	aboveSkipped, err := s.aboveMounts(ctx, skip)
	if err != nil {
		return false, err
	}
	complete = true
	for queue := []string{dir}; len(queue) > 0; {
		batch := queue[:min(len(queue), limit.SSHDirectoriesAtOnce)]
		queue = queue[len(batch):]
		files, closed, err := s.list(ctx, batch, aboveSkipped, skip)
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
			}
			if file.IsDir && file.Device == top.Device {
				queue = append(queue, file.Path)
			}
		}
	}
	return complete, nil
}

// aboveMounts gives the directories that hold a mount point which skip picks.
func (s *SSH) aboveMounts(ctx context.Context, skip func(string) bool) (map[string]bool, error) {
	table, err := s.ReadFile(ctx, "/proc/self/mountinfo", limit.SSHKernelTableBytes)
	dirs := map[string]bool{}
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 4 && skip(unescape.Replace(fields[4])) {
			dirs[path.Dir(unescape.Replace(fields[4]))] = true
		}
	}
	return dirs, err
}

// list describes what is in some directories, and reports whether any was closed to this user. Those that hold a skipped mount
// take another round trip, for their names alone.
func (s *SSH) list(
	ctx context.Context, dirs []string, aboveSkipped map[string]bool, skip func(string) bool,
) (files []File, closed bool, _ error) {
	inside := func(dir string) string {
		dir = quote(strings.TrimSuffix(dir, "/"))
		return dir + "/* " + dir + "/.[!.]* " + dir + "/..?*"
	}
	careful := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !aboveSkipped[dir] })
	plain := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return aboveSkipped[dir] })
	var names []string
	if len(careful) > 0 {
		output, l, err := s.askWithLink(ctx, dirs[0], func(*sshLink) string { return "names" + words(careful, inside) })
		if err != nil {
			return nil, false, err
		}
		names = slices.DeleteFunc(l.items(output), skip)
	}
	output, l, err := s.askWithLink(ctx, dirs[0], func(*sshLink) string {
		return "entries" + words(plain, inside) + words(names, quote) + nextSection + "closed" + words(dirs, quote)
	})
	if err != nil {
		return nil, false, err
	}
	parts, err := l.sections(output, 2)
	if err != nil {
		return nil, false, err
	}
	for item := range slices.Chunk(l.items(parts[0]), 2) {
		file, err := parseStat(strings.TrimSuffix(item[len(item)-1], "\n"), item[0])
		if err != nil {
			return nil, false, err
		}
		files = append(files, file)
	}
	return files, parts[1] != "", nil
}
