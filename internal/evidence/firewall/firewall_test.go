package firewall

import (
	"net/netip"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/packet"
	"guardian/internal/testkit"
)

func TestFirewall(t *testing.T) { testkit.Run(t, "Firewalls") }

// fateOf says what becomes of a stranger's packet for port 80.
func fateOf(chains []gen.FirewallChain) string {
	p := packet.Packet{Source: netip.MustParseAddr("198.51.100.7"), Destination: netip.MustParseAddr("192.0.2.1"), Port: 80, In: "eth0"}
	switch fate := packet.Through(chains, gen.FirewallChainHookInput, p); {
	case fate.Undecided():
		return "undecided"
	case !fate.Blocked():
		return "passes"
	case fate.Drop.Rule == nil:
		return "policy"
	default:
		return fate.Drop.Rule.Text
	}
}

func iptablesListing(rules string) []byte {
	return []byte("# Generated\n*filter\n:INPUT DROP [0:0]\n:web - [0:0]\n" + strings.ReplaceAll(rules, "; ", "\n") + "\nCOMMIT\n")
}

var _ = DescribeTable("With the rules of iptables, a visitor's packet",
	func(rules, want string) {
		Expect(fateOf(parseIptables("iptables", string(iptablesListing(rules))))).To(Equal(want))
	},
	EntryDescription("%[2]s: %[1]s"),
	Entry(nil, "-A INPUT -i lo -j ACCEPT; -A INPUT -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT", "policy"),
	Entry(nil, `-A INPUT -p tcp -m multiport --dports 22,79:81 -m comment --comment "not -j DROP" -j ACCEPT`, "passes"),
	Entry(nil, "-A INPUT -p udp -m udp --dport 80 -j ACCEPT", "policy"),
	Entry(nil, "-A INPUT ! -i eth+ -j ACCEPT", "policy"),
	Entry(nil, "-A INPUT -j web; -A INPUT -j ACCEPT; -A web -s 198.51.100.0/24 -j REJECT --reject-with tcp-reset",
		"-A web -s 198.51.100.0/24 -j REJECT --reject-with tcp-reset"),
	Entry(nil, "-A INPUT -j web; -A INPUT -j ACCEPT; -A web -j RETURN; -A web -j DROP", "passes"),
	Entry(nil, "-A INPUT -g web; -A INPUT -j ACCEPT", "policy"),
	Entry(nil, "-A INPUT -m recent --update --seconds 30 --hitcount 6 -j DROP; -A INPUT -j LOG; -A INPUT -j ACCEPT", "passes"),
	Entry(nil, "-A INPUT -p tcp -m tcp ! --tcp-flags FIN,SYN,RST,ACK SYN -j DROP; -A INPUT -j ACCEPT", "passes"),
	Entry(nil, "-A INPUT -m set --match-set friends src -j ACCEPT", "undecided"),
	Entry(nil, "-A INPUT -m set --match-set foes src -j DROP", "policy"),
	Entry(nil, "[3:120] -A INPUT --protocol tcp --syn --destination-port 80 --jump ACCEPT", "passes"),
	Entry(nil, "-A INPUT -j ACCEPT; -I INPUT 1 -m conntrack --ctorigdstport 80 --ctdir ORIGINAL -j DROP; -A INPUT -j ACCEPT",
		"-I INPUT 1 -m conntrack --ctorigdstport 80 --ctdir ORIGINAL -j DROP"),
	Entry(nil, "-A INPUT -j NFQUEUE --queue-num 0", "undecided"),
)

func nftListing(tableFlags, statements string) []byte {
	const where = `"family": "inet", "table": "t"`
	return []byte(`{"nftables": [{"metainfo": {}}, {"table": {"family": "inet", "name": "t"` + tableFlags + `}},
		{"chain": {` + where + `, "name": "in", "type": "filter", "hook": "input", "policy": "drop"}},
		{"rule": {` + where + `, "chain": "in", "handle": 4, "expr": [` + statements + `]}},
		{"set": {` + where + `, "name": "bad", "elem": [{"elem": {"val": {"prefix": {"addr": "198.51.100.0", "len": 24}}, "timeout": 9}}]}}]}`)
}

const (
	nftPort   = `{"payload": {"protocol": "tcp", "field": "dport"}}`
	nftSource = `{"payload": {"protocol": "ip", "field": "saddr"}}`
	nftAccept = `, {"counter": {}}, {"accept": null}`
)

func nftMatch(left, op, right string) string {
	return `{"match": {"op": "` + op + `", "left": ` + left + `, "right": ` + right + `}}`
}

var _ = DescribeTable("With the rules of nftables, a visitor's packet",
	func(statements, want string) {
		Expect(fateOf(testkit.Must(parseNftables(ipv4, nftListing("", statements))))).To(Equal(want))
	},
	Entry("meets a set of ports", nftMatch(nftPort, "==", `{"set": [22, {"range": [79, 81]}]}`)+nftAccept, "passes"),
	Entry("misses a port", nftMatch(nftPort, "!=", "80")+nftAccept, "policy"),
	Entry("is no UDP", nftMatch(`{"payload": {"protocol": "udp", "field": "dport"}}`, "!=", "53")+nftAccept, "policy"),
	Entry("is in a named set", nftMatch(nftSource, "==", `"@bad"`)+`, {"reject": null}`, "handle 4: source 198.51.100.0/24 reject"),
	Entry("is new", nftMatch(`{"ct": {"key": "state"}}`, "in", `["established", "related"]`)+nftAccept, "policy"),
	Entry("is in a map of verdicts",
		`{"vmap": {"key": `+nftPort+`, "data": {"set": [[22, {"drop": null}], [80, {"accept": null}]]}}}`, "passes"),
	Entry("is under any rate", `{"limit": {"rate": 9, "inv": true}}`+nftAccept, "policy"),
	Entry("has only SYN", nftMatch(`{"&": [{"payload": {"protocol": "tcp", "field": "flags"}}, {"|": ["fin", "syn"]}]}`,
		"==", `"syn"`)+nftAccept, "passes"),
	Entry("may have a mark", nftMatch(`{"meta": {"key": "mark"}}`, "==", "1")+nftAccept, "undecided"),
)

var _ = It("A dormant table drops nothing", func() {
	Expect(fateOf(testkit.Must(parseNftables(ipv4, nftListing(`, "flags": "dormant"`, ""))))).To(Equal("passes"))
})

func FuzzListings(f *testing.F) {
	f.Add(iptablesListing("-A INPUT -j web; -A web ! -s 1.2.3.4 -j web"))
	f.Add(nftListing("", nftMatch(nftSource, "==", `"@bad"`)+nftAccept))
	f.Fuzz(func(t *testing.T, text []byte) {
		chains := parseIptables("iptables", string(text))
		more, _ := parseNftables(ipv4, text)
		fate := packet.Through(append(chains, more...), gen.FirewallChainHookInput, packet.Packet{Port: 80, AnyIn: true})
		if fate.Blocked() && fate.Drop == nil {
			t.Fatal("a packet is blocked nowhere")
		}
	})
}
