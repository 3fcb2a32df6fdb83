package host_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/host"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestHost(t *testing.T) { Run(t, "Host") }

func local(root string) target.Local {
	return target.Local{Procfs: root + "/proc", Sysfs: root + "/sys"}
}

// batched shows a source only the files that it asked for, as a target behind a network would.
type batched struct {
	target.Local
}

func (b batched) Snapshot(_ context.Context, batch target.Batch) (target.Snapshot, error) {
	copied := func(root string, names []string) string {
		files := Files{}
		for _, name := range names {
			if text, err := os.ReadFile(filepath.Join(root, name)); err == nil {
				files[name] = string(text)
			}
		}
		return Tree(files)
	}
	return target.Snapshot{Procfs: copied(b.Procfs, batch.Proc), Sysfs: copied(b.Sysfs, batch.Sys), Release: func() {}}, nil
}

const (
	v2      = "sys/fs/cgroup/"
	v1      = "sys/fs/cgroup/memory/"
	noLimit = "9223372036854771712\n"
)

var _ = Describe("A sample of the host", func() {
	DescribeTable("reads the kernel's figures",
		func(ctx context.Context, changes Files, want string) {
			machine := local(Machine(changes))
			sample := Must(host.NewSource(machine).Read(ctx))
			Expect(sample).To(golden.Have(want))
			Expect(host.NewSource(batched{machine}).Read(ctx)).To(Equal(sample), "it read a file that it did not ask for")
		},
		Entry("taking MemAvailable as free, not MemFree", Files{},
			`{"gap": null, "bootId": "first-boot", "uptimeSeconds": 3600.25, "cpuCount": 2, "loadAverage1m": 0.5, "cpuQuota": null,
			  "memoryTotalBytes": 1024000000, "memoryFreeBytes": 614400000, "memoryEstimated": false, "cgroupMemory": null}`),
		Entry("on a machine with many CPUs", Files{"proc/stat": "cpu  1 1\n" + strings.Repeat("cpu7 1 2 3 4 5 6 7 8 9 10\n", 256)},
			`{"cpuCount": 256}`),
		Entry("on a kernel without MemAvailable",
			Files{"proc/meminfo": "MemTotal: 1000 kB\nMemFree: 10 kB\nBuffers: 40 kB\nCached: 500 kB\nShmem: 100 kB\nSReclaimable: 50 kB\n"},
			`{"memoryFreeBytes": 512000, "memoryEstimated": true}`),
		Entry("counting the ZFS cache above its minimum as free",
			Files{"proc/spl/kstat/zfs/arcstats": "name   type data\nc_min      4    1000\nsize       4    6000\nsize_x 4 9\n"},
			`{"memoryFreeBytes": 614405000}`),
		Entry("on a kernel without cgroups", Files{"proc/self/cgroup": Absent}, `{"cgroupMemory": null}`),
		Entry("in a v2 container, less its inactive page cache",
			Files{v2 + "memory.max": "1000\n", v2 + "memory.current": "950\n",
				v2 + "memory.stat": "active_file 9\ninactive_file 600\n", v2 + "cpu.max": "50000 100000\n"},
			`{"cgroupMemory": {"limitBytes": 1000, "freeBytes": 650}, "cpuQuota": 0.5, "cpuCount": 2, "memoryEstimated": false}`),
		Entry("in a v2 cgroup without limits", Files{v2 + "memory.max": "max\n", v2 + "cpu.max": "max 100000\n"},
			`{"cgroupMemory": null, "cpuQuota": null}`),
		Entry("under a limit that is more than the machine has", Files{v2 + "memory.max": "9024000000\n"}, `{"cgroupMemory": null}`),
		Entry("with the lowest limit at one level and the least room at another",
			Files{
				"proc/self/cgroup":    "0::/a/b/c\n",
				v2 + "a/b/memory.max": "1000\n", v2 + "a/b/memory.current": "100\n", v2 + "a/b/cpu.max": "200000 100000\n",
				v2 + "a/memory.max": "5000\n", v2 + "a/memory.current": "4800\n", v2 + "a/cpu.max": "150000 100000\n",
			},
			`{"cgroupMemory": {"limitBytes": 1000, "freeBytes": 200}, "cpuQuota": 1.5, "memoryEstimated": true}`),
		Entry("in a cgroup that is over its limit", Files{v2 + "memory.max": "1000\n", v2 + "memory.current": "1100\n"},
			`{"cgroupMemory": {"freeBytes": 0}}`),
		Entry("in a v1 cgroup on a hybrid host",
			Files{
				"proc/self/cgroup":               "4:memory:/app\n2:cpu,cpuacct:/app\n0::/other\n",
				v1 + "app/memory.limit_in_bytes": "2000\n", v1 + "app/memory.usage_in_bytes": "1500\n",
				v1 + "app/memory.stat": "inactive_file 1\ntotal_inactive_file 500\n", v1 + "memory.limit_in_bytes": noLimit,
				v2 + "cpu,cpuacct/app/cpu.cfs_quota_us": "25000\n", v2 + "cpu,cpuacct/app/cpu.cfs_period_us": "100000\n",
			},
			`{"cgroupMemory": {"limitBytes": 2000, "freeBytes": 1000}, "cpuQuota": 0.25}`),
		Entry("in a v1 container, whose path is the host's and whose mount is its own",
			Files{"proc/self/cgroup": "4:memory:/docker/0a1b\n", v1 + "memory.limit_in_bytes": "2000\n", v1 + "memory.usage_in_bytes": "500\n"},
			`{"cgroupMemory": {"limitBytes": 2000, "freeBytes": 1500}}`),
		Entry("in a v1 cgroup without limits, on an old kernel",
			Files{"proc/self/cgroup": "4:memory:/\n1:cpu:/\n", v1 + "memory.limit_in_bytes": "18446744073709551615\n",
				v2 + "cpu/cpu.cfs_quota_us": "-1\n"},
			`{"cgroupMemory": null, "cpuQuota": null}`),
		Entry("without leaving the cgroup mount", Files{"proc/self/cgroup": "0::/../..\n", "sys/memory.max": "5\n"}, `{"cgroupMemory": null}`),
	)

	DescribeTable("leaves what it cannot read null, and says why",
		func(ctx context.Context, changes Files, want, why string) {
			sample, err := host.NewSource(local(Machine(changes))).Read(ctx)
			Expect(sample).To(golden.Have(want))
			Expect(err).To(MatchError(ContainSubstring(why)))
		},
		Entry(nil, Files{"proc/meminfo": Absent}, `{"memoryTotalBytes": null, "memoryFreeBytes": null, "cpuCount": 2}`, "meminfo"),
		Entry(nil, Files{"proc/meminfo": "MemTotal: 1000 kB\nMemFree: 10 kB\n"}, `{"memoryFreeBytes": null}`, "neither MemAvailable"),
		Entry(nil, Files{"proc/loadavg": "NaN 0 0\n"}, `{"loadAverage1m": null}`, "load: NaN"),
		Entry(nil, Files{"proc/uptime": "soon\n"}, `{"uptimeSeconds": null}`, "uptime"),
		Entry(nil, Files{"proc/stat": "cpu  1 1 1 1\n"}, `{"cpuCount": null}`, "lists no CPU"),
		Entry(nil, Files{v2 + "memory.max": "1000\n"}, `{"cgroupMemory": {"limitBytes": 1000, "freeBytes": null}}`, "cgroup memory use"),
		Entry(nil, Files{v2 + "memory.max": "lots\n"}, `{"cgroupMemory": {"limitBytes": null}}`, "cgroup memory limit"),
	)

	It("has a gap when a root does not exist", func(ctx context.Context) {
		root := Machine(nil)
		for _, machine := range []target.Local{{Procfs: root + "/typo"}, {Procfs: root + "/proc", Sysfs: root + "/typo"}} {
			sample, _ := host.NewSource(machine).Read(ctx)
			Expect(sample).To(Equal(gen.HostSample{Gap: new(gen.GapMissing)}))
		}
	})

	It("gives up on a file that blocks", func(ctx context.Context) {
		root := Machine(Files{"proc/uptime": Absent})
		FIFO(root + "/proc/uptime")
		soon, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
		defer cancel()
		sample, _ := host.NewSource(local(root)).Read(soon)
		Expect(sample).To(Equal(gen.HostSample{Gap: new(gen.GapTimedOut)}))
	})
})

func FuzzKernelFiles(f *testing.F) {
	names := []string{"proc/meminfo", "proc/uptime", "proc/self/cgroup", "proc/spl/kstat/zfs/arcstats",
		v2 + "memory.max", v2 + "memory.current", v2 + "memory.stat", v2 + "cpu.max"}
	f.Add("MemTotal: 9 kB\nMemAvailable: 1 kB\n\x001.5 2\x000::/\x00size 4 9\x00100\x0050\x00inactive_file 5\x001 2")
	root := f.TempDir()
	source := host.NewSource(local(root))
	f.Fuzz(func(t *testing.T, joined string) {
		texts := append(strings.Split(joined, "\x00"), make([]string, len(names))...)
		for i, name := range names {
			path := filepath.Join(root, name)
			if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(texts[i]), 0o644) != nil {
				t.Fatal("cannot write", path)
			}
		}
		sample, fault := source.Read(t.Context())
		if _, err := json.Marshal(sample); err != nil || sample.Gap != nil {
			t.Fatal(err, fault)
		}
	})
}
