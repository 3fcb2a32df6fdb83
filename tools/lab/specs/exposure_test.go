package specs

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/pick"
	. "guardian/internal/testkit"
	"guardian/tools/lab/login"
)

// exposureNetwork gives the lab a neighbour, in a network namespace of its own, that plays the internet.
const exposureNetwork = `
ip netns add stranger
ip link add wan0 type veth peer name wan1 netns stranger
ip addr add 198.51.100.1/24 dev wan0; ip addr add 2001:db8::1/64 dev wan0 nodad; ip link set wan0 up
ip -n stranger addr add 198.51.100.2/24 dev wan1; ip -n stranger addr add 2001:db8::2/64 dev wan1 nodad; ip -n stranger link set wan1 up`

const exposureRules = `table inet exposure {
	chain input {
		type filter hook input priority filter; policy drop;
		iif lo accept
		ct state established,related accept
		meta l4proto ipv6-icmp accept
		tcp dport { ssh, 7301, 7302, 7303 } accept
		meta nfproto ipv6 tcp dport 7304 accept
		ip saddr 192.0.2.0/24 tcp dport 7305 accept
	}
}
`

// exposurePatience keeps a busy machine from passing the deadlines.
const exposurePatience = "neverhang: {status_timeout_ms: 30000, query_timeout_ms: 60000}\n"

func exposureOf(user, config string) gen.HostExposureResult {
	GinkgoHelper()
	return typed[gen.HostExposureResult](start(user, exposurePatience+config).call("host_exposure", `{}`))
}

// exposedPorts describes the ports of these specs.
func exposedPorts(r gen.HostExposureResult) map[int64]string {
	ports := map[int64]string{}
	for _, p := range pick.Where(r.Ports, func(p gen.ExposedPort) bool { return p.Port/100 == 73 }) {
		ports[p.Port] = strings.TrimSpace(fmt.Sprint(pick.OrZero(p.Ipv4), "/", pick.OrZero(p.Ipv6), " ", pick.OrZero(p.Lock)))
		if p.BypassesFirewall != nil {
			ports[p.Port] += " bypass"
		}
	}
	return ports
}

func strangerConnects(address string, port int) bool {
	return sh(fmt.Sprintf(`ip netns exec stranger timeout 1 bash -c '</dev/tcp/%s/%d' && echo yes || true`, address, port)) == "yes"
}

