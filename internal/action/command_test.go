package action

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
)

var _ = Describe("A fix's command", func() {
	It("is shown word by word, without its secrets", func() {
		shown := showCommand([]string{"/bin/renew", "two words", "", "--token", "plain-words", "a\nb"})
		Expect(shown).To(Equal(`/bin/renew "two words" "" --token [REDACTED] "a\nb"`))
	})

	It("shows the end of its output, and no part of a key that began before that", func() {
		key := "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n", 25) + "-----END PRIVATE KEY-----\n"
		shown := lastOutput(strings.Repeat("step\n", 50)+key+"done\n", nil)
		Expect(shown).To(And(HavePrefix("[earlier lines cut]\nstep"), HaveSuffix("done"), Not(ContainSubstring("MIIE"))))
	})
})

var _ = Describe("The root helper", func() {
	renew := gen.Fix{Name: "renew", User: new("root"), Command: []string{"/bin/renew"}, Decision: gen.DecisionAsk}
	off := gen.Fix{Name: "off", User: new("root"), Command: []string{"/bin/off"}, Decision: gen.DecisionDeny}
	grant := Grant{MayRollBack: func(string) bool { return false }, Policy: config.Policy{
		Permissions: gen.Permissions{Clean: []string{"/srv/*/log"}},
		Fixes:       []gen.Fix{renew, off, {Name: "cache", Directory: new("/srv/cache")}, {Name: "vacuum", Journal: new("200M")}},
	}}
	type permitter interface {
		Permit(context.Context, Actor, Grant) error
	}

	DescribeTable("permits only what its own config names",
		func(ctx context.Context, op permitter, permitted bool) {
			Expect(op.Permit(ctx, Actor{}, grant) == nil).To(Equal(permitted))
		},
		Entry(nil, runCommand{"renew", commandDigest(renew)}, true),
		Entry(nil, runCommand{"renew", commandDigest(off)}, false),
		Entry(nil, runCommand{"off", commandDigest(off)}, false),
		Entry(nil, runCommand{"cache", commandDigest(gen.Fix{})}, false),
		Entry(nil, cleanFiles{Path: "/srv/shop/log/old"}, true),
		Entry(nil, cleanFiles{Path: "/srv/shop"}, false),
		Entry(nil, cleanFiles{Path: "/srv/shop/log/../data"}, false),
		Entry(nil, emptyDirectory{"/srv/cache"}, true),
		Entry(nil, emptyDirectory{"/srv/cache/.."}, false),
		Entry(nil, vacuumJournal{"200M"}, true),
		Entry(nil, vacuumJournal{"1K"}, false),
		Entry(nil, switchLink{Unit: "shop.service"}, false),
	)
})
