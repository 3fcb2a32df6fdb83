package disk

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// The bounds of a search, and of its answer.
const (
	mostEntries = 500_000
	mostLevels  = 3
	mostShown   = 8
)

// oldAge is how long ago a file must have been written to count as old. It is what files_clean takes by default.
const oldAge = 7 * 24 * time.Hour

func larger(a, b int64) int { return cmp.Compare(b, a) }

// Largest finds what takes the space in a directory, as far as it gets in a given time.
// It keeps off other mounts, since even a stat hangs on a dead one.
func (s *Source) Largest(ctx context.Context, dir string, longest time.Duration) (*gen.Largest, error) {
	table, err := s.table(ctx)
	if err != nil {
		return nil, err
	}
	mounted := map[string]bool{}
	for _, m := range table {
		mounted[Unescape(m.MountPoint)] = true
	}
	// The search ends in time to give what it has, unless it is stuck.
	walking, stop := context.WithTimeout(ctx, longest)
	defer stop()
	waiting, giveUp := context.WithTimeout(ctx, longest+evidence.Patience)
	defer giveUp()
	dir = path.Clean(dir)
	return target.InLane(waiting, &s.searches, dir, func() (*gen.Largest, error) {
		t := tally{top: strings.TrimSuffix(dir, "/") + "/", dirs: map[string]*gen.SizedPath{}, linked: map[uint64]bool{}}
		complete, err := s.files.Target.Walk(walking, dir, func(path string) bool { return mounted[path] }, t.add)
		return &gen.Largest{Directories: shown(t.directories()), Files: shown(withoutCrumbs(t.files)), Complete: complete}, err
	})
}

type tally struct {
	top     string
	entries int
	dirs    map[string]*gen.SizedPath
	files   []gen.SizedPath
	linked  map[uint64]bool
}

func (t *tally) add(f target.File) (more bool) {
	if f.Linked && !f.IsDir {
		if t.linked[f.Inode] {
			f.OnDisk = 0
		}
		t.linked[f.Inode] = true
	}
	steps := strings.SplitN(strings.TrimPrefix(f.Path, t.top), "/", mostLevels+1)
	for level := 1; level < len(steps); level++ {
		t.count(t.top+strings.Join(steps[:level], "/"), f)
	}
	if dir := containersDir(f.Path); strings.Count(strings.TrimPrefix(dir, t.top), "/") >= mostLevels && len(dir) > len(t.top) {
		t.count(dir, f)
	}
	if !f.IsDir && f.OnDisk > 0 && (len(t.files) < mostShown || f.OnDisk > t.files[mostShown-1].Bytes) {
		t.files = largestOf(append(t.files, gen.SizedPath{Path: f.Path, Bytes: f.OnDisk}))
	}
	t.entries++
	return t.entries < mostEntries
}

func (t *tally) count(dir string, f target.File) {
	if t.dirs[dir] == nil {
		t.dirs[dir] = &gen.SizedPath{Path: dir, Files: new(int64)}
	}
	t.dirs[dir].Bytes += f.OnDisk
	*t.dirs[dir].Files++
	if sized := t.dirs[dir]; f.Regular && time.Since(f.Modified) > oldAge {
		if sized.OldFiles == nil {
			sized.OldFiles, sized.OldBytes = new(int64), new(int64)
		}
		*sized.OldFiles++
		*sized.OldBytes += f.OnDisk
	}
}

// containersDir gives the directory of the one volume, container or layer that a file is in, or nothing. Those are counted at any depth.
func containersDir(file string) string {
	for _, parent := range []string{"/docker/volumes/", "/docker/containers/", "/docker/overlay2/", "/containers/storage/volumes/"} {
		if above, below, found := strings.Cut(file, parent); found {
			if name, _, isInside := strings.Cut(below, "/"); isInside {
				return above + parent + name
			}
		}
	}
	return ""
}

// directories adds the one with the most entries, which is what matters when the inodes have run out.
func (t *tally) directories() (all []gen.SizedPath) {
	for _, dir := range t.dirs {
		all = append(all, *dir)
	}
	top := slices.Clip(largestOf(all))
	if len(all) > mostShown {
		if crowded := slices.MaxFunc(all, func(a, b gen.SizedPath) int { return cmp.Compare(*a.Files, *b.Files) }); !slices.Contains(top, crowded) {
			top = append(top, crowded)
		}
	}
	return top
}

func largestOf(paths []gen.SizedPath) []gen.SizedPath {
	slices.SortFunc(paths, func(a, b gen.SizedPath) int { return cmp.Or(larger(a.Bytes, b.Bytes), cmp.Compare(a.Path, b.Path)) })
	return paths[:min(len(paths), mostShown)]
}

// withoutCrumbs leaves out the files that have less than a thousandth of the size of the first, which is the largest.
func withoutCrumbs(files []gen.SizedPath) []gen.SizedPath {
	return pick.Where(files, func(f gen.SizedPath) bool { return f.Bytes >= files[0].Bytes/1000 })
}

func shown(paths []gen.SizedPath) []gen.SizedPath {
	for i := range paths {
		paths[i].Path = shownPath(paths[i].Path)
	}
	return paths
}

// runtimesID finds the id of a container, a layer or a volume in a runtime's directory.
var runtimesID = lazy.Regexp(`^(/.*?(?:docker|containers)/(?:[a-z0-9-]{1,20}/){0,2})([0-9a-f]{64})`)

// shownPath keeps such an id, which makes a whole path look like a secret.
func shownPath(name string) string {
	if parts := runtimesID().FindStringSubmatch(name); parts != nil {
		return redact.Line(parts[1]) + parts[2] + redact.Line(name[len(parts[0]):])
	}
	return redact.Line(name)
}
