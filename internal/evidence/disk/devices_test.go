package disk

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = DescribeTable("An ext4 without the flag ro",
	func(ctx context.Context, shown, onError, errorAt, want string) {
		root := Tree(Files{
			"proc/self/mountinfo": "1 0 8:1 / / rw - ext4 /dev/root rw" + shown + "\n", "proc/stat": "btime 1000\n",
			"proc/partitions":               "major minor  #blocks  name\n\n   8        1   100 sda1\n",
			"proc/fs/ext4/sda1/options":     "rw\nerrors=" + onError + "\n",
			"sys/fs/ext4/sda1/errors_count": "2\n", "sys/fs/ext4/sda1/last_error_time": errorAt + "\n",
		})
		source := NewSource(&evidence.Files{Target: target.Local{Procfs: root + "/proc", Sysfs: root + "/sys"}})
		Expect(source.Read(ctx).Mounts).To(HaveExactElements(And(HaveField("Device", "sda1"), golden.Have(want))))
	},
	Entry("takes no writes after an error", "", "remount-ro", "2000", `{"turnedReadOnly": true, "errors": 2}`),
	Entry("takes them if it is set to go on", "", "continue", "2000", `{"turnedReadOnly": false, "errors": 2}`),
	Entry("takes them if the error was before the boot", "", "remount-ro", "500", `{"turnedReadOnly": false, "errors": 0}`),
	Entry("takes none if the kernel says so", ",emergency_ro", "remount-ro", "500", `{"turnedReadOnly": true}`),
)
