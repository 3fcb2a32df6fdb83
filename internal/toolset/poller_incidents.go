package toolset

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/journal"
	"guardian/internal/guard"
	"guardian/internal/printable"
	"guardian/internal/stamp"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

// What a Poller reads only for the record of an incident.

// An EndingReader says what became of the subject of a finding that was last seen at a time. It gives "" if it cannot tell.
type EndingReader func(ctx context.Context, f gen.Finding, seenAt time.Time) gen.Ending

// endings returns an EndingReader for the map of one poll.
func (p *Poller) endings(g *topology.Graph) EndingReader {
	return func(ctx context.Context, f gen.Finding, seenAt time.Time) gen.Ending {
		if ending := triage.Ending(g, f.Subject); ending != "" || f.Subject.Type != gen.SubjectTypeUnit {
			return ending
		}
		ctx, cancel := p.withDeadline(ctx, guard.Status)
		defer cancel()
		unit, err := p.m.Live.System.Unit(ctx, f.Subject.Name, true)
		if err != nil {
			return ""
		}
		// None of these lines is shown. Without them, the unit's own dates decide.
		entries, _ := p.m.Live.Journal.Raw(ctx, journal.Query{Units: []string{f.Subject.Name}, Limit: limit.EndingLogLines})
		return triage.UnitEnding(f, seenAt, unit, entries)
	}
}

// Changes gives what host_changes would for a period. Unlike the Poller's other methods, it may run beside them.
func (p *Poller) Changes(ctx context.Context, from, to stamp.Time) (gen.HostChangesResult, error) {
	ctx, cancel := p.withDeadline(ctx, guard.Query)
	defer cancel()
	changes, err := p.m.listChanges(ctx, gen.HostChangesInput{Since: from.String(), Until: new(to.String()), Limit: limit.IncidentChangesKept})
	return printable.Of(changes), err
}