var _ = Describe("Exposure", Label("lab"), Ordered, ContinueOnFailure, func() {
	BeforeAll(func() {
		DeferCleanup(func() {
			sh(`docker rm -f exposed-cache; nft delete table inet exposure; ip link del wan0; ip netns del stranger
				rm -r /run/systemd/system/nftables.service.d; mv /etc/nftables.conf{.kept,}`)
		})
		sh(exposureNetwork)
		Expect(login.Prepare(member)).To(Succeed())
		sh(`cp /etc/nftables.conf{,.kept}`)
		// The unit's own stop would flush Docker's rules too.
		Write("/", Files{"etc/nftables.conf": exposureRules, "run/systemd/system/nftables.service.d/lab.conf": "[Service]\nExecStop=\n"})
		for name, options := range map[string]string{
			"open": "7301 --protected-mode no", "protected": "7302", "locked": "7303 --requirepass sesame-4711",
			"closed": "7306 --protected-mode no",
		} {
			service("exposed-"+name, "ExecStart=/usr/bin/redis-server --save '' --port "+options)
		}
		service("exposed-memcached", "ExecStart=/usr/bin/memcached -u nobody -p 7304")
		service("exposed-few", "ExecStart=/bin/busybox httpd -f -p 0.0.0.0:7305 -h /usr/share/fonts")
		sh(`systemctl start nftables
			docker run -d --name exposed-cache -v /usr:/usr:ro -p 0.0.0.0:7307:6379 -p 127.0.0.1:7308:6379 debian redis-server --protected-mode no`)
		DeferCleanup(func() { sh(`systemctl stop nftables`) })
		Eventually(func() []string { return lines(`ss -Hltn4 'sport >= 7301 and sport <= 7306'`) }).Should(HaveLen(6))
		Eventually(func() string { return sh(`redis-cli -p 7308 ping || true`) }).Should(Equal("PONG"))
	})

	It("agrees with a stranger's connections, here and over SSH", func() {
		Expect([]bool{
			strangerConnects("198.51.100.1", 7301), strangerConnects("198.51.100.1", 7304), strangerConnects("2001:db8::1", 7304),
			strangerConnects("198.51.100.1", 7305), strangerConnects("2001:db8::1", 7306), strangerConnects("198.51.100.1", 7307),
		}).To(Equal([]bool{true, false, true, false, false, true}))
		for _, config := range []string{"", login.Settings("lab")} {
			r := exposureOf(root, config)
			Expect(exposedPorts(r)).To(Equal(map[int64]string{
				7301: "open/open none", 7302: "open/open protected_mode", 7303: "open/open password", 7304: "closed/open none",
				7305: "restricted/", 7306: "closed/closed", 7307: "open/ none bypass",
			}))
			Expect(r).To(And(HaveField("Status", gen.StatusCritical), HaveField("Rules", gen.RuleSourceLive)))
		}
	})

	It("goes by the saved rules for a user who may not list the live ones, and sends no probe when told so", func() {
		connections := func() string {
			return sh(`redis-cli -p 7308 info stats | sed -n 's/^total_connections_received:\([0-9]*\).*/\1/p'`)
		}
		before := connections()
		r := exposureOf(member, "triage: {probe: false}")
		Expect(connections()).To(Equal(sh("echo $((" + before + " + 1))")))
		Expect(r.Rules).To(Equal(gen.RuleSourceSaved))
		Expect(exposedPorts(r)).To(And(
			HaveKeyWithValue(int64(7301), HavePrefix("open/open")), HaveKeyWithValue(int64(7306), HavePrefix("probably_closed/probably_closed")),
			HaveKeyWithValue(int64(7307), "open/ unknown bypass"),
		))
	})

	It("calls no port closed once the saved rules are not in force", func() {
		sh(`systemctl stop nftables`)
		r := exposureOf(plain, "")
		Expect(r.Rules).To(Equal(gen.RuleSourceUnread))
		Expect(exposedPorts(r)).To(HaveKeyWithValue(int64(7306), HavePrefix("unknown/unknown")))
	})

	It("sees a rule in DOCKER-USER", func() {
		const rule = " DOCKER-USER -i wan0 -p tcp -m conntrack --ctorigdstport 7307 -j DROP"
		sh("iptables -I" + rule)
		DeferCleanup(func() { sh("iptables -D" + rule) })
		Expect(strangerConnects("198.51.100.1", 7307)).To(BeFalse())
		Expect(exposedPorts(exposureOf(root, ""))).To(HaveKeyWithValue(int64(7307), "restricted/ none"))
	})

	It("reads sshd's config as sshd does, and counts logins without a stranger's names", func() {
		Write("/etc/ssh/sshd_config.d", Files{"00-exposure.conf": "PermitRootLogin yes\nMatch User plain\n PasswordAuthentication no\n"})
		DeferCleanup(func() { sh(`rm /etc/ssh/sshd_config.d/00-exposure.conf`) })
		Expect(sh(`sshd -T -C user=root`)).To(And(ContainSubstring("permitrootlogin yes"), ContainSubstring("passwordauthentication yes")))
		sh(`for user in obey-me daemon root; do
				ip netns exec stranger ssh -F ` + login.Config + ` -o HostName=198.51.100.1 -o BatchMode=yes -l $user lab true || true
			done
			runuser -u plain -- logger -t sshd 'Accepted password for forged from 192.0.2.66 port 1 ssh2'`)
		logged("forged")
		r := exposureOf(root, "")
		Expect(r.SSH).To(HaveExactElements(
			And(HaveField("Root", gen.SSHAccessRootPassword), HaveField("RootSource", HaveValue(HaveSuffix("00-exposure.conf:1")))),
			And(HaveField("Match", HaveValue(Equal("User plain"))), HaveField("Passwords", false)),
		))
		Expect(r.Logins.TopFailing).To(ContainElement(gen.FailingAddress{Address: "198.51.100.2", Failed: 2}))
		Expect(r.Logins.Latest).To(ContainElement(And(HaveField("User", "root"), HaveField("Address", "198.51.100.2"))))
		Expect(fmt.Sprint(*r.Logins)).NotTo(Or(ContainSubstring("obey-me"), ContainSubstring("forged")))
	})

	It("finds a security update in apt's cache, and a service on a replaced library", func() {
		DeferCleanup(func() {
			sh(`rm -rf /etc/apt/sources.list.d/exposure.list /var/lib/apt/lists/*exposure* /srv/exposure /usr/local/lib/exposure`)
		})
		sh(`for pair in lab-security:jq lab:less; do
				suite=${pair%:*}; mkdir -p /srv/exposure/dists/$suite/main/binary-amd64; cd /srv/exposure/dists/$suite
				list=main/binary-amd64/Packages
				printf 'Package: %s\nVersion: 99:1\nArchitecture: amd64\nFilename: a.deb\nSize: 1\nDescription: a\n' ${pair#*:} >$list
				printf 'Suite: %s\nDate: %s\nComponents: main\nSHA256:\n %s %s %s\n' $suite "$(date -Ru)" \
					$(sha256sum <$list | cut -c-64) $(wc -c <$list) $list >Release
				touch -d '10 days ago' Release
				echo "deb [trusted=yes] copy:/srv/exposure $suite main" >>/etc/apt/sources.list.d/exposure.list
			done
			apt-get -qq update -o Dir::Etc::sourcelist=sources.list.d/exposure.list -o Dir::Etc::sourceparts=-
			install -D -t /usr/local/lib/exposure /lib/x86_64-linux-gnu/libc.so.6`)
		service("exposed-stale", "Type=exec\nEnvironment=LD_LIBRARY_PATH=/usr/local/lib/exposure\nExecStart=/bin/sleep 600")
		maps := "/proc/" + show("exposed-stale", "MainPID") + "/maps"
		Eventually(func() string { return sh("cat " + maps) }).Should(ContainSubstring("exposure/libc"))
		sh(`cd /usr/local/lib/exposure; cp libc.so.6 new; mv new libc.so.6`)
		want := &gen.Updates{Manager: gen.UpdatesManagerApt, Security: new(int64(1)), Packages: []string{"jq"}, CacheAgeDays: new(10.0)}
		r := exposureOf(root, login.Settings("lab"))
		Expect(r.Updates).To(Equal(want))
		Expect(r.Stale).To(ContainElement(gen.StaleService{Unit: "exposed-stale.service", Files: []string{"libc.so.6"}}))
		r = exposureOf(plain, "")
		Expect(r.Updates).To(Equal(want))
		Expect(r.NotChecked).To(ContainElements(HaveField("What", "replaced libraries"), HaveField("What", "logins")))
	})
})

