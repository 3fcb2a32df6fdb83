package classify

import (
	"path"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/measure"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// CertificateFault returns what is wrong with a certificate, as a finding whose summary is worded to follow the certificate's name.
// The finding has no kind if the certificate is fine.
func CertificateFault(c gen.Certificate, now time.Time, t gen.Thresholds) gen.Finding {
	from, until := stamp.OrZero(c.NotBefore), stamp.OrZero(c.NotAfter)
	left := until.Sub(now)
	invalid := gen.Finding{Kind: gen.FindingKindCertificateExpired, Severity: CriticalIf(c.Origin != gen.CertificateOriginCertbot)}
	warning := func(kind gen.FindingKind, summary string) gen.Finding {
		return gen.Finding{Kind: kind, Severity: gen.FindingSeverityWarning, Summary: summary}
	}
	switch {
	case c.KeyMatches != nil && !*c.KeyMatches:
		return warning(gen.FindingKindCertificateKeyMismatch, "does not match its private key")
	case c.NotAfter == nil:
	case left < 0:
		invalid.Summary, invalid.Since = "expired "+phrase.Elapsed(-left)+" ago", c.NotAfter
		return invalid
	case now.Before(from):
		invalid.Summary = "is not valid for another " + phrase.Elapsed(from.Sub(now))
		return invalid
	case measure.Decimal(left.Hours()/24) < t.CertificateDays && (!mayBeShortLived(c.Issuer) || pastRenewal(from, until, now)):
		return warning(gen.FindingKindCertificateExpiring, "expires in "+phrase.Elapsed(left))
	}
	return gen.Finding{}
}

// mayBeShortLived reports whether an issuer's certificates can be valid for less time than the threshold.
func mayBeShortLived(issuer string) bool {
	return strings.Contains(issuer, "Let's Encrypt") || strings.HasPrefix(issuer, "Caddy Local Authority")
}

// pastRenewal reports whether a certificate has less of its life left than an ACME client would leave it.
func pastRenewal(from, until, now time.Time) bool {
	return until.Sub(now) < until.Sub(from)/100*limit.CertificateLifeLeftPercent
}

// HostCertificates judges each certificate as triage does, and then what sites serve and what renews it.
func HostCertificates(clock gen.Clock, found gen.Certificates, renewals gen.Renewals,
	jobs gen.Jobs, t gen.Thresholds) gen.HostCertificatesResult {
	r := gen.NewHostCertificatesResult(t)
	c := certificateCheck{Renewals: renewals, files: found.Certificates, jobs: jobs,
		now: clock.Now.Time, t: t, concerns: concerns{}}
	r.Certificates = pick.Each(found.Certificates, c.fileEntry)
	r.Sites = pick.Each(renewals.Sites, c.siteEntry)
	slices.SortStableFunc(r.Certificates, func(a, b gen.HostCertificatesCertificates) int {
		return stamp.Compare(pick.OrZero(a.NotAfter), pick.OrZero(b.NotAfter))
	})
	r.Sites = slices.Concat(
		pick.Where(r.Sites, func(s gen.HostCertificatesSites) bool { return s.Problem != nil }),
		pick.Where(r.Sites, func(s gen.HostCertificatesSites) bool { return s.Problem == nil }))
	for _, unseen := range renewals.UnseenSites {
		c.concerns.add(gen.StatusUnknown, "Some sites may be missing:", unseen.What+" "+unseen.Gap.Meaning())
	}
	r.Status, r.Summary = c.concerns.worst()
	if r.Status == gen.StatusHealthy {
		r.Status, r.Summary = healthyCertificatesVerdict(r)
	}
	r.Omitted = capList(&r.Certificates, limit.CertificatesListed)
	r.SitesOmitted = unlessZero(capList(&r.Sites, limit.CertificatesListed))
	return r
}

// A certificateCheck is the evidence of one call, and the concerns that it has raised so far.
type certificateCheck struct {
	gen.Renewals
	files    []gen.Certificate
	jobs     gen.Jobs
	now      time.Time
	t        gen.Thresholds
	concerns concerns
}

// fileEntry returns the entry of a certificate's file, and records its concerns.
func (c certificateCheck) fileEntry(file gen.Certificate) gen.HostCertificatesCertificates {
	entry := gen.HostCertificatesCertificates{Certificate: file}
	if file.Gap != nil {
		entry.Problem = c.concerns.add(gen.StatusUnknown, file.Source, file.Gap.Meaning())
	} else if fault := CertificateFault(file, c.now, c.t); fault.Kind != "" {
		entry.Problem = c.concerns.add(statusOfFault(fault), file.Source, fault.Summary)
	}
	if file.NotAfter != nil {
		entry.DaysLeft = c.daysUntil(*file.NotAfter)
	}
	if file.Gap == nil && path.IsAbs(file.Source) {
		entry.Renewal = new(c.renewalOf(file))
	}
	return entry
}

func statusOfFault(fault gen.Finding) gen.Status {
	return gen.Status(strings.ToUpper(string(fault.Severity)))
}

func (c certificateCheck) daysUntil(moment stamp.Time) *float64 {
	return measure.OneDecimal(new(moment.Sub(c.now).Hours() / 24))
}

// healthyCertificatesVerdict returns the status and summary of a result that has raised no concern.
func healthyCertificatesVerdict(r gen.HostCertificatesResult) (gen.Status, string) {
	valid, unasked := len(r.Certificates), 0
	for _, site := range r.Sites {
		if site.DaysLeft == nil {
			unasked++
		} else if !pick.OrZero(site.SameAsFile) {
			valid++
		}
	}
	status, summary := gen.StatusHealthy, phrase.Count(valid, "certificate is", "certificates are")+" valid."
	if valid == 0 {
		status, summary = gen.StatusUnavailable, "No certificate was found. List files and endpoints under triage.certificates in the config."
	}
	var unrenewed []string
	for _, c := range r.Certificates {
		if pick.OrZero(c.Renewal).By == gen.RenewalToolNothing {
			unrenewed = append(unrenewed, c.Source)
		}
	}
	if unrenewed != nil {
		summary += " Nothing renews " + phrase.FirstFew(pick.Distinct(unrenewed)) + ", as far as Guardian can see."
	}
	if unasked > 0 {
		summary += " " + phrase.Count(unasked, "site was", "sites were") + " not asked for the one in use."
	}
	return status, summary
}
