package collect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/topology"
)

// askTLSSites sends one of the map's probes to each site that speaks TLS, and no other.
func (l *loader) askTLSSites(ctx context.Context) (sites []gen.TLSSite) {
	g := l.graph()
	var plan []topology.Request
	for _, site := range g.Sites {
		visit := tlsVisit(site)
		if visit != nil && !slices.ContainsFunc(plan, func(r topology.Request) bool { return r.Key() == visit.Request.Key() }) {
			plan = append(plan, visit.Request)
		}
	}
	g = l.sendProbes(ctx, g, plan)
	if slices.ContainsFunc(g.Sites, getsOwnCertificates) {
		l.readLogs(ctx, g)
		g = l.graph()
	}
	for _, site := range g.Sites {
		entrance := pick.First(site.Entrances, func(e *topology.Entrance) bool { return e.Wire == gen.WireHTTPS })
		if entrance != nil && site.Server != nil {
			sites = append(sites, describeTLSSite(site, entrance))
		}
	}
	return sites
}

func tlsVisit(site *topology.Site) *topology.Visit {
	for _, route := range site.Routes {
		if visit := pick.First(route.Visits, func(v *topology.Visit) bool { return v.Request.Wire == gen.WireHTTPS }); visit != nil {
			return visit
		}
	}
	return nil
}

func getsOwnCertificates(site *topology.Site) bool {
	return site.Server != nil && site.Host != "" && (site.Server.Engine == gen.EngineCaddy || site.Server.Engine == gen.EngineTraefik)
}

func describeTLSSite(site *topology.Site, entrance *topology.Entrance) gen.TLSSite {
	s := gen.TLSSite{
		Endpoint: redact.Line(fmt.Sprint(cmp.Or(site.Host, pick.Last(site.Config.Names), "*"), ":", entrance.Public)),
		Host:     site.Host, Server: site.Server.Subject, Engine: site.Server.Engine, Unplanned: true,
	}
	for _, pair := range site.Config.Certificates {
		s.Files = append(s.Files, redact.Line(cmp.Or(site.Server.HostPath(pair.Certificate), pair.Certificate)))
	}
	if visit := tlsVisit(site); visit != nil && visit.Probe != nil {
		s.Unplanned = false
		s.Gap = visit.Probe.Gap
		s.Certificate = visit.Probe.Certificate
	}
	if getsOwnCertificates(site) {
		s.Failure = acmeFailure(site)
	}
	return s
}

// acmeFailure returns the latest error in which Caddy or Traefik says that it could not get a site's certificate.
func acmeFailure(site *topology.Site) *gen.RenewalAttempt {
	marks := []string{"could not get certificate", "tls.obtain", "tls.renew", "unable to obtain acme", "error renewing"}
	for _, e := range slices.Backward(site.Server.Log) {
		text := strings.TrimSpace(e.Message + " " + e.Detail)
		lower := strings.ToLower(text)
		names := strings.FieldsFunc(lower, func(r rune) bool { return strings.ContainsRune(` "\[]{}(),:=/`, r) })
		isAboutACME := slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(lower, mark) })
		if e.Level == gen.JournalEntryLevelError && isAboutACME && slices.Contains(names, site.Host) {
			return &gen.RenewalAttempt{At: e.Time, Outcome: gen.RenewalOutcomeFailed, Error: &text}
		}
	}
	return nil
}
