package prometheus_test

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/prometheus"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

// A past is samples for promtool to load, which is how a spec can have a target that has been down for days.
type past struct {
	strings.Builder
	now time.Time
}

// scraped records one scrape, which failed if it gave no series.
func (p *past) scraped(ago time.Duration, job, instance, labels string, series ...string) {
	for _, line := range append(series, fmt.Sprint("up{} ", min(1, len(series)))) {
		own := strings.TrimSuffix(fmt.Sprintf("{job=%q,instance=%q,%s", job, instance, labels), ",")
		line = strings.Replace(strings.Replace(line, "{", own+",", 1), ",}", "}", 1)
		fmt.Fprintln(p, line, p.now.Add(-ago).Unix())
	}
}

func (p *past) guardian(ago time.Duration, more ...string) []string {
	return append(more, `guardian_status{status="HEALTHY"} 1`, `guardian_status{status="CRITICAL"} 0`,
		fmt.Sprint("guardian_last_poll_timestamp_seconds{} ", p.now.Add(-ago).Unix()))
}

func node(more ...string) []string {
	return append(more, "node_load1{} 0.5", "node_boot_time_seconds{} 1000", "node_memory_MemTotal_bytes{} 1000",
		"node_memory_MemAvailable_bytes{} 100",
		`node_cpu_seconds_total{cpu="0",mode="idle"} 1`, `node_cpu_seconds_total{cpu="0",mode="user"} 1`,
		`node_cpu_seconds_total{cpu="1",mode="idle"} 1`)
}

func mount(path, device, fsType, flag string) (series []string) {
	for _, figure := range []string{"size_bytes{} 100", "free_bytes{} 30", "avail_bytes{} 25", "files{} 10", "files_free{} 4", flag} {
		series = append(series, "node_filesystem_"+strings.Replace(figure, "{",
			fmt.Sprintf("{mountpoint=%q,device=%q,fstype=%q", path, device, fsType), 1))
	}
	return series
}

func (p *past) serve() (address string) {
	dir := Tree(Files{"past": p.String() + "# EOF\n", "prometheus.yml": ""})
	output, err := exec.Command(Program("promtool"), "tsdb", "create-blocks-from", "openmetrics", dir+"/past", dir+"/data").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	free := Must(net.Listen("tcp", "127.0.0.1:0"))
	Expect(free.Close()).To(Succeed())
	server := exec.Command(Program("prometheus"), "--config.file="+dir+"/prometheus.yml", "--storage.tsdb.path="+dir+"/data",
		"--web.listen-address="+free.Addr().String())
	Expect(server.Start()).To(Succeed())
	DeferCleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	return "http://" + free.Addr().String()
}

