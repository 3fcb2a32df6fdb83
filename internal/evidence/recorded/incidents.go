package recorded

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// Incident reads one by its id, with its evidence and the coverage of its own period. It gives none for an id that it does not know.
func (s *Source) Incident(ctx context.Context, id string) (gen.Coverage, gen.Incidents) {
	now := s.Now()
	c, found := covered(ctx, s, time.Unix(0, 0), now, func(l store.Tx) ([]gen.Tracked, error) { return l.Incident(s.Host, id) })
	if len(found) == 0 {
		c.Period = span(now, now)
		return c, gen.Incidents{}
	}
	t := found[0]
	c.Period.From = t.OpenedAt
	if t.EndedAt != nil {
		c.Period.To = *t.EndedAt
	}
	kept := pick.OrZero(t.Evidence)
	if len(kept.Findings) == 0 { // an earlier version stored it
		kept.Findings = []gen.IncidentEvidenceFindings{{Root: t.Finding}}
	}
	return c, gen.Incidents{Incidents: []gen.Incident{t.Incident}, Evidence: &kept}
}

// Record returns an incident with its evidence. It returns nil for an id that this host does not have, and if there is a gap.
func (s *Source) Record(ctx context.Context, id string) (*gen.IncidentRecord, *gen.Gap) {
	c, found := s.Incident(ctx, id)
	if found.Evidence == nil {
		return nil, c.Gap
	}
	return &gen.IncidentRecord{Host: s.Host, Incident: classify.MeasureOpenIncidents(c, found.Incidents)[0], Evidence: *found.Evidence}, nil
}

// Uptime reads the sites' bars from a moment until now.
func (s *Source) Uptime(ctx context.Context, from, now time.Time, mostSlots int64) (gen.Uptime, *gen.Gap) {
	first, seconds, count, step := store.Slots(from, now, mostSlots)
	uptime, err := read(ctx, s, func(l store.Tx) (gen.Uptime, error) {
		means, err := l.SiteMeans(s.Host, first, seconds, step)
		if err != nil {
			return gen.Uptime{}, err
		}
		incidents, err := store.Incidents[gen.Incident](l, s.Host, stamp.At(time.Unix(first, 0)), stamp.At(now))
		return classify.Uptime(classify.SiteSlots{First: first, Seconds: seconds, Count: count, Means: means}, incidents), err
	})
	return uptime, evidence.GapIf(err)
}
