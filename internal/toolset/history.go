package toolset

import (
	"context"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/unitname"
)

// period ends no later than now.
func (s Sources) period(since string, until *string) (from, to time.Time, err error) {
	now := s.here()
	if from, err = config.ParseMoment(since, now); err != nil {
		return from, to, fmt.Errorf("%w: since: %w", catalog.ErrArguments, err)
	}
	if to = now; until != nil {
		if to, err = config.ParseMoment(*until, now); err != nil {
			return from, to, fmt.Errorf("%w: until: %w", catalog.ErrArguments, err)
		}
	}
	if to.After(now) {
		to = now
	}
	if !from.Before(to) {
		return from, to, fmt.Errorf("%w: since: must be before until, and in the past", catalog.ErrArguments)
	}
	return from, to, nil
}

func (m machine) HostHistory(ctx context.Context, in gen.HostHistoryInput) (none gen.HostHistoryResult, _ error) {
	from, to, err := m.period(in.Since, in.Until)
	if err != nil {
		return none, err
	}
	var subjects []string
	if given(in.Subject) != "" {
		subjects = []string{*in.Subject, unitname.Full(*in.Subject)}
	}
	coverage, buckets := m.Live.Recorded.Buckets(ctx, in.Metric, subjects, from, to)
	return classify.HostHistory(coverage, buckets, in), nil
}

func (m machine) HostIncidents(ctx context.Context, in gen.HostIncidentsInput) (none gen.HostIncidentsResult, _ error) {
	if given(in.ID) != "" {
		coverage, incident := m.Live.Recorded.Incident(ctx, *in.ID)
		return classify.HostIncidents(coverage, incident, in), nil
	}
	in.ID = nil // some clients send an empty text for an argument that they leave out
	from, to, err := m.period(in.Since, in.Until)
	if err != nil {
		return none, err
	}
	coverage, incidents := m.Live.Recorded.Incidents(ctx, from, to)
	return m.withSilences(ctx, classify.HostIncidents(coverage, incidents, in)), nil
}
