package upkeep

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/target"
)

// Backups lists the copies of each configured backup.
func Backups(ctx context.Context, files *evidence.Files, configured []config.Backup) []gen.Backup {
	all, _ := evidence.Each(ctx, configured, limit.BackupsAtOnce, func(ctx context.Context, b config.Backup) (gen.Backup, error) {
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
	}
	if found == nil {
		return nil, fs.ErrNotExist
	}
	slices.SortStableFunc(found, func(a, b listed) int { return cmp.Or(b.Modified.Compare(a.Modified), cmp.Compare(b.Path, a.Path)) })
	counts := map[string]int{}
	found = pick.Where(found, func(l listed) bool {
		if counts[l.series] == 0 && len(counts) == limit.BackupSeries {
			return false
		}
		counts[l.series]++
		return counts[l.series] <= limit.BackupDirectoryCopies || (!l.IsDir && counts[l.series] <= limit.BackupFileCopies)
	})
	copies, err := evidence.Each(ctx, found, limit.BackupCopiesAtOnce, func(ctx context.Context, l listed) (gen.BackupCopy, error) {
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
		if match.IsDir && !isDated(match.Path) && opened < limit.BackupSeries {
			opened++
			inside, err = datedEntries(ctx, files, match.Path)
			if err != nil {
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

// seriesOfPath is seriesOf for every step of a path, since a pattern such as /backups/*/db.sql has its date in a directory.
func seriesOfPath(file string) string {
	return strings.Join(pick.Each(strings.Split(file, "/"), seriesOf), "/")
}

// datedEntries returns a directory's entries if most of them are dated, and otherwise nil.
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

// measure describes a copy. A directory gets the total size of the files in it, and the date of the newest.
func measure(ctx context.Context, files *evidence.Files, l listed) (gen.BackupCopy, error) {
	c := gen.BackupCopy{Path: redact.Line(l.Path), Series: l.series, WrittenAt: stamp.At(l.Modified), Bytes: l.Size}
	if !l.IsDir {
		return c, nil
	}
	contents, err := files.Below(ctx, l.Path, limit.BackupDirectoryEntries)
	if err == nil && !contents.Complete && !contents.Capped {
		err = fs.ErrPermission
	}
	inside := pick.Where(contents.Entries, func(f target.File) bool { return !f.IsDir })
	c.Bytes = 0
	c.Partial = contents.Capped
	// An undated directory's own date changes when old backups are deleted too. A dated one may hold files that kept their old dates.
	if inside != nil && !isDated(l.Path) && !c.Partial {
		c.WrittenAt = stamp.Time{}
	}
	slices.SortStableFunc(inside, func(a, b target.File) int { return cmp.Compare(a.Size, b.Size) })
	for _, file := range inside {
		c.Bytes += file.Size
		c.WrittenAt = stamp.Later(c.WrittenAt, stamp.At(file.Modified))
		if isDated(l.Path) && path.Dir(file.Path) == l.Path && len(c.Smallest) < limit.BackupSmallestFiles {
			c.Smallest = append(c.Smallest, gen.SizedPath{Path: redact.Line(file.Path), Bytes: file.Size})
		}
	}
	return c, err
}
