package kernel

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/target"
	"guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestKernel(t *testing.T) { testkit.Run(t, "The kernel") }

func logged(text string) (k gen.Kernel) {
	var entries []gen.JournalEntry
	for line := range strings.Lines(text) {
		entries = append(entries, gen.JournalEntry{Identifier: "kernel", Message: strings.TrimSpace(line)})
	}
	k.Tables = []gen.KernelTable{{Name: gen.KernelTableNameConntrack}}
	AddLog(&k, entries)
	return k
}

const hostKill = `report invoked oom-killer: gfp_mask=0x140cca, order=0, oom_score_adj=0
[  pid  ]   uid  tgid total_vm      rss rss_anon rss_file rss_shmem pgtables_bytes swapents oom_score_adj name
[    310]     0   310     9000      200      100      100         0    90112        0          -250 systemd-journal
[    812]     0   812    80000    74000    73900      100         0   600000        0           900 postgres
[    900]     0   900    90000    60000    59900      100         0   600000        0             0 report
oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),cpuset=/,mems_allowed=0,global_oom,` +
	`task_memcg=/system.slice/db.service,task=postgres,pid=812,uid=0
Out of memory: Killed process 812 (postgres) total-vm:320000kB, anon-rss:1000kB, file-rss:400kB`

var _ = Describe("The kernel's log", func() {
	It("says whose process was killed, and who else had the memory", func() {
		Expect(logged(hostKill)).To(golden.Have(`{"kills": [{"pid": 812, "process": "postgres", "unit": "db.service", "ranOut": "host",
			"heldBytes": 1024000, "largest": {"pid": 900, "process": "report", "bytes": 245760000}}]}`))
	})

	It("gives a limit that was met, and keeps two reports apart", func() {
		k := logged(hostKill + "\nmemory: usage 16384kB, limit 16384kB, failcnt 9\n" +
			"Memory cgroup out of memory: Killed process 7 (a (b)) total-vm:1kB")
		Expect(k.Kills[1]).To(And(golden.Have(`{"pid": 7, "ranOut": "limit", "limitBytes": 16777216, "largest": null}`),
			HaveField("Unit", BeNil())))
	})

	It("is not a program that calls itself kernel", func() {
		var k gen.Kernel
		AddLog(&k, []gen.JournalEntry{{Identifier: "kernel", PID: new(int64(9)), Message: "Out of memory: Killed process 1 (a)"}})
		Expect(k.Kills).To(BeEmpty())
	})

	DescribeTable("has", func(line, want string) { Expect(logged(line)).To(golden.Have(want)) }, EntryDescription("%[1]s"),
		Entry(nil, "I/O error, dev sda, sector 8 op 0x1:(WRITE)", `{"diskErrors": [{"device": "sda"}]}`),
		Entry(nil, "Buffer I/O error on dev dm-0, logical block 0", `{"diskErrors": [{"device": "dm-0"}]}`),
		Entry(nil, "EXT4-fs error (device vdb1): ext4_lookup:1: bad entry", `{"diskErrors": [{"device": "vdb1"}]}`),
		Entry(nil, "XFS (nvme0n1p2): Filesystem has been shut down due to log error", `{"diskErrors": [{"device": "nvme0n1p2"}]}`),
		Entry(nil, "EXT4-fs (vda): re-mounted. Opts: errors=remount-ro", `{"diskErrors": []}`),
		Entry(nil, "nf_conntrack: nf_conntrack: table full, dropping packet", `{"tables": [{"refusedAt": ""}]}`),
		Entry(nil, `audit: type=1400 apparmor="DENIED" operation="open" profile="shop" name="/srv/a b" pid=7 comm="cat"`,
			`{"denials": [{"module": "apparmor", "pid": 7, "process": "cat", "profile": "shop", "operation": "open", "object": "/srv/a b"}]}`),
		Entry(nil, `avc:  denied  { name_connect } for  pid=7 comm="nginx" dest=8000 scontext=system_u:system_r:httpd_t:s0 permissive=0`,
			`{"denials": [{"module": "selinux", "profile": "httpd_t", "operation": "name_connect", "object": "port 8000"}]}`),
		Entry(nil, `avc:  denied  { read } for  pid=7 comm="nginx" name="a" permissive=1`, `{"denials": []}`),
	)
})

var _ = It("The kernel's tables are those whose files it has", func(ctx context.Context) {
	root := testkit.Tree(testkit.Files{
		"loadavg": "0.1 0.1 0.1 2/950 7\n", pidMax: "1300\n", portRange: "32768\t60999\n", forwarding: "0\n", openFiles: "20\t0\t100\n",
	})
	Expect(Read(ctx, target.Local{Procfs: root})).To(golden.Have(`{"gap": null, "forwards": false, "tables": [
		{"name": "pids", "used": 950, "limit": 1000}, {"name": "files", "used": 20, "limit": 100}, {"name": "ports", "limit": 28232}]}`))
})

func FuzzLog(f *testing.F) {
	f.Add(hostKill)
	f.Add(`apparmor="DENIED" pid=7` + "\navc: denied { a } scontext=a:b\nXFS (a): I/O error")
	f.Fuzz(func(t *testing.T, text string) {
		for _, kill := range logged(text).Kills {
			if kill.Largest != nil && kill.Largest.PID == kill.PID {
				t.Fatalf("%+v is its own neighbour", kill)
			}
		}
	})
}
