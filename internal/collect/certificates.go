package collect

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/evidence/certificate"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// Certificates reads those that the config names and those that workloads use, and asks each TLS site for the one that it serves.
// The sites' failures are not yet redacted.
func (c *Collector) Certificates(ctx context.Context) (Result, []gen.TLSSite) {
	l := &loader{Collector: c}
	l.survey(ctx, evidence.Start(ctx, c.Processes.Read))
	wanted := l.wantedCertificates(ctx)
	files := evidence.Start(ctx, func(ctx context.Context) gen.Certificates { return c.readCertificates(ctx, wanted) })
	sites := l.askTLSSites(ctx)
	l.scene.Certificates = files()
	return l.result(), sites
}

// UnseenSites returns the sources and configs that could not be read, and may hold sites.
func (r Result) UnseenSites() []gen.Omission {
	g := r.loader().graph()
	return proxyOmissions(g, g.Sites)
}

// readCertificates reads those of the config and of its checks, and then those that workloads use.
func (c *Collector) readCertificates(ctx context.Context, used []certificate.Wanted) gen.Certificates {
	var wanted []certificate.Wanted
	for _, named := range c.Settings.Triage.Certificates {
		wanted = append(wanted, certificate.Wanted{
			File: named.File, Key: named.Key, Endpoint: named.Endpoint, Origin: gen.CertificateOriginConfig,
		})
	}
	for _, check := range c.Settings.Checks {
		if address, _ := url.Parse(pick.OrZero(check.HTTP)); address.Scheme == "https" { // the config has parsed it
			endpoint := net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443"))
			wanted = append(wanted, certificate.Wanted{Endpoint: endpoint, Origin: gen.CertificateOriginConfig})
		}
	}
	return certificate.ReadAll(ctx, c.Files, append(wanted, used...))
}

// wantedCertificates lists the certificates that workloads use. A container's file is named by the host's path for it, if it
// has one.
func (l *loader) wantedCertificates(ctx context.Context) (wanted []certificate.Wanted) {
	for _, m := range l.workloads {
		if m.Workload == nil || (m.container != nil && !l.hasContainerLog(m)) {
			continue
		}
		pairs := slices.Clip(m.Certificates)
		for _, site := range pick.OrZero(m.Proxy).Sites {
			pairs = append(pairs, site.Certificates...)
		}
		place := &topology.Workload{Within: l.containerOf(m)}
		for _, pair := range pick.Distinct(pairs) {
			name := cmp.Or(place.HostPath(pair.Certificate), pair.Certificate)
			w := certificate.Wanted{Name: name, Origin: gen.CertificateOriginService, UsedBy: &m.Name}
			w.File, _ = m.view.OnHost(ctx, pair.Certificate) // a stopped container's own file is out of reach
			if pair.Key != "" {
				w.Key, _ = m.view.OnHost(ctx, pair.Key)
			}
			if w.File != "" {
				wanted = append(wanted, w)
			}
		}
	}
	return wanted
}

// containerOf returns the container that a workload is or runs in, or nil.
func (l *loader) containerOf(m *mappedWorkload) *gen.Container {
	if m.program != nil && m.program.Under != nil {
		m = l.workload(*m.program.Under)
	}
	if m.container == nil {
		return nil
	}
	return &m.container.Container
}
