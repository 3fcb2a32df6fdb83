// Package certificate reads the dates of TLS certificates, from files and from the endpoints that the config names.
package certificate

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/redact"
	"guardian/internal/stamp"
)

// A Wanted is a certificate to read: a file, with its key if that is known, or an endpoint.
type Wanted struct {
	File, Key, Endpoint string
	Name                string // to show for a file that is reached by another path, as a container's is
	Origin              gen.CertificateOrigin
	UsedBy              *string
}

func (w Wanted) source() string { return cmp.Or(w.Name, w.File, w.Endpoint) }

const certbotDir = "/etc/letsencrypt/live"

// ReadAll adds certbot's certificates to those that are wanted, and reads each once.
func ReadAll(ctx context.Context, files *evidence.Files, wanted []Wanted) (all gen.Certificates) {
	found, err := files.Glob(ctx, certbotDir+"/*/fullchain.pem")
	for _, file := range found {
		wanted = append(wanted, Wanted{File: file, Key: path.Dir(file) + "/privkey.pem", Origin: gen.CertificateOriginCertbot})
	}
	var distinct []Wanted
	for _, w := range wanted {
		i := slices.IndexFunc(distinct, func(d Wanted) bool {
			return d.source() == w.source() && (d.Key == w.Key || d.Key == "" || w.Key == "" || d.File != w.File)
		})
		if i < 0 {
			distinct = append(distinct, w)
		} else {
			distinct[i].Key = cmp.Or(distinct[i].Key, w.Key)
			distinct[i].UsedBy = cmp.Or(distinct[i].UsedBy, w.UsedBy)
		}
	}
	all.Certificates, _ = evidence.Each(ctx, distinct, limit.CertificatesAtOnce,
		func(ctx context.Context, w Wanted) (gen.Certificate, error) { return read(ctx, files, w), nil })
	if err != nil {
		unlisted := gen.Certificate{Source: certbotDir, Origin: gen.CertificateOriginCertbot, Gap: evidence.GapIf(err)}
		all.Certificates = append(all.Certificates, unlisted)
	}
	return all
}

func read(ctx context.Context, files *evidence.Files, w Wanted) gen.Certificate {
	var (
		leaf *x509.Certificate
		err  error
	)
	if w.File != "" {
		leaf, err = fromFile(ctx, files, w.File)
	} else {
		leaf, err = fromEndpoint(ctx, files, w.Endpoint)
	}
	c := gen.Certificate{Source: redact.Line(w.source()), Origin: w.Origin, UsedBy: w.UsedBy, Gap: evidence.GapIf(err)}
	if err != nil {
		return c
	}
	names := leaf.DNSNames
	if names == nil {
		names = []string{leaf.Subject.CommonName}
	}
	for _, name := range names[:min(len(names), limit.CertificateNames)] {
		c.Names = append(c.Names, redact.Line(name))
	}
	c.Issuer = redact.Line(cmp.Or(strings.Join(leaf.Issuer.Organization, ", "), leaf.Issuer.CommonName))
	c.NotBefore, c.NotAfter = new(stamp.At(leaf.NotBefore)), new(stamp.At(leaf.NotAfter))
	c.Fingerprint = new(evidence.Fingerprint(leaf.Raw))
	if w.Key != "" {
		c.KeyMatches = matches(leaf, publicKey(ctx, files, w.Key))
	}
	return c
}

// firstBlock returns the bytes of the first PEM block whose type has the given ending. A file without one is taken to be DER.
func firstBlock(content []byte, ending string) []byte {
	text, _ := document.ToUTF8(content)
	for block, rest := pem.Decode(bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, ending) {
			return block.Bytes
		}
	}
	return content
}

func fromFile(ctx context.Context, files *evidence.Files, file string) (*x509.Certificate, error) {
	content, err := files.Certificates(ctx, file)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(firstBlock(content, "CERTIFICATE"))
	if err != nil {
		return nil, &document.Error{Problem: "holds no certificate"}
	}
	return leaf, nil
}

// publicKey returns the public half of a private key, or nil if that cannot be read or parsed, as when it is encrypted.
func publicKey(ctx context.Context, files *evidence.Files, file string) crypto.PublicKey {
	content, err := files.Key(ctx, file)
	if err != nil {
		return nil
	}
	if public, err := x509.ParsePKIXPublicKey(firstBlock(content, "PUBLIC KEY")); err == nil {
		return public
	}
	der := firstBlock(content, "PRIVATE KEY")
	key, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		key, err = x509.ParsePKCS1PrivateKey(der)
	}
	if err != nil {
		key, err = x509.ParseECPrivateKey(der)
	}
	if signer, canSign := key.(crypto.Signer); err == nil && canSign {
		return signer.Public()
	}
	return nil
}

// matches reports whether a key is the certificate's. It returns nil if that cannot be told.
func matches(leaf *x509.Certificate, key crypto.PublicKey) *bool {
	public, known := leaf.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
	if key == nil || !known {
		return nil
	}
	return new(public.Equal(key))
}

// fromEndpoint returns the certificate that an endpoint presents, and sends nothing after the handshake. It verifies nothing,
// since an invalid certificate is what it looks for.
func fromEndpoint(ctx context.Context, files *evidence.Files, endpoint string) (*x509.Certificate, error) {
	if err := files.Target.Reach(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit.CertificateHandshakeTimeout)
	defer cancel()
	conn, err := files.Target.Dial(ctx, "tcp", endpoint)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	host, _, _ := net.SplitHostPort(endpoint)
	client := tls.Client(conn, &tls.Config{ServerName: host, InsecureSkipVerify: true})
	defer func() { _ = client.Close() }()
	if err := client.HandshakeContext(ctx); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return client.ConnectionState().PeerCertificates[0], nil
}
