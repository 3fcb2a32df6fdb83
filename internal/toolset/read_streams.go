package toolset

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/readable"
	"guardian/internal/evidence/systemd"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// A streamLine is one record of a unit's or a container's log. It is redacted when its text is asked for.
type streamLine struct {
	time stamp.Time
	text func() string
}

// wantedLines returns how many lines of a stream a page may need.
func (r *readCall) wantedLines() int {
	if r.query.Grep != nil {
		return limit.StreamSearchLines
	}
	return cmp.Or(r.query.Lines, limit.StreamPageLines) + int(min(r.skip, limit.StreamSearchLines)) + 1
}

// readUnit joins a unit's journal with its own log files, less its access logs. The journal is not asked to search, since it would
// search the text before it is redacted.
func (r *readCall) readUnit(ctx context.Context) (gen.Excerpt, error) {
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindStream, Name: r.unit}
	listed := evidence.Start(ctx, func(ctx context.Context) (none struct{}) {
		r.findFiles(ctx)
		return none
	})
	q := journal.Query{Limit: r.wantedLines()}
	if !r.query.Since.IsZero() {
		q.Since = stamp.At(r.query.Since).String()
	}
	if r.query.Page > 0 {
		q.Until = time.UnixMicro(r.query.Page*1000 + 999).UTC().Format(time.RFC3339Nano)
	}
	j, err := r.readJournal(ctx, r.screen(ctx, r.Live.System), q, r.unit)
	if err != nil {
		excerpt.Omissions = []gen.Omission{{What: "the journal", Gap: evidence.GapOf(err)}}
	}
	lines := pick.Each(j.Entries, func(e gen.JournalEntry) streamLine {
		return streamLine{e.Time, func() string {
			return redact.WithoutQueries(classify.JournalLine(e, gen.SystemdJournalQueryInputOutputShort))
		}}
	})
	listed()
	own := r.ownLogs(ctx, &excerpt)
	if j.More && len(lines) > 0 { // what is older waits for the page that has the journal of that time
		own = pick.Where(own, func(line streamLine) bool { return line.time.After(lines[0].time.Time) })
	}
	if lines == nil && own == nil && err == nil && r.look.Services.Gap == nil && topology.Build(r.look.Scene).Unit(r.unit) == nil {
		return gen.Excerpt{}, toolError(gen.SourceSystemd, systemd.ErrNoUnit)
	}
	excerpt.SecretsUnread, excerpt.Withheld = j.SecretsUnread || r.look.Secrets().Partial, j.Withheld
	r.fillPage(&excerpt, slices.Concat(own, lines), j.More)
	return excerpt, nil
}

// ownLogs gives the records at the end of the unit's log files.
func (r *readCall) ownLogs(ctx context.Context, excerpt *gen.Excerpt) (lines []streamLine) {
	of := topology.UnitSubject(r.unit)
	if gap := r.look.Services.Gap; gap != nil {
		excerpt.Omissions = append(excerpt.Omissions, gen.Omission{What: "its own log files", Gap: *gap})
	}
	secrets, zone := r.look.Secrets().In(of), r.look.Zone(ctx, of)
	seen := map[string]bool{}
	for _, pattern := range pick.Where(r.list.Entries, func(e readable.Entry) bool { return e.Of == of && e.Kind == readable.Log }) {
		files, err := pattern.Existing(ctx)
		noteUnread(excerpt, pattern.Path, err)
		if files == nil || seen[files[0].Path] {
			continue
		}
		file := files[0]
		seen[file.Path] = true
		if len(seen) > limit.UnitLogFilesRead {
			noteUnread(excerpt, "the rest of its log files, each of which can be read by its path", document.ErrTooLarge)
			break
		}
		records, older, err := r.list.Records(ctx, file, zone)
		if readable.RefusalOf(err) != nil { // the unit's log is not whole without it
			err = fs.ErrPermission
		}
		noteUnread(excerpt, file.Path, err)
		if older && (r.query.Grep != nil || !r.query.Since.IsZero()) && (records == nil || records[0].Time.After(r.query.Since)) {
			noteUnread(excerpt, "the start of "+file.Path+", which can be searched by its path", document.ErrTooLarge)
		}
		for _, e := range records {
			lines = append(lines, streamLine{e.Time, func() string {
				text := readable.CleanLine(strings.TrimSpace(e.Message+"\n"+e.Detail), secrets)
				return e.Time.String() + " " + redact.Line(path.Base(file.Path)) + ": " + strings.ReplaceAll(text, "\n", "\n    ")
			}})
		}
	}
	return lines
}

func (r *readCall) readContainer(ctx context.Context) (gen.Excerpt, error) {
	count := r.wantedLines()
	if r.query.Page > 0 { // the runtime counts from the end
		count = limit.StreamSearchLines
	}
	now := r.ago(ctx, 0)
	secrets := r.hostSecrets(ctx, now, now)
	name, lines, err := r.Live.Runtime.Logs(ctx, *r.in.Container, count, r.query.Since, func(name string) []string {
		return secrets.In(topology.ContainerSubject(name))
	})
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindStream, Name: name, SecretsUnread: secrets.Partial}
	r.fillPage(&excerpt, pick.Each(lines, func(line docker.Line) streamLine {
		return streamLine{stamp.At(line.Time), func() string { return redact.WithoutQueries(line.Text()) }}
	}), len(lines) >= count && count < limit.StreamSearchLines)
	if len(lines) >= limit.StreamSearchLines && excerpt.NextPage == "" {
		what := "the log before its last " + phrase.Thousands(limit.StreamSearchLines) + " lines"
		excerpt.Omissions = []gen.Omission{{What: what, Gap: gen.GapTooLarge}}
	}
	return excerpt, toolError(gen.SourceDocker, err)
}

// fillPage takes the newest lines that the query wants. A page's mark is the time of the last line that was looked at, in
// milliseconds, and how many lines of that time have been.
func (r *readCall) fillPage(excerpt *gen.Excerpt, lines []streamLine, older bool) {
	slices.SortStableFunc(lines, func(a, b streamLine) int { return stamp.Compare(a.time, b.time) })
	q, page := r.query, r.query.NewPage()
	var at, passed int64
	for _, line := range slices.Backward(lines) {
		logged := line.time.UnixMilli()
		if q.Page > 0 && logged > q.Page {
			continue
		}
		if !q.Since.IsZero() && logged < q.Since.UnixMilli() {
			older = false
			break
		}
		shownBefore := logged == q.Page && passed < r.skip
		text := line.text()
		if !shownBefore && q.Matches(text) {
			if !page.Add(text) {
				older = true
				break
			}
			excerpt.Lines = append(excerpt.Lines, gen.ExcerptLines{Text: text})
		}
		if logged != at {
			at, passed = logged, 0
		}
		passed++
	}
	slices.Reverse(excerpt.Lines)
	if older && at > 0 {
		excerpt.NextPage = fmt.Sprintf("%d+%d", at, passed)
	}
}
