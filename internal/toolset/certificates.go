package toolset

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/evidence/renewal"
	"guardian/internal/redact"
	"guardian/internal/topology"
)

func (m hostTools) HostCertificates(ctx context.Context, in gen.HostCertificatesInput) (gen.HostCertificatesResult, error) {
	return sharedCall(ctx, m.Sources, gen.HostCertificatesName, in, m.listCertificates)
}

func (m hostTools) listCertificates(ctx context.Context, _ gen.HostCertificatesInput) (gen.HostCertificatesResult, error) {
	jobs := evidence.Start(ctx, m.readJobs)
	look, sites := m.Live.collector.Certificates(ctx)
	renewals := renewal.Read(ctx, renewal.Known{
		Files: m.Live.files, Certificates: look.Certificates.Certificates, Jobs: jobs().Jobs.Jobs, Containers: look.Containers.Containers,
	})
	renewals.Sites, renewals.UnseenSites = sites, look.UnseenSites()
	screen := m.triageScreen(ctx, look)
	clean := func(from gen.Subject, attempt *gen.RenewalAttempt) {
		switch {
		case attempt == nil || attempt.Error == nil:
		case screen.Withholds(from):
			attempt.Error = new("its log is on the deny list")
		default:
			attempt.Error = new(redact.Shorten(screen.Clean(from, *attempt.Error), limit.RenewalErrorLength))
		}
	}
	for _, site := range renewals.Sites {
		clean(site.Server, site.Failure)
	}
	for _, renewer := range renewals.Renewers {
		clean(topology.UnitSubject("certbot.service"), renewer.Last)
	}
	return classify.HostCertificates(m.clock(), look.Certificates, renewals, jobs().Jobs, m.thresholds), nil
}
