package toolset

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/guard"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/share"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/unitname"
)

// A readCall is the state of one call of host_read.
type readCall struct {
	hostTools
	in    gen.HostReadInput
	query readable.Query
	path  string // without its lines
	unit  string // by its own name
	skip  int64  // the second number of the page's mark

	look      collect.Result
	list      *readable.List
	omissions []gen.Omission
}

func (m hostTools) HostRead(ctx context.Context, in gen.HostReadInput) (none gen.HostReadResult, _ error) {
	r := &readCall{hostTools: m, in: in}
	if err := r.parse(ctx); err != nil {
		return none, err
	}
	if in.Unit != nil {
		s := m.screen(ctx, m.Live.System)
		r.unit = s.aliases.Resolve(unitname.Full(*in.Unit))
		if err := s.allow(r.unit); err != nil {
			return none, toolError(gen.SourceJournal, err)
		}
	}
	read := r.listFiles
	switch {
	case in.Path != nil:
		read = r.readFile
	case in.Unit != nil:
		read = r.readUnit
	case in.Container != nil:
		read = r.readContainer
	case in.Grep != nil:
		read = r.searchConfigs
	}
	excerpt, err := read(ctx)
	excerpt.Name = redact.Line(excerpt.Name)
	for i, o := range excerpt.Omissions {
		excerpt.Omissions[i].What = redact.Line(o.What)
	}
	return classify.HostRead(excerpt, in), err
}

// mapForFiles maps the host to find its files. It leaves its caller a part of the time, even if a source hangs.
func (m hostTools) mapForFiles(ctx context.Context, unit string) collect.Result {
	return share.Value(ctx, m.shared, "files of "+unit, func(ctx context.Context) collect.Result {
		ctx, cancel := context.WithTimeout(ctx, percentOf(m.Guards.Deadline(guard.Query), limit.ReadableFilesPercent))
		defer cancel()
		ctx, end := target.BatchReads(ctx, m.target)
		defer end()
		return m.Live.collector.MapWithSecrets(ctx, unit)
	})
}

// findFiles makes the list of the files that may be shown, and starts the time that a search of them may take.
func (r *readCall) findFiles(ctx context.Context) {
	r.look = r.mapForFiles(ctx, r.unit)
	r.list, r.omissions = r.look.Readable(ctx, r.triageScreen(ctx, r.look).Withholds)
	r.query.StopAt = time.Now().Add(percentOf(r.Guards.Deadline(guard.Query), limit.FileSearchPercent))
}

// secretsOfFile returns the secrets to hide in a file, which are those of its workload. A file that the operator lists could hold
// any workload's own, as a site's answer could.
func secretsOfFile(look collect.Result, e readable.Entry) []string {
	return look.Secrets().In(cmp.Or(e.Of, gen.Subject{Type: gen.SubjectTypeSite}))
}

func (r *readCall) readFile(ctx context.Context) (gen.Excerpt, error) {
	r.findFiles(ctx)
	entries, err := r.chooseEntries(r.list.Find(ctx, r.path))
	if err != nil {
		return gen.Excerpt{}, err
	}
	if entries == nil {
		refusal := cmp.Or(readable.RefusalOf(r.list.Forbids(path.Clean(r.path))), new(gen.FileRefusalUnlisted))
		excerpt := gen.Excerpt{Name: r.path, Refusal: refusal}
		if *refusal == gen.FileRefusalUnlisted {
			excerpt.Omissions = pick.Where(r.omissions, func(o gen.Omission) bool { return o.Gap != gen.GapDenied })
		}
		return excerpt, nil
	}
	var excerpt gen.Excerpt
	q := r.query
	for _, e := range entries { // a file of several workloads has the secrets of each
		q.Secrets = append(q.Secrets, secretsOfFile(r.look, e)...)
	}
	for _, e := range entries {
		excerpt, err = r.readEntry(ctx, e, q)
		if readable.RefusalOf(err) == nil {
			break
		}
	}
	if errors.Is(err, catalog.ErrArguments) {
		return gen.Excerpt{}, err
	}
	excerpt.Name, excerpt.SecretsUnread = r.path, r.look.Secrets().Partial
	excerpt.Refusal = readable.RefusalOf(err)
	if excerpt.Refusal == nil && err != nil {
		excerpt.Gap = new(gapOfFile(err))
	}
	return excerpt, nil
}

func gapOfFile(err error) gen.Gap {
	if evidence.IsAbsent(err) {
		return gen.GapMissing
	}
	return evidence.GapOf(err)
}

// chooseEntries keeps the entries of a path that are in one place: the container that was asked for, or else the host, or else the
// only container.
func (r *readCall) chooseEntries(found []readable.Entry) ([]readable.Entry, error) {
	inside := pick.OrZero(r.in.Container)
	if inside != "" && !slices.ContainsFunc(found, func(e readable.Entry) bool { return e.Inside == inside }) {
		byID := pick.Only(r.look.Containers.Containers, func(c gen.Container) bool { return strings.HasPrefix(c.ID, inside) })
		inside = cmp.Or(byID.Name, inside)
	}
	if inside != "" {
		return pick.Where(found, func(e readable.Entry) bool { return e.Inside == inside || e.Of == topology.ContainerSubject(inside) }), nil
	}
	if onHost := pick.Where(found, func(e readable.Entry) bool { return e.Inside == "" }); onHost != nil {
		return onHost, nil
	}
	if len(pick.Distinct(pick.Each(found, readable.Entry.Name))) > 1 {
		containers := pick.Distinct(pick.Each(found, func(e readable.Entry) string { return e.Inside }))
		return nil, badArgument("container", "that path is in "+phrase.List(containers)+", so name one of them")
	}
	return found, nil
}

func (r *readCall) readEntry(ctx context.Context, e readable.Entry, q readable.Query) (gen.Excerpt, error) {
	if !e.Kind.IsLog() {
		if !q.Since.IsZero() {
			return gen.Excerpt{}, badArgument("since", "is for a log, and that file is a config")
		}
		return r.list.ConfigPage(ctx, e, q)
	}
	q.Zone = r.look.Zone(ctx, e.Of)
	excerpt, err := r.list.LogPage(ctx, e, q)
	if err == nil && excerpt.NextPage == "" {
		excerpt.Rotations = pick.Each(pick.AtMost(e.Rotations(ctx), limit.RotationsListed), func(name string) string {
			return redact.Line(name)
		})
	}
	return excerpt, err
}
