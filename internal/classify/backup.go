package classify

import (
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A BackupVerdict is a backup's report, and the finding that it makes, if any. Its problem goes on from the backup's name.
type BackupVerdict struct {
	gen.BackupReport
	Kind  gen.FindingKind
	Since time.Time
}

// writingTime is how long after its last write a small copy may still grow.
const writingTime = 5 * time.Minute

// JudgeBackup holds a backup's newest copies against the clock and against their forerunners.
func JudgeBackup(b gen.Backup, now time.Time, t gen.Thresholds) BackupVerdict {
	v := BackupVerdict{BackupReport: gen.BackupReport{Path: b.Path}}
	if b.Gap != nil && *b.Gap != gen.GapMissing {
		return v.in(gen.BackupReportStateUnknown, "", b.Gap.Meaning())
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
			if final || age(series[0]).Abs() > writingTime {
				v.Since = series[0].WrittenAt.Time
				return v.about(series[0], b).in(gen.BackupReportStateTooSmall, gen.FindingKindBackupTooSmall, "is too small: "+problem)
			}
			writing = append(writing, series[0])
		}
	}
	newest := pick.First(b.Copies, func(c gen.BackupCopy) bool { return c.Bytes > 0 || c.Partial })
	switch {
	case newest.Path != "" && age(newest) > allowed:
		v.Since = newest.WrittenAt.Time.Add(allowed)
		problem := "is " + phrase.Elapsed(age(newest)) + " old, and may be " + phrase.Elapsed(allowed)
		return v.about(newest, b).in(gen.BackupReportStateStale, gen.FindingKindBackupStale, problem)
	case writing != nil:
		return v.about(writing[0], b).in(gen.BackupReportStateWriting, "", "is small, and may still be being written; ask again in 5 minutes")
	case newest.Path == "":
		return v.in(gen.BackupReportStateMissing, gen.FindingKindBackupStale, "is missing or empty")
	}
	return v.about(newest, b).in(gen.BackupReportStateOK, "", "")
}

func (v BackupVerdict) in(state gen.BackupReportState, kind gen.FindingKind, problem string) BackupVerdict {
	v.State, v.Kind, v.Problem = state, kind, unlessEmpty(problem)
	return v
}

func (v BackupVerdict) about(c gen.BackupCopy, b gen.Backup) BackupVerdict {
	v.Newest, v.WrittenAt, v.Bytes = &c.Path, &c.WrittenAt, &c.Bytes
	if c.Partial {
		v.Partial = &c.Partial
	}
	forerunners := pick.Where(b.Copies, func(o gen.BackupCopy) bool {
		return o.Series == c.Series && o.Path != c.Path && !o.WrittenAt.After(c.WrittenAt.Time)
	})
	if usual := usualBytes(forerunners); usual > 0 {
		v.UsualBytes = &usual
	}
	return v
}

var (
	archiveEndings = strings.Fields(".gz .tgz .bz2 .xz .zst .lz4 .zip .7z")
	dumpEndings    = append(strings.Fields(".sql .dump .pgdump .tar .rdb .sqlite .bak .gpg .age"), archiveEndings...)
)

// sizeProblem judges the first copy of a series. It is final for an archive that has been closed, and so will not grow.
func sizeProblem(series []gen.BackupCopy, t gen.Thresholds) (problem string, final bool) {
	const (
		shortestArchive = 13  // zstd's empty one. What is shorter is a header, or nothing yet.
		leastToCompare  = 256 // a shorter file is a marker, whose length means nothing
	)
	c, usual := series[0], usualBytes(series[1:])
	against := ""
	if usual > 0 {
		against = ", where its forerunners have about " + phrase.Bytes(usual)
	}
	own := c.Path + " has " + phrase.Bytes(c.Bytes) + against
	isHollow := func(file gen.SizedPath) bool {
		return slices.Contains(archiveEndings, path.Ext(file.Path)) && float64(file.Bytes) < t.BackupArchiveBytes
	}
	if isHollow(gen.SizedPath{Path: c.Path, Bytes: c.Bytes}) {
		return own, c.Bytes >= shortestArchive
	}
	if inside := pick.First(c.Smallest, isHollow); inside.Path != "" {
		return inside.Path + " has " + phrase.Bytes(inside.Bytes), inside.Bytes >= shortestArchive
	}
	empty := c.Bytes == 0 && (usual > 0 || slices.Contains(dumpEndings, path.Ext(c.Path)))
	shrunk := usual >= leastToCompare && float64(c.Bytes)*100 < t.BackupSizePercent*float64(usual)
	if !c.Partial && (empty || shrunk) {
		return own, false
	}
	return "", false
}

// usualBytes is the median of the latest 7 copies. Those that have plainly failed do not count, or a week of them would be the norm.
func usualBytes(forerunners []gen.BackupCopy) int64 {
	const stubBytes, stubShare, latest = 4096, 100, 7
	sizes := pick.Each(forerunners, func(c gen.BackupCopy) int64 { return c.Bytes })
	largest := slices.Max(append(sizes, 0))
	sizes = pick.AtMost(pick.Where(sizes, func(size int64) bool {
		return size > 0 && (size >= stubBytes || size*stubShare >= largest)
	}), latest)
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[(len(sizes)-1)/2]
}
