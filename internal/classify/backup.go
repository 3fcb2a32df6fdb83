package classify

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A BackupVerdict is a backup's report, and the finding that it makes, if any. Its problem is worded to follow the backup's name.
type BackupVerdict struct {
	gen.BackupReport
	Kind  gen.FindingKind
	Since time.Time
}

// JudgeBackup checks the age of a backup's newest copy, and compares the size of its recent copies with earlier ones.
func JudgeBackup(b gen.Backup, now time.Time, t gen.Thresholds) BackupVerdict {
	v := BackupVerdict{BackupReport: gen.BackupReport{Path: b.Path}}
	if b.Gap != nil && *b.Gap != gen.GapMissing {
		return v.withState(gen.BackupReportStateUnknown, "", b.Gap.Meaning())
	}
	allowed := time.Duration(b.MaxAgeSeconds * float64(time.Second))
	age := func(c gen.BackupCopy) time.Duration { return now.Sub(c.WrittenAt.Time) }
	var writing []gen.BackupCopy
	for _, name := range pick.Distinct(pick.Each(b.Copies, func(c gen.BackupCopy) string { return c.Series })) {
		series := pick.Where(b.Copies, func(c gen.BackupCopy) bool { return c.Series == name })
		for ; len(series) > 0 && age(series[0]) <= allowed; series = series[1:] {
			problem, final := sizeProblem(series, t)
			if problem == "" {
				break
			}
			if final || age(series[0]).Abs() > limit.BackupWritingTime {
				v.Since = series[0].WrittenAt.Time
				return v.withCopy(series[0], b).withState(gen.BackupReportStateTooSmall, gen.FindingKindBackupTooSmall, "is too small: "+problem)
			}
			writing = append(writing, series[0])
		}
	}
	newest := pick.First(b.Copies, func(c gen.BackupCopy) bool { return c.Bytes > 0 || c.Partial })
	switch {
	case newest.Path != "" && age(newest) > allowed:
		v.Since = newest.WrittenAt.Add(allowed)
		problem := "is " + phrase.Elapsed(age(newest)) + " old, and may be " + phrase.Elapsed(allowed)
		return v.withCopy(newest, b).withState(gen.BackupReportStateStale, gen.FindingKindBackupStale, problem)
	case writing != nil:
		problem := fmt.Sprintf("is small, and may still be being written; ask again in %.0f minutes", limit.BackupWritingTime.Minutes())
		return v.withCopy(writing[0], b).withState(gen.BackupReportStateWriting, "", problem)
	case newest.Path == "":
		return v.withState(gen.BackupReportStateMissing, gen.FindingKindBackupStale, "is missing or empty")
	}
	return v.withCopy(newest, b).withState(gen.BackupReportStateOK, "", "")
}

// withState returns the verdict with a state, a kind of finding and a problem.
func (v BackupVerdict) withState(state gen.BackupReportState, kind gen.FindingKind, problem string) BackupVerdict {
	v.State, v.Kind, v.Problem = state, kind, unlessZero(problem)
	return v
}

// withCopy returns the verdict with the figures of one copy.
func (v BackupVerdict) withCopy(c gen.BackupCopy, b gen.Backup) BackupVerdict {
	v.Newest, v.WrittenAt, v.Bytes = &c.Path, &c.WrittenAt, &c.Bytes
	if c.Partial {
		v.Partial = &c.Partial
	}
	earlier := pick.Where(b.Copies, func(o gen.BackupCopy) bool {
		return o.Series == c.Series && o.Path != c.Path && !o.WrittenAt.After(c.WrittenAt.Time)
	})
	if usual := usualBytes(earlier); usual > 0 {
		v.UsualBytes = &usual
	}
	return v
}

var (
	archiveEndings = strings.Fields(".gz .tgz .bz2 .xz .zst .lz4 .zip .7z")
	dumpEndings    = append(strings.Fields(".sql .dump .pgdump .tar .rdb .sqlite .bak .gpg .age"), archiveEndings...)
)

// sizeProblem returns what is wrong with the size of a series' first copy, or "". The problem is final for an archive that has been
// closed, and so will not grow.
func sizeProblem(series []gen.BackupCopy, t gen.Thresholds) (problem string, final bool) {
	const shortestArchive = 13 // zstd's empty one. What is shorter is a header, or nothing yet.
	c, usual := series[0], usualBytes(series[1:])
	against := ""
	if usual > 0 {
		against = ", where its forerunners have about " + phrase.Bytes(usual)
	}
	own := c.Path + " has " + phrase.Bytes(c.Bytes) + against
	isEmptyArchive := func(file gen.SizedPath) bool {
		return slices.Contains(archiveEndings, path.Ext(file.Path)) && float64(file.Bytes) < t.BackupArchiveBytes
	}
	if isEmptyArchive(gen.SizedPath{Path: c.Path, Bytes: c.Bytes}) {
		return own, c.Bytes >= shortestArchive
	}
	if inside := pick.First(c.Smallest, isEmptyArchive); inside.Path != "" {
		return inside.Path + " has " + phrase.Bytes(inside.Bytes), inside.Bytes >= shortestArchive
	}
	empty := c.Bytes == 0 && (usual > 0 || slices.Contains(dumpEndings, path.Ext(c.Path)))
	shrunk := usual >= limit.BackupComparedFrom && float64(c.Bytes)*100 < t.BackupSizePercent*float64(usual)
	if !c.Partial && (empty || shrunk) {
		return own, false
	}
	return "", false
}

// usualBytes returns the median size of the latest copies. Those that have plainly failed do not count, or a week of them
// would become the norm.
func usualBytes(earlier []gen.BackupCopy) int64 {
	sizes := pick.Each(earlier, func(c gen.BackupCopy) int64 { return c.Bytes })
	largest := slices.Max(append(sizes, 0))
	sizes = pick.Where(sizes, func(size int64) bool {
		return size > 0 && (size >= limit.BackupStubBytes || size*100 >= largest*limit.BackupStubPercent)
	})
	sizes = pick.AtMost(sizes, limit.BackupCopiesCompared)
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[(len(sizes)-1)/2]
}
