package disk

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// largerFirst orders sizes for sorting, the largest first.
func largerFirst(a, b int64) int { return cmp.Compare(b, a) }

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
	waiting, giveUp := context.WithTimeout(ctx, longest+limit.PathReadTimeout)
	defer giveUp()
	dir = path.Clean(dir)
	return target.InLane(waiting, &s.searches, dir, func() (*gen.Largest, error) {
		t := tally{top: strings.TrimSuffix(dir, "/") + "/", dirs: map[string]*gen.SizedPath{}, linked: map[uint64]bool{}}
		complete, err := s.files.Target.Walk(walking, dir, func(path string) bool { return mounted[path] }, t.add)
		return &gen.Largest{Directories: redactPaths(t.directories()), Files: redactPaths(withoutTinyFiles(t.files)), Complete: complete}, err
	})
}

// A tally adds up the sizes that a search sees below the directory top.
type tally struct {
	top     string
	entries int
	dirs    map[string]*gen.SizedPath
	files   []gen.SizedPath
	linked  map[uint64]bool // the inodes with several names that have been counted
}

func (t *tally) add(f target.File) (more bool) {
	if f.Linked && !f.IsDir {
		if t.linked[f.Inode] {
			f.OnDisk = 0
		}
		t.linked[f.Inode] = true
	}
	steps := strings.SplitN(strings.TrimPrefix(f.Path, t.top), "/", limit.DiskSearchLevels+1)
	for level := 1; level < len(steps); level++ {
		t.count(t.top+strings.Join(steps[:level], "/"), f)
	}
	dir := containersDir(f.Path)
	if strings.Count(strings.TrimPrefix(dir, t.top), "/") >= limit.DiskSearchLevels && len(dir) > len(t.top) {
		t.count(dir, f)
	}
	if !f.IsDir && f.OnDisk > 0 && (len(t.files) < limit.DiskSearchShown || f.OnDisk > t.files[limit.DiskSearchShown-1].Bytes) {
		t.files = largestOf(append(t.files, gen.SizedPath{Path: f.Path, Bytes: f.OnDisk}))
	}
	t.entries++
	return t.entries < limit.DiskSearchEntries
}

func (t *tally) count(dir string, f target.File) {
	if t.dirs[dir] == nil {
		t.dirs[dir] = &gen.SizedPath{Path: dir, Files: new(int64)}
	}
	sized := t.dirs[dir]
	sized.Bytes += f.OnDisk
	*sized.Files++
	if f.Regular && time.Since(f.Modified) > limit.DiskOldFileAge {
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

// directories returns the largest directories, and also the one with the most entries, which is what matters when the inodes
// have run out.
func (t *tally) directories() (all []gen.SizedPath) {
	for _, dir := range t.dirs {
		all = append(all, *dir)
	}
	top := slices.Clip(largestOf(all))
	if len(all) > limit.DiskSearchShown {
		crowded := slices.MaxFunc(all, func(a, b gen.SizedPath) int { return cmp.Compare(*a.Files, *b.Files) })
		if !slices.Contains(top, crowded) {
			top = append(top, crowded)
		}
	}
	return top
}

func largestOf(paths []gen.SizedPath) []gen.SizedPath {
	slices.SortFunc(paths, func(a, b gen.SizedPath) int {
		return cmp.Or(largerFirst(a.Bytes, b.Bytes), cmp.Compare(a.Path, b.Path))
	})
	return paths[:min(len(paths), limit.DiskSearchShown)]
}

// withoutTinyFiles leaves out the files that are negligible beside the first, which is the largest.
func withoutTinyFiles(files []gen.SizedPath) []gen.SizedPath {
	return pick.Where(files, func(f gen.SizedPath) bool { return f.Bytes >= files[0].Bytes/limit.DiskTinyFileRatio })
}

func redactPaths(paths []gen.SizedPath) []gen.SizedPath {
	for i := range paths {
		paths[i].Path = redactPath(paths[i].Path)
	}
	return paths
}

// runtimesID finds the id of a container, a layer or a volume in a runtime's directory.
var runtimesID = lazy.Regexp(`^(/.*?(?:docker|containers)/(?:[a-z0-9-]{1,20}/){0,2})([0-9a-f]{64})`)

// redactPath redacts a path but keeps a runtime's id in it, which would make the whole path look like a secret.
func redactPath(name string) string {
	if parts := runtimesID().FindStringSubmatch(name); parts != nil {
		return redact.Line(parts[1]) + parts[2] + redact.Line(name[len(parts[0]):])
	}
	return redact.Line(name)
}
