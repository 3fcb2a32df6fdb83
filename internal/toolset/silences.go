package toolset

import (
	"context"
	"log/slog"
	"slices"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// muting reads the host's silences. They are in this machine's store, so a host that has used up the call's time does not hide them.
func (s Sources) muting(ctx context.Context) gen.Muting {
	silences, err := s.Gate.OwnSilences(context.WithoutCancel(ctx))
	if err != nil {
		slog.Debug("the silences cannot be read", "error", err) // the answer says so
	}
	return gen.Muting{Silences: silences, Unreadable: err != nil}
}

// withSilences adds what is muted now. An incident keeps its own mark only while its silence is in force.
func (s Sources) withSilences(ctx context.Context, r gen.HostIncidentsResult) gen.HostIncidentsResult {
	muting := s.muting(ctx)
	if muting.Unreadable {
		r.Summary += " What is muted now is not known, since the audit log cannot be read."
		return r
	}
	r.Muted, r.Summary = muting.Silences, r.Summary+triage.MutedInWords(muting.Silences)
	for i, incident := range r.Incidents {
		if !slices.ContainsFunc(r.Muted, func(s gen.Silence) bool { return s.ID == pick.OrZero(incident.Muted).ID }) {
			r.Incidents[i].Muted = nil
		}
	}
	return r
}

// muted adds the silences to a poll's triage. While the audit log cannot be read, those that were last seen run their time.
func (p *Poller) muted(ctx context.Context, r gen.HostTriageResult) gen.HostTriageResult {
	muting, now := p.m.muting(ctx), stamp.At(p.m.here())
	if muting.Unreadable {
		muting.Silences = pick.Where(p.silences, func(s gen.Silence) bool { return s.Until.After(now.Time) })
	}
	p.silences = muting.Silences
	return triage.Muted(r, muting)
}
