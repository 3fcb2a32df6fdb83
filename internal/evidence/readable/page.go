package readable

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/redact"
)

// A Query picks lines. Grep sees only what would be shown, so that it cannot be used to guess what is hidden.
type Query struct {
	Grep     *regexp.Regexp // nil takes every line
	Lines    int            // 0 for a short page
	From, To int64          // the numbers of the first and last line, or 0
	Page     int64          // where the last page ended: a config's next line, or an offset in a log
	Since    time.Time
	Zone     *time.Location // of a log's stamps
	Secrets  []string
	StopAt   time.Time // when a search gives what it has found so far, by this machine's clock
}

// A Page holds how many more lines and bytes fit in one answer.
type Page struct{ lines, bytes int }

// NewPage returns an empty page. It is a short one, unless the query says how many lines it wants.
func (q Query) NewPage() *Page {
	if q.Lines > 0 || q.To > 0 {
		return &Page{lines: cmp.Or(q.Lines, limit.FilePageLines), bytes: limit.LogPageBytes}
	}
	return &Page{lines: limit.ShortFilePageLines, bytes: limit.ShortFilePageBytes}
}

// Add counts a line against the page, and reports whether there was room for it. There always is for the first.
func (p *Page) Add(line string) bool {
	const numberBytes = 6
	if p.lines == 0 || p.bytes <= 0 {
		return false
	}
	p.lines--
	p.bytes -= numberBytes + evidence.ShownBytes(line)
	return true
}

// Matches reports whether a redacted line is wanted.
func (q Query) Matches(line string) bool { return q.Grep == nil || q.Grep.MatchString(line) }

// OutOfTime reports whether a search has used up its time.
func (q Query) OutOfTime() bool { return !q.StopAt.IsZero() && time.Now().After(q.StopAt) }

// ConfigMatches returns every redacted line of a config that the query's pattern matches, and how many lines it has in all.
func (l *List) ConfigMatches(ctx context.Context, e Entry, q Query) (matches []gen.ExcerptLines, total int64, _ error) {
	text, err := l.Text(ctx, e)
	for _, line := range redact.ConfigLines(text, q.Secrets...) {
		total++
		line = redact.Shorten(line, limit.ShownFileLineBytes)
		if q.Matches(line) {
			matches = append(matches, gen.ExcerptLines{Number: total, Text: line})
		}
	}
	return matches, total, err
}

// ConfigPage returns the first page of the lines that ConfigMatches finds within the query's range.
func (l *List) ConfigPage(ctx context.Context, e Entry, q Query) (gen.Excerpt, error) {
	matches, total, err := l.ConfigMatches(ctx, e, q)
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindConfig, TotalLines: total}
	page := q.NewPage()
	for _, line := range matches {
		if line.Number < max(q.From, q.Page) || line.Number > cmp.Or(q.To, total) {
			continue
		}
		fits := page.Add(line.Text)
		if !fits {
			excerpt.NextPage = strconv.FormatInt(line.Number, 10)
			break
		}
		excerpt.Lines = append(excerpt.Lines, line)
	}
	return excerpt, err
}
