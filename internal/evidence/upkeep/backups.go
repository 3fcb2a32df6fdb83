package upkeep

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// The bounds of one backup. docs/jobs.md states them.
const (
	mostSeries      = 64
	mostCopies      = 30   // of one series of files
	mostDirectories = 5    // of one series of directories
	mostEntries     = 1000 // below one directory
	mostSmallest    = 8
)

// Backups lists the copies of each configured backup.
func Backups(ctx context.Context, files *evidence.Files, configured []config.Backup) []gen.Backup {
	all, _ := evidence.Each(ctx, configured, 16, func(ctx context.Context, b config.Backup) (gen.Backup, error) {
		copies, err := readCopies(ctx, files, b.Path)
		return gen.Backup{Path: b.Path, MaxAgeSeconds: b.MaxAge.Seconds(), Gap: evidence.GapIf(err), Copies: copies}, nil
	})
	return all
}

// A listed is a copy that has not been measured yet.
type listed struct {
	target.File
	series string
}

func readCopies(ctx context.Context, files *evidence.Files, pattern string) ([]gen.BackupCopy, error) {
	found, err := list(ctx, files, pattern)
	if err != nil {
		return nil, err
	} else if found == nil {
		return nil, fs.ErrNotExist
	}
	slices.SortStableFunc(found, func(a, b listed) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Path, a.Path)) })
	counts := map[string]int{}
	found = pick.Where(found, func(l listed) bool {
		if counts[l.series] == 0 && len(counts) == mostSeries {
			return false
		}
		counts[l.series]++
		return counts[l.series] <= mostDirectories || (!l.IsDir && counts[l.series] <= mostCopies)
	})
	copies, err := evidence.Each(ctx, found, 8, func(ctx context.Context, l listed) (gen.BackupCopy, error) {
		return measure(ctx, files, l)
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(copies, func(a, b gen.BackupCopy) int { return stamp.Compare(b.WrittenAt, a.WrittenAt) })
	return copies, nil
}

// list finds the copies: the matches of a pattern, or the entries of a directory. A directory among those that has no date of its
// own and holds dated entries, as one for each database does, stands for its entries.
func list(ctx context.Context, files *evidence.Files, pattern string) (found []listed, _ error) {
	matches, err := files.StatAll(ctx, pattern)
	if err == nil && len(matches) == 1 && matches[0].IsDir && !strings.ContainsAny(pattern, "*?[") {
		matches, err = files.StatAll(ctx, path.Join(pattern, "*"))
	}
	if err != nil {
		return nil, err
	}
	if !isSideFile(pattern) { // a job's log may be what was configured
		matches = withoutSideFiles(matches)
	}
	opened := 0
	for _, match := range matches {
		var inside []target.File
		if match.IsDir && !isDated(match.Path) && opened < mostSeries {
			opened++
			if inside, err = datedEntries(ctx, files, match.Path); err != nil {
				return nil, err
			}
		}
		if inside == nil {
			found = append(found, listed{match, seriesOfPath(match.Path)})
		}
		for _, file := range inside {
			found = append(found, listed{file, seriesOfPath(file.Path)})
		}
	}
	return found, nil
}

// seriesOfPath takes in the directories, since a pattern such as /backups/*/db.sql has its date there.
func seriesOfPath(file string) string {
	return strings.Join(pick.Each(strings.Split(file, "/"), seriesOf), "/")
}

// datedEntries is nil unless most of a directory's entries are dated.
func datedEntries(ctx context.Context, files *evidence.Files, dir string) ([]target.File, error) {
	paths, err := files.Glob(ctx, dir+"/*")
	if err != nil || 2*len(pick.Where(paths, isDated)) <= len(paths) {
		return nil, err
	}
	entries, err := files.StatAll(ctx, dir+"/*")
	return withoutSideFiles(entries), err
}

// withoutSideFiles leaves out logs, checksums and unfinished copies, none of which is a backup.
func withoutSideFiles(all []target.File) []target.File {
	return pick.Where(all, func(f target.File) bool { return !isSideFile(f.Path) })
}

// measure gives a directory the length of the files in it, and the date of the newest.
func measure(ctx context.Context, files *evidence.Files, l listed) (gen.BackupCopy, error) {
	c := gen.BackupCopy{Path: redact.Line(l.Path), Series: l.series, WrittenAt: stamp.At(l.Modified), Bytes: l.Size}
	if !l.IsDir {
		return c, nil
	}
	contents, err := files.Below(ctx, l.Path, mostEntries)
	if err == nil && !contents.Complete && !contents.Capped {
		err = fs.ErrPermission
	}
	inside := pick.Where(contents.Entries, func(f target.File) bool { return !f.IsDir })
	c.Bytes, c.Partial = 0, contents.Capped
	// An undated directory's own date changes when old backups are deleted too. A dated one may hold files that kept their old dates.
	if inside != nil && !isDated(l.Path) && !c.Partial {
		c.WrittenAt = stamp.Time{}
	}
	slices.SortStableFunc(inside, func(a, b target.File) int { return cmp.Compare(a.Size, b.Size) })
	for _, file := range inside {
		c.Bytes, c.WrittenAt = c.Bytes+file.Size, stamp.Later(c.WrittenAt, stamp.At(file.Modified))
		if isDated(l.Path) && path.Dir(file.Path) == l.Path && len(c.Smallest) < mostSmallest {
			c.Smallest = append(c.Smallest, gen.SizedPath{Path: redact.Line(file.Path), Bytes: file.Size})
		}
	}
	return c, err
}
