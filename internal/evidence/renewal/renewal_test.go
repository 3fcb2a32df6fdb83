package renewal

import (
	"context"
	"path"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

func TestRenewal(t *testing.T) { testkit.Run(t, "Renewal") }

const (
	webroot = "version = 2.1.0\n[renewalparams]\nauthenticator = webroot\n[[webroot_map]]\nshop.example = /srv\n"
	acme    = "Le_Domain='shop.example'\nLe_CertCreateTime='1767225600'\nLe_NextRenewTime='1772323200'\n" +
		"Le_RealFullChainPath='/etc/ssl/shop.pem'\n"
	failed = `2026-02-27 03:00:00,100:DEBUG:certbot._internal.main:Arguments: ['-q']
2026-02-27 03:00:00,200:DEBUG:certbot._internal.display.obj:Notifying user: Processing /etc/letsencrypt/renewal/blog.conf
2026-02-27 03:00:00,300:DEBUG:certbot._internal.display.obj:Notifying user: Certificate not yet due for renewal
2026-02-27 03:00:09,000:ERROR:certbot._internal.renewal:Failed to renew certificate shop with error: Some challenges have failed.
Traceback (most recent call last):
`
)

func renewersOf(files testkit.Files, host Known) []gen.Renewer {
	host.Files, host.Root = &evidence.Files{Target: target.Local{}}, testkit.Tree(files)
	return Read(context.Background(), host).Renewers
}

var _ = Describe("certbot", func() {
	DescribeTable("has the latest real attempt of its logs",
		func(later string, want gen.RenewalOutcome) {
			found := renewersOf(testkit.Files{
				"etc/letsencrypt/renewal/blog.conf": webroot, "etc/letsencrypt/renewal/shop.conf": webroot,
				certbotLog[1:] + ".1": failed, certbotLog[1:]: later,
			}, Known{})
			Expect(found).To(HaveExactElements(HaveField("Last.Outcome", gen.RenewalOutcomeNotDue), HaveField("Last.Outcome", want)))
		},
		Entry("a failure", "", gen.RenewalOutcomeFailed),
		Entry("a success after it",
			"2026-02-28 03:00:09,000:DEBUG:certbot.storage:Writing certificate to /etc/letsencrypt/archive/shop/cert2.pem.\n",
			gen.RenewalOutcomeRenewed),
		Entry("not a dry run", "2026-02-28 03:00:00,000:DEBUG:certbot.main:Arguments: ['--dry-run']\n"+
			"2026-02-28 03:00:09,000:DEBUG:certbot.storage:Writing certificate to /etc/letsencrypt/archive/shop/cert2.pem.\n",
			gen.RenewalOutcomeFailed),
	)

	It("is found in a job's script, and not in its comments", func() {
		found := renewersOf(testkit.Files{
			"etc/letsencrypt/renewal/shop.conf": webroot, "opt/a": "#!/bin/sh\ncertbot -q renew\n", "opt/b": "#!/bin/sh\n# certbot renew\n",
		}, Known{Jobs: []gen.ScheduledJob{{Name: "a", Command: "nice /opt/a"}, {Name: "b", Command: "/opt/b"}}})
		Expect(found).To(ConsistOf(HaveField("Jobs", []string{"a"})))
	})

	It("is found in a container", func() {
		found := renewersOf(testkit.Files{"srv/le/renewal/shop.conf": webroot}, Known{
			Certificates: []gen.Certificate{{Source: "/srv/le/live/shop/fullchain.pem"}},
			Containers: []gen.Container{{Name: "renew", Image: "certbot/certbot", State: "running",
				Mounts: []gen.ContainerMounts{{Source: "/srv/le"}}}},
		})
		Expect(found).To(ConsistOf(HaveField("Container", "renew")))
	})
})

var _ = It("Renewal configs read the same however they were saved", func() {
	for name, save := range testkit.Encodings() {
		found := renewersOf(testkit.Files{
			"etc/letsencrypt/renewal/shop.conf":           save("[renewalparams]\nauthenticator = manual\n"),
			"opt/acme/shop.example_ecc/shop.example.conf": save(acme), "opt/acme/shop.example_ecc/shop.example.csr.conf": "",
		}, Known{Jobs: []gen.ScheduledJob{{Name: "a", Command: `"/opt/acme"/acme.sh --cron --home "/opt/acme" > /dev/null`}}})
		Expect(found).To(HaveExactElements(HaveField("ByHand", true), And(HaveField("Jobs", []string{"a"}),
			HaveField("Paths", ContainElement("/etc/ssl/shop.pem")), HaveField("DueAt", HaveValue(HavePrefix("2026-03-01"))))), name)
	}
})

func FuzzRenewalFiles(f *testing.F) {
	for _, seed := range []string{webroot, acme, failed} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = needsPerson(text)
		for _, file := range parseAcmeConfig(text).Paths {
			if !path.IsAbs(file) {
				t.Fatalf("%q is no absolute path", file)
			}
		}
		attempts := map[string]*gen.RenewalAttempt{}
		parseCertbotLog(text, time.UTC, attempts)
		for name, attempt := range attempts {
			if attempt.Outcome == "" {
				t.Fatalf("%q has no outcome", name)
			}
		}
	})
}
