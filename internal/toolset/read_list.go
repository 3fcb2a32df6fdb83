package toolset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/pick"
	"guardian/internal/redact"
)

// noteUnread records a file that could not be read. One that is withheld or is not there is no gap.
func noteUnread(e *gen.Excerpt, name string, err error) {
	nothingToShow := readable.RefusalOf(err) != nil || evidence.IsAbsent(err) || evidence.GapOf(err) == gen.GapNotAFile
	if err != nil && !nothingToShow && len(e.Omissions) < limit.UnreadFilesListed {
		e.Omissions = append(e.Omissions, gen.Omission{What: name, Gap: evidence.GapOf(err)})
	}
}

// listFiles lists the files that would be shown. Of a log that is a pattern, it lists the newest few.
func (r *readCall) listFiles(ctx context.Context) (gen.Excerpt, error) {
	r.findFiles(ctx)
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindList, Omissions: r.omissions}
	type key struct{ inside, path string }
	seen := map[key]bool{}
	entries := pick.Where(r.list.Entries, func(e readable.Entry) bool {
		fresh := !seen[key{e.Inside, e.Path}]
		seen[key{e.Inside, e.Path}] = true
		return fresh
	})
	page, at := r.query.NewPage(), min(r.query.Page, int64(len(entries)))
	for batch := range slices.Chunk(entries[at:], limit.FilesSearchedAtOnce) {
		checked, _ := evidence.Each(ctx, batch, limit.FilesSearchedAtOnce, r.checkEntry)
		for i, found := range checked {
			noteUnread(&excerpt, batch[i].Name(), found.err)
			full := len(found.names) > 0 && !page.Add(fmt.Sprint(found.names))
			late := i == 0 && at > r.query.Page && r.query.OutOfTime()
			if full || late {
				excerpt.NextPage = strconv.FormatInt(at, 10)
				return excerpt, nil
			}
			excerpt.Files = addFiles(excerpt.Files, batch[i], found.names)
			at++
		}
	}
	return excerpt, nil
}

type checkedEntry struct {
	names []string
	err   error
}

// checkEntry returns the names of an entry's files that may be shown.
func (r *readCall) checkEntry(ctx context.Context, pattern readable.Entry) (checked checkedEntry, _ error) {
	var files []readable.Entry
	files, checked.err = pattern.Existing(ctx)
	for _, e := range pick.AtMost(files, limit.LogsOfPatternListed) {
		if err := r.list.Check(ctx, e); err != nil {
			checked.err = err
		} else {
			checked.names = append(checked.names, redact.Line(e.Path))
		}
	}
	return checked, nil
}

// addFiles adds names to the group of the workload that an entry belongs to.
func addFiles(groups []gen.ReadableFiles, e readable.Entry, names []string) []gen.ReadableFiles {
	if names == nil {
		return groups
	}
	group := gen.ReadableFiles{Of: redact.Line(cmp.Or(e.Inside, e.Of.Name, "triage.files"))}
	if e.Inside != "" {
		group.Inside = new(true)
	}
	i := slices.IndexFunc(groups, func(g gen.ReadableFiles) bool {
		return g.Of == group.Of && pick.OrZero(g.Inside) == pick.OrZero(group.Inside)
	})
	if i < 0 {
		i = len(groups)
		groups = append(groups, group)
	}
	if e.Kind.IsLog() {
		groups[i].Logs = pick.Distinct(append(groups[i].Logs, names...))
	} else {
		groups[i].Configs = append(groups[i].Configs, names...)
	}
	return groups
}

// searchConfigs greps every config. Its page's mark is a file's place in the list, and a line of that file.
func (r *readCall) searchConfigs(ctx context.Context) (gen.Excerpt, error) {
	r.findFiles(ctx)
	excerpt := gen.Excerpt{Kind: gen.ExcerptKindSearch, Omissions: r.omissions, SecretsUnread: r.look.Secrets().Partial}
	configs := r.list.Configs()
	page, at := r.query.NewPage(), min(r.query.Page, int64(len(configs)))
	type matches struct {
		lines []gen.ExcerptLines
		err   error
	}
	for batch := range slices.Chunk(configs[at:], limit.FilesSearchedAtOnce) {
		if at > r.query.Page && r.query.OutOfTime() {
			excerpt.NextPage = strconv.FormatInt(at, 10)
			break
		}
		all, _ := evidence.Each(ctx, batch, limit.FilesSearchedAtOnce, func(ctx context.Context, e readable.Entry) (m matches, _ error) {
			m.lines, _, m.err = r.list.ConfigMatches(ctx, e, readable.Query{Grep: r.query.Grep, Secrets: secretsOfFile(r.look, e)})
			return m, nil
		})
		for i, found := range all {
			noteUnread(&excerpt, batch[i].Name(), found.err)
			for _, line := range pick.Where(found.lines, func(l gen.ExcerptLines) bool { return at > r.query.Page || l.Number >= r.skip }) {
				line.File = redact.Line(batch[i].Name())
				if !page.Add(line.File + line.Text) {
					excerpt.NextPage = fmt.Sprintf("%d+%d", at, line.Number)
					return excerpt, nil
				}
				excerpt.Lines = append(excerpt.Lines, line)
			}
			at++
		}
	}
	return excerpt, nil
}
