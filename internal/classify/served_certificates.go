package classify

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// CoversHost reports whether a certificate's names hold a host's, or a wildcard for it.
func CoversHost(names []string, host string) bool {
	_, parent, _ := strings.Cut(host, ".")
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(name, host) || strings.EqualFold(name, "*."+parent)
	})
}

// Misnamed reports whether a served certificate is not for the public name that was asked for.
func Misnamed(served gen.ServedCertificate, host string) bool {
	return strings.Contains(host, ".") && !served.CoversName && !CoversHost(served.Names, host)
}

// siteEntry returns a site's entry. It checks what the site serves against its name, the clock and its file.
func (c certificateCheck) siteEntry(site gen.TLSSite) gen.HostCertificatesSites {
	entry, served := gen.HostCertificatesSites{Site: site.Endpoint, Server: site.Server.Name}, site.Certificate
	files := c.filesOf(site)
	if len(files) > 0 {
		entry.File = &files[0].Source
	}
	if served != nil {
		entry.DaysLeft = c.daysUntil(served.NotAfter)
		same := pick.First(files, func(file gen.Certificate) bool { return isServed(file, site) })
		if same.Source != "" {
			entry.File, entry.SameAsFile = &same.Source, new(true)
		} else {
			entry.Names, entry.Issuer = served.Names, &served.Issuer
		}
		if same.Source == "" && len(files) > 0 {
			entry.SameAsFile = new(false)
		}
	}
	status, problem := c.siteProblem(site, entry)
	if problem != "" {
		entry.Problem = c.concerns.add(status, site.Endpoint, problem)
	}
	keepsItsOwn := (site.Engine == gen.EngineCaddy && len(site.Files) == 0) || (site.Engine == gen.EngineTraefik && len(files) == 0)
	if keepsItsOwn && site.Host != "" {
		entry.Renewal = new(c.ownRenewal(site))
	}
	return entry
}

func isServed(file gen.Certificate, site gen.TLSSite) bool {
	return file.Fingerprint != nil && site.Certificate != nil && *file.Fingerprint == site.Certificate.Fingerprint
}

// filesOf gives the readable files of a site. Traefik and HAProxy pick from a pool, by the names inside.
func (c certificateCheck) filesOf(site gen.TLSSite) []gen.Certificate {
	pooled := site.Engine == gen.EngineTraefik || site.Engine == gen.EngineHaproxy
	return pick.Where(c.files, func(file gen.Certificate) bool {
		return file.Gap == nil && slices.Contains(site.Files, file.Source) &&
			(!pooled || isServed(file, site) || CoversHost(file.Names, site.Host))
	})
}

// siteProblem returns what is wrong with the certificate that a site serves. The status is HEALTHY for a remark that changes no
// verdict.
func (c certificateCheck) siteProblem(site gen.TLSSite, entry gen.HostCertificatesSites) (gen.Status, string) {
	served := site.Certificate
	switch {
	case site.Unplanned:
		return gen.StatusHealthy, "was not asked: it is not listening at an address of this host, or has no page that may be requested"
	case pick.OrZero(site.Gap) == gen.GapNotConfigured:
		return gen.StatusHealthy, "was not asked: the config turns its probe off"
	case site.Gap != nil:
		return gen.StatusUnknown, site.Gap.Meaning()
	case served == nil:
		return gen.StatusUnknown, "gave no certificate; host_triage says why"
	case site.Host == "" && len(site.Files) == 0: // a server's stand-in for names that it does not know
		return gen.StatusHealthy, ""
	case Misnamed(*served, site.Host) && (!served.SelfSigned || !pick.OrZero(entry.SameAsFile)):
		return gen.StatusCritical, "serves a certificate for " + phrase.List(served.Names)
	}
	// A request without a name may have reached another catch-all, whose file it then got.
	another := site.Host == "" && slices.ContainsFunc(c.files, func(file gen.Certificate) bool { return isServed(file, site) })
	differs := ""
	if entry.SameAsFile != nil && !*entry.SameAsFile && !another {
		differs = "is not the one in " + *entry.File + "; reload " + site.Server.Name + " if that file is new"
	}
	fault := CertificateFault(gen.Certificate{Issuer: served.Issuer, NotBefore: &served.NotBefore, NotAfter: &served.NotAfter}, c.now, c.t)
	switch {
	case fault.Kind != "" && differs != "":
		return statusOfFault(fault), "serves a certificate that " + fault.Summary + " and " + differs
	case differs != "":
		return gen.StatusWarning, "serves a certificate that " + differs
	case fault.Kind == "", fault.Kind == gen.FindingKindCertificateExpiring && pick.OrZero(entry.SameAsFile): // its file has said so
		return gen.StatusHealthy, ""
	}
	return statusOfFault(fault), "serves a certificate that " + fault.Summary
}

// ownRenewal describes the renewal of a certificate that Caddy or Traefik gets and keeps itself. The start of its validity is when
// that last worked.
func (c certificateCheck) ownRenewal(site gen.TLSSite) gen.Renewal {
	renewal, served := gen.Renewal{By: gen.RenewalTool(site.Engine)}, pick.OrZero(site.Certificate)
	switch {
	case site.Failure != nil && (site.Failure.At.After(served.NotBefore.Time) || served.SelfSigned):
		renewal.Last = site.Failure
		c.concerns.add(gen.StatusWarning, site.Endpoint, failedRenewal(*site.Failure))
	case site.Certificate == nil:
	case served.SelfSigned:
		renewal.By = gen.RenewalToolNothing
	default:
		renewal.Last = &gen.RenewalAttempt{At: served.NotBefore, Outcome: gen.RenewalOutcomeRenewed}
		if pastRenewal(served.NotBefore.Time, served.NotAfter.Time, c.now) {
			renewal.Note = c.concerns.add(gen.StatusWarning, site.Endpoint, "should have been renewed by now; see the log of "+site.Server.Name)
		}
	}
	return renewal
}
