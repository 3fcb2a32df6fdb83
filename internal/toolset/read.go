package toolset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/guard"
	"guardian/internal/lazy"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/share"
	"guardian/internal/target"
	"guardian/internal/topology"
	"guardian/internal/unitname"
)

// A reading is one call of host_read.
type reading struct {
	machine
	in    gen.HostReadInput
	query readable.Query
	path  string // without its lines
	unit  string // by its own name
	skip  int64  // the second number of the page's mark

	look      collect.Look
	list      *readable.List
	omissions []gen.Omission
}

func (m machine) HostRead(ctx context.Context, in gen.HostReadInput) (none gen.HostReadResult, _ error) {
	r := &reading{machine: m, in: in}
	if err := r.parse(ctx); err != nil {
		return none, err
	}
	if in.Unit != nil {
		s := m.screen(ctx, m.Live.System)
		r.unit = s.aliases.Resolve(unitname.Full(*in.Unit))
		if err := s.allow(r.unit); err != nil {
			return none, failed(gen.SourceJournal, err)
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

var (
	lineSuffix = lazy.Regexp(`:(\d{1,9})(?:-(\d{1,9}))?$`)
	pageMark   = lazy.Regexp(`^(\d{1,18})(?:\+(\d{1,9}))?$`)
)

func badArgument(name, problem string) error {
	return fmt.Errorf("%w: %s: %s", catalog.ErrArguments, name, problem)
}

// number reads digits that a pattern has matched. None are 0.
func number(digits string) int64 {
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

func (r *reading) parse(ctx context.Context) (err error) {
	in, q := r.in, &r.query
	q.Lines = int(given(in.Lines))
	if in.Unit != nil && in.Container != nil {
		return badArgument("unit", "give a unit or a container, not both")
	}
	if in.Grep != nil {
		if q.Grep, err = regexp.Compile("(?i)" + *in.Grep); err != nil {
			return badArgument("grep", err.Error())
		}
	}
	if mark := pageMark().FindStringSubmatch(given(in.Page)); mark != nil {
		q.Page, r.skip = number(mark[1]), number(mark[2])
	} else if given(in.Page) != "" {
		return badArgument("page", "give the value of nextPage from the last call")
	}
	if in.Since != nil {
		if in.Path == nil && in.Unit == nil && in.Container == nil {
			return badArgument("since", "is for a log, so give a path, a unit or a container too")
		}
		if q.Since, _, err = r.hostPeriod(ctx, *in.Since, nil); err != nil {
			return err
		}
	}
	return r.parsePath()
}

func (r *reading) parsePath() error {
	const linesAround = 21
	q := &r.query
	r.path = given(r.in.Path)
	if suffix := lineSuffix().FindStringSubmatch(r.path); suffix != nil {
		r.path, q.From, q.To = strings.TrimSuffix(r.path, suffix[0]), number(suffix[1]), number(suffix[2])
		if q.From == 0 || (suffix[2] != "" && q.To < q.From) {
			return badArgument("path", "lines count from 1, and a range runs upwards, as in :10-20")
		}
		if count := int64(cmp.Or(q.Lines, linesAround)); suffix[2] == "" {
			q.From = max(1, q.From-count/2)
			q.To = q.From + count - 1
		}
	}
	if container, inside, found := strings.Cut(r.path, ":/"); found && !path.IsAbs(r.path) && r.in.Container == nil { // as a change names it
		r.in.Container, r.path = &container, "/"+inside
	}
	if r.in.Path != nil && !path.IsAbs(r.path) {
		return badArgument("path", "must start with /. Call host_read without arguments to list the files")
	}
	return nil
}

// lookForFiles leaves its caller a third of the time, even if a source hangs.
func (m machine) lookForFiles(ctx context.Context, unit string) collect.Look {
	return share.Value(ctx, m.shared, "files of "+unit, func(ctx context.Context) collect.Look {
		ctx, cancel := context.WithTimeout(ctx, m.Guards.Deadline(guard.Query)*2/3)
		defer cancel()
		ctx, end := target.BatchReads(ctx, m.target)
		defer end()
		return m.Live.collector.MapWithSecrets(ctx, unit)
	})
}

// findFiles makes the list, and starts the time that a search of its files may take.
func (r *reading) findFiles(ctx context.Context) {
	r.look = r.lookForFiles(ctx, r.unit)
	r.list, r.omissions = r.look.Readable(ctx, r.lookScreen(ctx, r.look).Withholds)
	r.query.StopAt = time.Now().Add(r.Guards.Deadline(guard.Query) / 4)
}

// secretsOfFile are those of its workload. One that the operator lists could hold any workload's own, as a site's answer could.
func secretsOfFile(look collect.Look, e readable.Entry) []string {
	return look.Secrets().In(cmp.Or(e.Of, gen.Subject{Type: gen.SubjectTypeSite}))
}

func (r *reading) readFile(ctx context.Context) (gen.Excerpt, error) {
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
		if excerpt, err = r.readEntry(ctx, e, q); readable.RefusalOf(err) == nil {
			break
		}
	}
	if errors.Is(err, catalog.ErrArguments) {
		return gen.Excerpt{}, err
	}
	excerpt.Name, excerpt.SecretsUnread = r.path, r.look.Secrets().Partial
	if excerpt.Refusal = readable.RefusalOf(err); excerpt.Refusal == nil && err != nil {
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

// chooseEntries keeps those in one place: the container that was asked for, or else the host, or else the only container.
func (r *reading) chooseEntries(found []readable.Entry) ([]readable.Entry, error) {
	inside := given(r.in.Container)
	if c := pick.Only(r.look.Containers.Containers, func(c gen.Container) bool { return strings.HasPrefix(c.ID, inside) }); inside != "" &&
		!slices.ContainsFunc(found, func(e readable.Entry) bool { return e.Inside == inside }) {
		inside = cmp.Or(c.Name, inside)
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

func (r *reading) readEntry(ctx context.Context, e readable.Entry, q readable.Query) (gen.Excerpt, error) {
	const mostRotations = 5
	if !e.Kind.IsLog() {
		if !q.Since.IsZero() {
			return gen.Excerpt{}, badArgument("since", "is for a log, and that file is a config")
		}
		return r.list.ConfigPage(ctx, e, q)
	}
	q.Zone = r.look.Zone(ctx, e.Of)
	excerpt, err := r.list.LogPage(ctx, e, q)
	if err == nil && excerpt.NextPage == "" {
		excerpt.Rotations = pick.Each(pick.AtMost(e.Rotations(ctx), mostRotations), func(name string) string { return redact.Line(name) })
	}
	return excerpt, err
}
