package toolset

import (
	"context"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/triage"
	"guardian/internal/unitname"
)

func (m hostTools) HostHistory(ctx context.Context, in gen.HostHistoryInput) (none gen.HostHistoryResult, _ error) {
	from, to, err := m.period(in.Since, in.Until)
	if err != nil {
		return none, err
	}
	var subjects []string
	if pick.OrZero(in.Subject) != "" {
		subjects = []string{*in.Subject, unitname.Full(*in.Subject)}
	}
	coverage, buckets := m.Live.Recorded.Buckets(ctx, in.Metric, subjects, from, to)
	return classify.HostHistory(coverage, buckets, in), nil
}

func (m hostTools) HostIncidents(ctx context.Context, in gen.HostIncidentsInput) (none gen.HostIncidentsResult, _ error) {
	if pick.OrZero(in.ID) != "" {
		coverage, incident := m.Live.Recorded.Incident(ctx, *in.ID)
		return classify.HostIncidents(coverage, incident, in), nil
	}
	in.ID = nil // some clients send an empty text for an argument that they leave out
	from, to, err := m.period(in.Since, in.Until)
	if err != nil {
		return none, err
	}
	coverage, incidents := m.Live.Recorded.Incidents(ctx, from, to)
	muting := m.readSilences(ctx)
	return classify.WithSilences(classify.HostIncidents(coverage, incidents, in), muting, triage.MutedInWords(muting.Silences)), nil
}
