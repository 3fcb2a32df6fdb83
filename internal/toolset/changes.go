package toolset

import (
	"context"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/collect"
	"guardian/internal/evidence"
	"guardian/internal/evidence/history"
	"guardian/internal/evidence/readable"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

func (m hostTools) HostChanges(ctx context.Context, in gen.HostChangesInput) (gen.HostChangesResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostChangesName, in, m.listChanges)
}

func (m hostTools) listChanges(ctx context.Context, in gen.HostChangesInput) (none gen.HostChangesResult, _ error) {
	type record struct {
		what   string
		read   func(context.Context) ([]gen.Event, error)
		events []gen.Event
		err    error
	}
	since, until, err := m.hostPeriod(ctx, in.Since, in.Until)
	if err != nil {
		return none, err
	}
	mapped := evidence.Start(ctx, func(ctx context.Context) gen.Events { return m.mappedChanges(ctx, since) })
	records, err := evidence.Each(ctx, []record{
		{what: "reboots and restarts", read: func(ctx context.Context) ([]gen.Event, error) {
			// A boot is logged after the starts that it explains.
			return history.Units(ctx, m.Live.Journal, since, until.Add(limit.ChangesJoinedWithin))
		}},
		{what: "packages", read: func(ctx context.Context) ([]gen.Event, error) { return history.Packages(ctx, m.Live.files) }},
		{what: "unit files", read: func(ctx context.Context) ([]gen.Event, error) { return history.UnitFiles(ctx, m.Live.files) }},
		{what: "containers", read: func(ctx context.Context) ([]gen.Event, error) { return history.Containers(ctx, m.Live.Runtime) }},
		{what: "releases", read: func(ctx context.Context) ([]gen.Event, error) { return history.Releases(ctx, m.Release) }},
	}, 5, func(ctx context.Context, r record) (record, error) {
		r.events, r.err = r.read(ctx)
		return r, nil
	})
	all := mapped()
	for _, r := range records {
		all.Events = append(all.Events, slices.DeleteFunc(r.events, func(e gen.Event) bool { return history.CoveredBy(all.Events, e) })...)
		if r.err != nil {
			all.Gaps = append(all.Gaps, gen.EventsGaps{What: r.what, Gap: evidence.GapOf(r.err)})
		}
	}
	all.Events = slices.DeleteFunc(all.Events, func(e gen.Event) bool {
		return e.Time.Before(stamp.At(since).Time) || (in.Until != nil && e.Time.After(stamp.At(until).Time))
	})
	return classify.HostChanges(all, in), err
}

// mappedChanges returns the changes to the configs, links and images that the map knows: as serve has stored them, and as they are
// now.
func (m hostTools) mappedChanges(ctx context.Context, since time.Time) (all gen.Events) {
	look := m.mapForFiles(ctx, "")
	seen := m.readVersions(ctx, look)
	screen := m.triageScreen(ctx, look)
	all.Gaps = seen.gaps
	copies, err := m.Live.Recorded.Copies(ctx, since)
	if err != nil {
		all.Gaps = append(all.Gaps, gen.EventsGaps{What: "the stored copies of configs", Gap: evidence.GapOf(err)})
	}
	versions := map[copyKey][]store.Copy{} // newest first
	var keys []copyKey
	for _, c := range copies {
		if !screen.Withholds(c.Of) && seen.list.Forbids(c.Name) == nil { // the deny list may have grown since
			key := copyKey{c.Kind, c.Name}
			versions[key] = append(versions[key], c)
			keys = append(keys, key)
		}
	}
	for _, s := range seen.versions {
		keys = append(keys, s.key())
		stored := versions[s.key()]
		if s.Changed.Before(since) || (stored != nil && s.Changed.UnixMilli() <= stored[0].Changed.UnixMilli()) {
			continue
		}
		var err error
		if stored != nil || s.Kind != store.CopyConfig {
			s.Text, err = s.text()
		}
		if err == nil {
			versions[s.key()] = append([]store.Copy{s.Copy}, stored...)
		} else {
			all.Events = append(all.Events, history.OfCopies([]store.Copy{s.Copy}, nil)...)
		}
	}
	for _, key := range pick.Distinct(keys) {
		all.Events = append(all.Events, history.OfCopies(versions[key], func(of gen.Subject) []string { return look.Secrets().In(of) })...)
	}
	return all
}

// nameChanges gives each root finding the change that came just before it. It reads nothing if there is no such finding.
func (m hostTools) nameChanges(ctx context.Context, look collect.Result, roots []gen.Root) {
	suspects := triage.ChangeSuspects(roots)
	if suspects == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*limit.PathReadTimeout) // the finding stands without it
	defer cancel()
	screen := m.triageScreen(ctx, look)
	wanted := func(of gen.Subject) bool { return slices.Contains(suspects, of) && !screen.Withholds(of) }
	var changes []gen.Change
	list, _ := look.ReadableOf(ctx, wanted, screen.Withholds)
	configs := pick.Where(list.Entries, func(e readable.Entry) bool { return !e.Kind.IsLog() && wanted(e.Of) })
	for _, file := range readable.DateConfigs(ctx, pick.AtMost(configs, limit.ConfigsCopied)) {
		change := gen.Change{Kind: gen.ChangeKindConfig, Of: file.Of, Path: new(redact.Line(file.Path)), Time: stamp.At(file.At)}
		if file.Kind == readable.UnitFile {
			change.Kind = gen.ChangeKindUnitFile
		}
		if file.Err == nil {
			changes = append(changes, change)
		}
	}
	releases, _ := look.Releases(ctx, wanted)
	for _, r := range releases {
		changes = append(changes, gen.Change{
			Kind: gen.ChangeKindRelease, Of: r.Of, Time: stamp.At(r.Switched),
			Path: new(redact.Line(r.Path)), To: new(redact.Line(r.Target)),
		})
	}
	for _, image := range look.Images() {
		changes = append(changes, gen.Change{
			Kind: gen.ChangeKindContainer, Of: topology.ContainerSubject(image.Name), To: &image.Image, Time: pick.OrZero(image.CreatedAt),
		})
	}
	triage.NameChanges(roots, changes, m.Now())
}
