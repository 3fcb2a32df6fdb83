package classify

import (
	"strings"

	"guardian/gen"
)

func (t *triage) judgeCertificates(certificates gen.Certificates) {
	for _, c := range certificates.Certificates {
		if c.Gap != nil {
			t.missed("certificate "+c.Source, unread(*c.Gap), c.Origin == gen.CertificateOriginConfig)
		} else if fault := certificateFault(c, t.now, t.Thresholds); fault.Kind != "" {
			next := callPlain(gen.HostCertificatesName)
			if strings.HasPrefix(c.Source, "/etc/letsencrypt/") {
				next = command("sudo certbot renew --dry-run")
			}
			f := t.add(fault.Kind, fault.Severity, subject(gen.SubjectTypeCertificate, c.Source), "The certificate "+c.Source+" "+fault.Summary+".", next)
			if f.since(parseTime(fault.Since)); len(c.Names) > 0 {
				f.fact("For " + inWords(c.Names))
			}
			if c.UsedBy != nil {
				f.fact(usedBy(*c.UsedBy))
			}
		}
	}
}

func usedBy(unit string) string { return "Used by " + unit }
