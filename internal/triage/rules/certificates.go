package rules

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// certificateFiles finds the certificates on disk that have expired, soon will, or do not match their key.
func certificateFiles(g *topology.Graph) (found []*Finding) {
	for _, c := range g.Certificates.Certificates {
		if f := certificateFinding(g, c); f != nil && !isRetiredCertificate(g, c, f) {
			found = append(found, f)
		}
	}
	return found
}

func certificateFinding(g *topology.Graph, c gen.Certificate) *Finding {
	fault := classify.CertificateFault(c, g.Now, g.Thresholds)
	if c.Gap != nil || fault.Kind == "" {
		return nil
	}
	step := next.Tool(gen.HostCertificatesName)
	if strings.HasPrefix(c.Source, "/etc/letsencrypt/") {
		step = next.Command("sudo certbot renew --dry-run")
	}
	f := newFinding(fault.Kind, fault.Severity, topology.CertificateSubject(c.Source), "The certificate "+c.Source+" "+fault.Summary+".", step)
	if len(c.Names) > 0 {
		f.fact("For " + phrase.List(c.Names))
	}
	if c.UsedBy != nil {
		f.fact("Used by " + *c.UsedBy)
	}
	return f.since(stamp.OrZero(fault.Since))
}

// isRetiredCertificate reports whether an expired certificate in certbot's folder belongs to no site, on a host whose sites are known. One
// that is about to expire is still being renewed for something, such as a mail server.
func isRetiredCertificate(g *topology.Graph, c gen.Certificate, f *Finding) bool {
	hasTLS := func(s *topology.Site) bool { return len(s.Config.Certificates) > 0 }
	isFor := func(s *topology.Site) bool { return s.Host != "" && classify.CoversHost(c.Names, s.Host) }
	return c.Origin == gen.CertificateOriginCertbot && c.UsedBy == nil && f.Kind == gen.FindingKindCertificateExpired &&
		slices.ContainsFunc(g.Sites, hasTLS) && !slices.ContainsFunc(g.Sites, isFor)
}

// servedCertificates compares the certificate that each site served with the site's name, and with the file that its config names.
func servedCertificates(g *topology.Graph) (found []*Finding) {
	for _, site := range g.Sites {
		if f := servedFault(g, site); f != nil {
			found = append(found, f)
		}
	}
	return found
}

// servedFault returns the finding about the certificate that a site served, or nil if that is in order.
func servedFault(g *topology.Graph, site *topology.Site) *Finding {
	served, endpoint := servedCertificate(site)
	if served == nil {
		return nil
	}
	files := configuredCertificates(g, site)
	onDisk := pick.First(files, func(c gen.Certificate) bool { return c.NotAfter != nil && *c.NotAfter == served.NotAfter })
	f := certificateFinding(g, gen.Certificate{
		Source: endpoint, Origin: gen.CertificateOriginService, Names: served.Names, Issuer: served.Issuer,
		NotBefore: &served.NotBefore, NotAfter: &served.NotAfter,
	})
	renewed := pick.First(files, func(c gen.Certificate) bool {
		return stamp.OrZero(c.NotAfter).After(served.NotAfter.Time) && certificateFinding(g, c) == nil
	})
	misnamed := classify.Misnamed(*served, site.Host)
	switch {
	case misnamed && (!served.SelfSigned || onDisk.Source == "") && site.Server != nil:
		summary := named(site.Server.Subject) + " serves " + site.Host + " with the wrong certificate: one for " + phrase.List(served.Names) + "."
		f = newFinding(gen.FindingKindCertificateWrongName, critical, site.Server.Subject, summary, next.Tool(gen.HostCertificatesName))
		f.Sites = []gen.Subject{site.Subject}
		if onDisk.Source != "" {
			f.fact("It is " + onDisk.Source + ", which " + site.Config.Source + " names")
		}
	case f == nil && site.Server != nil && lacksChain(served, site):
		summary := named(site.Server.Subject) + " serves the certificate of " + site.Name +
			" without the intermediate certificate of its issuer, so many clients refuse it."
		f = newFinding(gen.FindingKindCertificateChainIncomplete, warning, site.Server.Subject, summary, next.Tool(gen.HostCertificatesName))
		f.fact("It needs the full chain, such as certbot's fullchain.pem" + whereSet(site.Config.Source))
	case f == nil, site.Host == "" && site.Server != nil && files == nil:
		return nil
	case onDisk.Source != "":
		return certificateFinding(g, onDisk)
	case renewed.Source != "":
		state := classify.CertificateFault(gen.Certificate{NotBefore: &served.NotBefore, NotAfter: &served.NotAfter}, g.Now, g.Thresholds)
		f.Kind = gen.FindingKindCertificateNotLoaded
		f.Subject = site.Server.Subject
		f.Sites = []gen.Subject{site.Subject}
		f.Next = reload(site.Server)
		f.Summary = renewed.Source + " was renewed, but " + site.Server.Name +
			" has not been reloaded: it serves the old certificate, which " + state.Summary + "."
	}
	return f
}

// lacksChain reports whether a public authority's certificate came without its intermediates. A private authority may sign with its
// root, and needs no chain.
func lacksChain(served *gen.ServedCertificate, site *topology.Site) bool {
	certbotsLeaf := slices.ContainsFunc(site.Config.Certificates, func(pair gen.KeyPair) bool {
		return strings.HasPrefix(pair.Certificate, "/etc/letsencrypt/") && strings.HasSuffix(pair.Certificate, "/cert.pem")
	})
	return served.Alone && !served.SelfSigned && site.Host != "" && (served.NamesIssuer || certbotsLeaf)
}

func servedCertificate(site *topology.Site) (_ *gen.ServedCertificate, endpoint string) {
	for _, route := range site.Routes {
		for _, v := range route.Visits {
			if v.Probe == nil || v.Probe.Certificate == nil || v.Request.Wire != gen.WireHTTPS {
				continue
			}
			if u, err := url.Parse(v.Request.URL); err == nil {
				return v.Probe.Certificate, u.Hostname() + ":" + cmp.Or(u.Port(), "443")
			}
		}
	}
	return nil, ""
}

// configuredCertificates returns the certificates that a site's config names, as they are on disk.
func configuredCertificates(g *topology.Graph, site *topology.Site) (files []gen.Certificate) {
	for _, pair := range site.Config.Certificates {
		source := cmp.Or(site.Server.HostPath(pair.Certificate), pair.Certificate)
		isRead := func(c gen.Certificate) bool { return c.Source == source && c.Gap == nil }
		files = append(files, pick.Where(g.Certificates.Certificates, isRead)...)
	}
	return files
}