var _ = It("host_disks says whose each large file is, and who writes it", Label("lab"), func() {
	DeferCleanup(func() { sh(`docker rm -f hoarder; docker volume rm hoard; rm -r /srv/hoard`) })
	Expect(login.Prepare()).To(Succeed())
	sh(`mkdir /srv/hoard; cd /srv/hoard; head -c 2M /dev/zero >read; head -c 1M /dev/zero >written; truncate -s 1G written
		chown plain written; touch -d '2 days ago' written
		docker run -d --name hoarder -v hoard:/data busybox sh -c 'seq 5000; head -c 9000000 /dev/zero >/junk
			seq 90000 >/data/old; exec 3>/data/new; seq 50000 >&3; sleep 600'`)
	service("hoard-writer", "Type=exec\nStandardInput=file:/srv/hoard/read\nStandardOutput=append:/srv/hoard/written\n"+
		"ExecStart=/bin/sleep 600")
	Eventually(func() string { return sh(`tail -1 /var/lib/docker/volumes/hoard/_data/new || true`) }).Should(Equal("50000"))
	for _, config := range []string{"", login.Settings("lab")} {
		g := start(root, exposurePatience+config)
		largest := func(dir string) []gen.SizedPath {
			return typed[gen.HostDisksResult](g.call("host_disks", `{"largest": "`+dir+`"}`)).Largest.Files
		}
		Expect(largest("/srv/hoard")).To(HaveExactElements(HaveField("Writer", BeNil()), And(
			HaveField("LengthBytes", HaveValue(BeEquivalentTo(1<<30))), HaveField("Bytes", BeNumerically("<", 2<<20)),
			HaveField("User", HaveValue(Equal(plain))), HaveField("AgeSeconds", HaveValue(BeNumerically("~", 2*86400, 600))),
			HaveField("Writer.Unit", HaveValue(Equal("hoard-writer.service"))),
		)))
		hoarders := HaveField("Container", HaveValue(Equal("hoarder")))
		Expect(largest("/var/lib/docker/volumes")).To(ContainElements(
			And(HaveField("Path", HaveSuffix("/old")), hoarders),
			And(HaveField("Path", HaveSuffix("/new")), HaveField("Writer", HaveValue(hoarders))),
		))
		Expect(largest("/var/lib/docker/vfs")).To(ContainElement(And(HaveField("Path", HaveSuffix("/junk")), hoarders)))
		own := "/var/lib/docker/containers/" + sh(`docker inspect -f '{{.Id}}' hoarder`)
		Expect(largest(own)[0]).To(And(HaveField("Path", HaveSuffix("-json.log")), hoarders))
	}
})
