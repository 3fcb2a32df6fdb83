package toolset

import (
	"context"
	"log/slog"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// readSilences reads the host's silences. They are in this machine's store, so a host that has used up the call's time does not hide them.
func (s Sources) readSilences(ctx context.Context) gen.Muting {
	silences, err := s.Gate.OwnSilences(context.WithoutCancel(ctx))
	if err != nil {
		slog.Debug("the silences cannot be read", "error", err) // the answer says so
	}
	return gen.Muting{Silences: silences, Unreadable: err != nil}
}

// applySilences adds the silences to a poll's triage. While the audit log cannot be read, those that were last seen run their time.
func (p *Poller) applySilences(ctx context.Context, r gen.HostTriageResult) gen.HostTriageResult {
	muting, now := p.m.readSilences(ctx), stamp.At(p.m.localNow())
	if muting.Unreadable {
		muting.Silences = pick.Where(p.silences, func(s gen.Silence) bool { return s.Until.After(now.Time) })
	}
	p.silences = muting.Silences
	return triage.Muted(r, muting)
}
