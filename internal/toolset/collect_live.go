package toolset

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"slices"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/probe"
	"guardian/internal/redact"
	"guardian/internal/share"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

func liveReading(source gen.Source, err error) gen.Reading {
	if err != nil {
		return gen.Reading{Live: &source, Gap: new(evidence.GapOf(err))}
	}
	return gen.Reading{Live: &source, Age: gen.Age{EvidenceAgeSeconds: new(int64(0))}}
}

func (s Sources) liveDocker(ctx context.Context) gen.DockerReading {
	containers, err := s.Live.Runtime.Containers(ctx)
	r := gen.DockerReading{Reading: liveReading(gen.SourceDocker, err), Discovered: !s.settings.DockerNamed}
	if err == nil {
		r.Containers = containers
		r.State = &gen.DockerState{Source: classify.LiveDocker, ObservedAt: stamp.At(s.Now()), RuntimeAvailable: new(true)}
	}
	return r
}

// liveLogs reads the newest entries of any priority, since services log their errors at info. It reads the errors on
// their own as well, so that a chatty service cannot crowd them out.
func (s Sources) liveLogs(ctx context.Context) gen.LogReading {
	const lastError = 3
	reads, err := evidence.Each(ctx, []journal.Query{
		{Since: "-1h", Limit: 200, Priority: gen.PriorityErr}, {Since: "-1h", Limit: 2000},
	}, 2, s.Live.Journal.Raw)
	r := gen.LogReading{Reading: liveReading(gen.SourceJournal, err)}
	if err != nil {
		return r
	}
	entries := slices.Concat(reads[0], slices.DeleteFunc(reads[1], func(e gen.JournalEntry) bool { return e.Priority <= lastError }))
	slices.SortStableFunc(entries, func(a, b gen.JournalEntry) int { return stamp.Compare(a.Time, b.Time) })
	severities := []gen.Severity{
		gen.SeverityCritical, gen.SeverityCritical, gen.SeverityCritical, gen.SeverityError,
		gen.SeverityWarning, gen.SeverityInfo, gen.SeverityInfo, gen.SeverityDebug,
	}
	r.State = &gen.LogState{Source: classify.LiveJournal, ObservedAt: stamp.At(s.Now())}
	for _, e := range entries {
		r.State.Entries = append(r.State.Entries, gen.LogEntry{Timestamp: &e.Time, Severity: severities[e.Priority], Message: &e.Message})
	}
	return r
}

// checks shares one run of the configured checks among the calls that arrive together.
func (s Sources) checks(ctx context.Context) gen.Checks {
	return share.Value(ctx, s.shared, "checks", s.runChecks)
}

// standInChecks are the checks in place of a release-state file, and so are none when one is set.
func (s Sources) standInChecks(ctx context.Context) gen.Checks {
	if s.settings.Release.Path != "" {
		return gen.Checks{}
	}
	return s.checks(ctx)
}

func (s Sources) runChecks(ctx context.Context) gen.Checks {
	checks, _ := s.RunChecks(ctx)
	return checks
}

// RunChecks runs the configured checks, unless Guardian is sealed. The errors behind those that got no answer are for a person to read.
func (s Sources) RunChecks(ctx context.Context) (gen.Checks, error) {
	if s.Live == nil || len(s.settings.Checks) == 0 {
		return gen.Checks{}, nil
	}
	type outcome struct {
		gen.Check
		err error
	}
	outcomes, err := evidence.Each(ctx, s.settings.Checks, len(s.settings.Checks), func(ctx context.Context, c config.Check) (o outcome, _ error) {
		if o.Check, o.err = s.Live.check(ctx, c); o.err != nil {
			o.Gap = new(evidence.GapOf(o.err))
		}
		o.Name = *cmp.Or(c.Name, &o.Name)
		return o, nil
	})
	checks := gen.Checks{ApplicationID: s.settings.Application, ObservedAt: stamp.At(s.Now())}
	for _, o := range outcomes {
		checks.Results, err = append(checks.Results, o.Check), errors.Join(err, o.err)
	}
	return checks, err
}

func (l *Live) check(ctx context.Context, c config.Check) (seen gen.Check, err error) {
	_ = l.target.Reach(ctx) // outside the check's own time; the check fails in the same way
	soon, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	switch {
	case c.HTTP != nil:
		address, _ := url.Parse(*c.HTTP) // the config has parsed it
		seen = gen.Check{Kind: gen.CheckKindHTTP, Name: redact.Text(address.Scheme + "://" + address.Host + address.Path), Endpoint: endpoint(address), WantStatus: c.Status, HTTPStatus: new(int64)}
		*seen.HTTPStatus, err = probe.HTTP(soon, l.target, *c.HTTP)
	case c.TCP != nil:
		seen, err = gen.Check{Kind: gen.CheckKindTCP, Name: *c.TCP, Endpoint: *c.TCP}, probe.TCP(soon, l.target, *c.TCP)
	case c.Unit != nil:
		seen = gen.Check{Kind: gen.CheckKindUnit, Name: unitname.Full(*c.Unit), Target: unitname.Full(*c.Unit), Unit: &gen.Unit{}}
		*seen.Unit, err = l.System.Unit(ctx, seen.Name, true)
	default:
		seen = gen.Check{Kind: gen.CheckKindContainer, Name: *c.Container, Target: *c.Container}
		seen.Container, err = l.Runtime.Container(ctx, *c.Container)
	}
	return seen, err
}

// endpoint is a URL's host and port.
func endpoint(address *url.URL) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
}
