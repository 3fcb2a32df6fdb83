package process

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestProcess(t *testing.T) { Run(t, "Processes") }

var id = strings.Repeat("ab", 32)

func stat(pid int, name string, flags int) string {
	return fmt.Sprintf("%d (%s) S 1 0 0 0 0 %d 0 0 0 0 150 50 0 0 20 0 1 0 60000 0 10%s\n", pid, name, flags, strings.Repeat(" 0", 28))
}

var _ = Describe("The process table", func() {
	It("reads a cgroup v2 host, and passes over kernel threads and a process that has just ended", func() {
		root := Machine(Files{
			"proc/2/stat": stat(2, "kthreadd", kernelThread), "proc/8/cgroup": "0::/\n",
			"proc/7/stat": stat(7, "a) R (b", 0), "proc/7/cgroup": "0::/system.slice/a.service/worker\n", "proc/7/fd/0": "",
			"proc/7/limits":     "Max processes  9  9  processes\nMax open files            64                   4096                 files\n",
			"proc/pressure/cpu": "some avg10=1.50 avg60=0.00 avg300=0.00 total=9\n",
			"sys/fs/cgroup/system.slice/a.service/pids.max": "5\n", "sys/fs/cgroup/system.slice/a.service/pids.current": "4\n",
			"sys/fs/cgroup/system.slice/a.service/pids.events": "max 3\nmax.imposed 1\n",
			"sys/fs/cgroup/system.slice/a.service/memory.high": "max\n", "sys/fs/cgroup/system.slice/a.service/cpu.max": "50000 100000\n",
			"sys/fs/cgroup/system.slice/a.service/cpu.stat": "usage_usec 9\nnr_periods 10\nnr_throttled 4\n",
		})
		Expect(os.Symlink("socket:[99]", root+"/proc/7/fd/3")).To(Succeed())
		Expect(os.Symlink("/var/log/a (deleted)", root+"/proc/7/fd/4")).To(Succeed())
		table := NewSource(target.Local{Procfs: root + "/proc", Sysfs: root + "/sys"}).Read(context.Background())
		Expect(table.Processes).To(golden.Have(`{"gap": null, "pressure": {"cpu": 1.5, "io": null},
			"tasks": [{"unit": "a.service", "current": 4, "limit": 5, "refused": 3}],
			"throttles": [{"unit": "a.service", "memoryHighBytes": 0, "cpus": 0.5, "throttledPercent": 40, "pressure": {"cpu": null}}],
			"processes": [{"process": "a) R (b", "state": "S", "unit": "a.service", "ageSeconds": 3000.25,
				"cpuSeconds": 2, "descriptors": 3, "descriptorLimit": 64}]}`))
		Expect(table.Sockets).To(HaveKey(uint64(99)))
		Expect(table.Deleted).To(ConsistOf(HaveField("Path", "/var/log/a")))
	})

	It("is missing, and not empty, where procfs has no processes", func() {
		Expect(NewSource(target.Local{Procfs: Machine(nil) + "/proc"}).Read(context.Background()).Gap).To(HaveValue(Equal(gen.GapMissing)))
	})

	DescribeTable("tells what a process belongs to",
		func(membership string, want gen.Owner, tasks string) {
			var owner gen.Owner
			Expect(setOwner(&owner, membership)).To(Equal(tasks))
			Expect(owner).To(Equal(want))
		},
		Entry("v1", "5:pids:/system.slice/a.service\n1:name=systemd:/system.slice/a.service\n0::/",
			gen.Owner{Unit: new("a.service")}, "fs/cgroup/pids/system.slice/a.service"),
		Entry("Docker", "0::/system.slice/docker-"+id+".scope", gen.Owner{Container: &id}, "fs/cgroup/system.slice/docker-"+id+".scope"),
		Entry("rootless Podman", "0::/user@1.service/libpod-"+id+".scope/container",
			gen.Owner{Container: &id}, "fs/cgroup/user@1.service/libpod-"+id+".scope"),
		Entry("outside the cgroup namespace", "0::/../a.service", gen.Owner{Unit: new("a.service")}, ""),
		Entry("nothing", "0::/", gen.Owner{}, ""),
	)
})

func FuzzMembership(f *testing.F) {
	f.Add("5:pids:/a.service\n1:name=systemd:/a.service\n0::/docker/" + id)
	f.Fuzz(func(t *testing.T, membership string) {
		if tasks := setOwner(&gen.Owner{}, membership); tasks != "" && !strings.HasPrefix(tasks, "fs/cgroup/") {
			t.Fatalf("%q is outside the cgroup mount", tasks)
		}
	})
}
