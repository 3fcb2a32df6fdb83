package firewall

import (
	"context"
	"io/fs"
	"net/netip"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/packet"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

func script(f family, files map[string]string) ([]gen.FirewallChain, error) {
	return parseNftScript(f, "main", func(name string) ([]string, error) {
		if text, exists := files[name]; exists {
			return []string{text}, nil
		}
		return nil, fs.ErrNotExist
	})
}

func withRules(rules string) map[string]string {
	return map[string]string{"/etc/ports": "define web = { http, 443 }\n", "/etc/main": `#!/usr/sbin/nft -f
flush ruleset
include "ports"
table inet t {
	chain in { type filter hook input priority filter; policy drop;
		` + rules + `
	}
	chain web { accept; }
	set bad { type ipv4_addr; flags interval
		elements = { 10.0.0.1,
			198.51.100.0/24 }
	}
}`}
}

var _ = DescribeTable("With a file of nftables, a visitor's packet",
	func(rules, want string) { Expect(fateOf(testkit.Must(script(ipv4, withRules(rules))))).To(Equal(want)) },
	EntryDescription("%[2]s: %[1]s"),
	Entry(nil, `iif "lo" accept; ct state established,related accept; icmp type echo-request accept # tcp dport 80 accept`, "policy"),
	Entry(nil, `tcp dport $web ct state new counter packets 0 bytes 0 log prefix "a drop; b" accept comment "x"`, "passes"),
	Entry(nil, "tcp dport { 22,\n 79-81 } limit rate 5/second burst 9 packets \\\n jump web", "passes"),
	Entry(nil, "udp dport 80 accept; tcp dport != 80 accept; ip6 saddr ::/0 accept; meta nfproto ipv6 accept", "policy"),
	Entry(nil, "ip saddr != @bad accept", "policy"),
	Entry(nil, "ct state vmap { established : accept, invalid : drop }; tcp dport vmap { 22: drop, 80: jump web }", "passes"),
	Entry(nil, "limit rate over 9/second drop; fib daddr type local accept", "passes"),
	Entry(nil, "ip saddr @elsewhere accept", "undecided"),
	Entry(nil, "ip saddr . tcp dport { 10.0.0.1 . 22 } accept", "undecided"),
	Entry(nil, "tcp dport > 22 accept", "undecided"),
	Entry(nil, "tcp dport gopher accept", "undecided"),
)

var _ = Describe("A file of nftables", func() {
	It("may be a list of commands, and has tables for one version of IP", func() {
		files := map[string]string{"/etc/main": `add table t
			add chain t in { type filter hook input priority 0; policy drop; }
			add rule t in tcp dport 22 accept`}
		Expect(fateOf(testkit.Must(script(ipv4, files)))).To(Equal("policy"))
		Expect(script(ipv6, files)).To(BeEmpty())
	})
	DescribeTable("is refused as a whole", func(text string) {
		Expect(script(ipv4, map[string]string{"/etc/main": text})).Error().To(HaveOccurred())
	},
		Entry("with a command that is not followed", "insert rule inet t in accept"),
		Entry("with an include that is missing", `include "gone"`),
		Entry("if it includes itself", `include "main"`),
		Entry("if a variable is its own value", "define a = $a $a\ndefine b = $a"),
	)
})

// rooted is a machine whose files are in a directory.
type rooted struct {
	target.Local
	root string
}

func (r rooted) ReadFile(ctx context.Context, name string, limit int64) ([]byte, error) {
	return r.Local.ReadFile(ctx, r.root+name, limit)
}

var _ = Describe("The saved rules of ufw", func() {
	read := func(save func(string) string, changes testkit.Files) (Saved, error) {
		root := testkit.Tree(testkit.Files{
			"etc/ufw/ufw.conf": save("ENABLED=yes\n"), "etc/default/ufw": save("IPV6=yes\nDEFAULT_INPUT_POLICY=\"REJECT\"\n"),
			"etc/ufw/before.rules": "", "etc/ufw/after.rules": "", "etc/ufw/before6.rules": "",
			"etc/ufw/after6.rules": "", "etc/ufw/user6.rules": "",
			"etc/ufw/user.rules": save("*filter\n:ufw-user-input - [0:0]\n-A ufw-user-input -p tcp --dport 80 -j ACCEPT\nCOMMIT\n"),
		})
		testkit.Write(root, changes)
		return ReadSaved(context.Background(), &evidence.Files{Target: rooted{root: root}}, func(string) bool { return false })
	}
	plain := func(text string) string { return text }

	It("open a port for one version of IP, however they were saved", func() {
		for how, save := range testkit.Encodings() {
			saved := testkit.Must(read(save, nil))
			Expect([]string{fateOf(saved.Chains), fateOf(saved.Chains6)}).To(Equal([]string{"passes", "policy"}), how)
		}
	})
	It("count for nothing while it is off", func() {
		Expect(read(plain, testkit.Files{"etc/ufw/ufw.conf": "ENABLED=no"})).To(BeZero())
	})
	It("stop a published port only in DOCKER-USER", func() {
		passes := func(after string) bool {
			saved := testkit.Must(read(plain, testkit.Files{"etc/ufw/after.rules": after, "etc/default/ufw": "DEFAULT_FORWARD_POLICY=DROP"}))
			p := packet.Packet{Source: netip.MustParseAddr("198.51.100.7"), Port: 6379, In: "eth0", Out: "docker0"}
			return packet.Through(WithDocker(saved.Chains), gen.FirewallChainHookForward, p).MayPass
		}
		Expect(passes("")).To(BeTrue())
		Expect(passes("*filter\n:DOCKER-USER - [0:0]\n-A DOCKER-USER -i eth0 -j DROP\nCOMMIT\n")).To(BeFalse())
	})
})

func FuzzNftScript(f *testing.F) {
	f.Add(withRules("ip saddr @bad tcp dport vmap { 80 : jump web }; tcp dport $web log prefix \"a\" accept")["/etc/main"])
	f.Fuzz(func(t *testing.T, text string) {
		chains, err := script(ipv4, map[string]string{"/etc/main": text, "/etc/ports": "define web = 80"})
		if fate := packet.Through(chains, gen.FirewallChainHookInput, packet.Packet{Port: 80}); err != nil && fate.Blocked() {
			t.Fatal("a file that was refused closes a port")
		}
	})
}
