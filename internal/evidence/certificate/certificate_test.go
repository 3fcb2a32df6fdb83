package certificate

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestCertificate(t *testing.T) { Run(t, "Certificates") }

func asPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

var _ = Describe("A certificate's file", func() {
	var der []byte
	var certificate, key, otherKey string
	BeforeEach(func() {
		own, other := Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
		template := &x509.Certificate{DNSNames: []string{"shop.example"}, NotAfter: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)}
		der = Must(x509.CreateCertificate(rand.Reader, template, template, own.Public(), own))
		certificate, key, otherKey = asPEM("CERTIFICATE", der), asPEM("EC PRIVATE KEY", Must(x509.MarshalECPrivateKey(own))),
			asPEM("PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(other)))
	})
	readPair := func(certificate, key string) gen.Certificate {
		root := Tree(Files{"crt": certificate, "key": key})
		return read(context.Background(), &evidence.Files{Target: target.Local{}}, Wanted{File: root + "/crt", Key: root + "/key"})
	}
	const good = `{"gap": null, "names": ["shop.example"], "notAfter": "2026-05-01T00:00:00.000Z", "keyMatches": true}`

	It("reads the same however it was saved", func() {
		for how, save := range Encodings() {
			Expect(readPair(save(certificate), save(key))).To(golden.Have(good), how)
		}
		Expect(readPair(string(der), key)).To(golden.Have(good), "DER")
		Expect(readPair("Bag Attributes\n"+key+certificate, certificate+key)).To(golden.Have(good), "both in one file")
	})

	It("tells another's key from one that it cannot read", func() {
		Expect(readPair(certificate, otherKey)).To(golden.Have(`{"keyMatches": false}`))
		Expect(readPair(certificate, asPEM("ENCRYPTED PRIVATE KEY", []byte("x")))).To(golden.Have(`{"keyMatches": null}`))
		Expect(readPair(certificate, Absent)).To(golden.Have(`{"keyMatches": null}`))
	})

	It("says why it has no dates", func() {
		Expect(readPair(key, key)).To(golden.Have(`{"gap": "INVALID", "notAfter": null}`))
		Expect(readPair(Absent, key)).To(golden.Have(`{"gap": "MISSING"}`))
	})
})
