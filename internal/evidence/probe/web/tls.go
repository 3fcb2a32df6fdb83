package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/evidence/probe"
	"guardian/internal/stamp"
)

// tlsConfig returns a config that accepts any certificate. It reports the certificate as soon as that comes, since the handshake may
// still fail.
func tlsConfig(host string, report func(*gen.ServedCertificate)) *tls.Config {
	var suites []uint16
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		suites = append(suites, suite.ID)
	}
	return &tls.Config{
		ServerName: host, // crypto/tls does not send an IP address
		// Nothing secret is sent, and a server with old settings is not down.
		InsecureSkipVerify: true,
		MinVersion:         tls.VersionTLS10,
		CipherSuites:       suites,
		VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) > 0 {
				served := describeCertificate(state.PeerCertificates[0], host)
				served.Alone = len(state.PeerCertificates) == 1
				report(served)
			}
			return nil
		},
	}
}

// describeCertificate returns the facts of a certificate that was served for a host. Without alternative names, it uses the common
// name.
func describeCertificate(certificate *x509.Certificate, host string) *gen.ServedCertificate {
	var names []string
	for _, name := range certificate.DNSNames {
		names = append(names, probe.OneLine(name))
	}
	for _, address := range certificate.IPAddresses {
		names = append(names, address.String())
	}
	if names == nil && certificate.Subject.CommonName != "" {
		names = []string{probe.OneLine(certificate.Subject.CommonName)}
	}
	return &gen.ServedCertificate{
		Names:       names[:min(len(names), limit.ProbeCertificateNames)],
		Issuer:      probe.OneLine(cmp.Or(certificate.Issuer.CommonName, strings.Join(certificate.Issuer.Organization, ", "))),
		NotBefore:   stamp.At(certificate.NotBefore),
		NotAfter:    stamp.At(certificate.NotAfter),
		Fingerprint: evidence.Fingerprint(certificate.Raw),
		CoversName:  certificate.VerifyHostname(host) == nil,
		SelfSigned:  isSelfSigned(certificate),
		NamesIssuer: len(certificate.IssuingCertificateURL) > 0,
	}
}

func isSelfSigned(certificate *x509.Certificate) bool {
	if !bytes.Equal(certificate.RawIssuer, certificate.RawSubject) {
		return false
	}
	return len(certificate.AuthorityKeyId) == 0 || bytes.Equal(certificate.AuthorityKeyId, certificate.SubjectKeyId)
}

// handshakeFailed returns the reply for a failed handshake. If the deadline passed or the link to the host broke, it returns the
// error instead.
func handshakeFailed(ctx context.Context, err error) (gen.Reply, error) {
	if ctx.Err() != nil || evidence.GapOf(err) == gen.GapUnreachable {
		return gen.Reply{}, err
	}
	said := "the server hung up during the TLS handshake"
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		said = "the server does not speak TLS on this port"
	} else if strings.Contains(err.Error(), "tls: ") {
		said = probe.OneLine(err.Error())
	}
	return gen.Reply{Outcome: gen.ReplyOutcomeHandshake, Said: said}, nil
}

// isAlert reports whether the server ended TLS with an alert.
func isAlert(err error) bool {
	failed, is := errors.AsType[*net.OpError](err)
	return is && failed.Op == "remote error"
}
