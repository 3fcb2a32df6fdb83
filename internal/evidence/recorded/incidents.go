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

// SiteChecks are the recorded checks of the sites, joined into slots of one length, and the incidents of the same period.
type SiteChecks struct {
	Slots     classify.SiteSlots
	Incidents []gen.Incident
}

// SiteChecks reads the checks from a moment until now.
func (s *Source) SiteChecks(ctx context.Context, from, now time.Time, mostSlots int64) (SiteChecks, *gen.Gap) {
	first, seconds, count, step := store.Slots(from, now, mostSlots)
	checks, err := read(ctx, s, func(l store.Tx) (SiteChecks, error) {
		means, err := l.SiteMeans(s.Host, first, seconds, step)
		if err != nil {
			return SiteChecks{}, err
		}
		incidents, err := store.Incidents[gen.Incident](l, s.Host, stamp.At(time.Unix(first, 0)), stamp.At(now))
		slots := classify.SiteSlots{First: first, Seconds: seconds, Count: count, Means: means}
		return SiteChecks{Slots: slots, Incidents: incidents}, err
	})
	return checks, evidence.GapIf(err)
}