var _ = Describe("A real Prometheus", Ordered, ContinueOnFailure, func() {
	const days = 72 * time.Hour
	var address string
	BeforeAll(func() {
		p := &past{now: time.Now().Add(-5 * time.Second)}
		p.scraped(days, "old", "dead:3001", "", p.guardian(days)...)
		p.scraped(days, "mysql", "both:9104", "", "mysql_up{} 1")
		p.scraped(days, "metal", "retired:9100", "", node()...)
		p.scraped(30*time.Minute, "g", "vanished:3001", "", p.guardian(30*time.Minute)...)
		p.scraped(4*time.Minute, "metal", "late:9100", "", node()...)
		p.scraped(0, "old", "dead:3001", "")
		p.scraped(0, "mysql", "both:9104", "")
		p.scraped(0, "redis", "cache:9121", "", "redis_up{} 1")
		p.scraped(0, "g", "unborn:3001", "")
		p.scraped(0, "new", "first:3001", "")
		p.scraped(0, "g", "frozen:3001", "", p.guardian(10*time.Minute)...)
		p.scraped(0, "g", "both:3001", `group="web",box="shop"`, p.guardian(0, "guardian_unchecked{what=\"a\\n\u202eb password=hunter22\"} 1")...)
		p.scraped(0, "metal", "both:9100", `group="metal",box="shop"`, node()...)
		p.scraped(0, "g", "half:3001", "")
		p.scraped(0, "metal", "half:9100", "", node("node_zfs_arc_size{} 500", "node_zfs_arc_c_min{} 200")...)
		p.scraped(0, "g", "nat:1", "", p.guardian(0)...)
		p.scraped(0, "g", "nat:2", "")
		p.scraped(0, "g", "torn:3001", "", p.guardian(0, `guardian_status{status="WARNING"} 1`)...)
		disks := append(mount("/", "/dev/a", "ext4", "readonly{} 0"), mount("/bound", "/dev/a", "ext4", "readonly{} 0")...)
		disks = append(append(disks, mount("/nfs", "x:/", "nfs", "device_error{} 1")...), mount("/ro", "/dev/b", "xfs", "readonly{} 1")...)
		p.scraped(0, "metal", "bare:9100", "", node(append(disks, mount("/snap/a", "/dev/loop0", "squashfs", "readonly{} 1")...)...)...)
		address = p.serve()
		Eventually(func() (prometheus.Reading, error) { return source(address, "").Read(context.Background()) }, "60s", "200ms").
			Should(HaveField("Hosts", Not(BeEmpty())))
	})
	hosts := func(ctx context.Context, s *prometheus.Source) map[string]gen.ScrapedHost {
		reading, named := Must(s.Read(ctx)), map[string]gen.ScrapedHost{}
		Expect(reading.Warnings).To(BeEmpty())
		for _, h := range reading.Hosts {
			named[h.Name] = h
		}
		return named
	}

	DescribeTable("gives a host",
		func(ctx context.Context, name, want string) {
			Expect(hosts(ctx, source(address, ""))).To(HaveKeyWithValue(name, golden.Have(want)))
		},
		Entry("that has been down for days, alone in its job", "dead", `{"unreachable": "down", "via": "guardian"}`),
		Entry("that has never answered, in a job of hosts", "unborn", `{"unreachable": "down"}`),
		Entry("of a job that has never answered", "first", `{"unreachable": "down"}`),
		Entry("whose scrapes are late", "late", `{"unreachable": "stale", "via": "node_exporter", "node": null}`),
		Entry("whose scrapes stopped too long ago for an instant query", "vanished", `{"unreachable": "stale"}`),
		Entry("that answers with an old poll", "frozen", `{"unreachable": "stale", "guardian": null}`),
		Entry("with both, whose text is made safe", "both",
			`{"unreachable": null, "groups": ["web", "metal"], "exporterLost": false, "guardian": {"status": "HEALTHY", `+
				`"unchecked": ["a b password=[REDACTED]"]}}`),
		Entry("whose Guardian is down, with its node_exporter's figures and the ZFS cache as free", "half",
			`{"unreachable": "down", "node": {"host": {"memoryFreeBytes": 400}}}`),
		Entry("that has two verdicts at once", "torn", `{"unreachable": null, "guardian": {"conflicting": true}}`),
		Entry("that is down, behind the same address as one that is up", "nat:2", `{"unreachable": "down"}`),
		Entry("with the figures that Guardian would read", "bare",
			`{"node": {"host": {"cpuCount": 2, "loadAverage1m": 0.5, "memoryFreeBytes": 100}, "mounts": [
			{"path": "/", "usedBytes": 70, "freeBytes": 25, "inodes": 10, "freeInodes": 4, "readOnly": false},
			{"path": "/bound", "sameAs": "/"}, {"path": "/nfs", "gap": "UNREADABLE"}, {"path": "/ro", "readOnly": true}]}}`),
	)

	It("gives no other exporter, up or down, and no target that was removed long ago", func(ctx context.Context) {
		Expect(hosts(ctx, source(address, ""))).To(And(HaveLen(12), Not(HaveKey("cache")), Not(HaveKey("retired"))))
	})

	It("reads only what matches, under the label that names a host", func(ctx context.Context) {
		s := source(address, "")
		s.Match, s.HostLabel = []string{`group=~"web|db"`}, "box"
		Expect(hosts(ctx, s)).To(And(HaveLen(1), HaveKeyWithValue("shop", HaveField("Address", "both"))))
	})

	It("says why it refuses a matcher", func(ctx context.Context) {
		s := source(address, "")
		s.Match = []string{`group=~"("`}
		reading, err := s.Read(ctx)
		Expect(reading.Gap).To(HaveValue(Equal(gen.GapInvalid)))
		Expect(err).To(MatchError(ContainSubstring("missing closing )")))
	})
})
