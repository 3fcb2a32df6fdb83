package disk

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

func TestDisk(t *testing.T) { Run(t, "Disks") }

// machine has the mounts of a table, of which /nfs never answers.
type machine struct {
	target.Local
	stuck chan struct{}
	asked *atomic.Int32
}

func (m machine) Space(_ context.Context, path string) (target.Space, error) {
	if path == "/nfs" {
		m.asked.Add(1)
		<-m.stuck
	}
	return target.Space{Used: 1, Free: 2}, nil
}

func withMounts(table string) (*Source, machine) {
	m := machine{target.Local{Procfs: Tree(Files{"self/mountinfo": table})}, make(chan struct{}), new(atomic.Int32)}
	DeferCleanup(func() { close(m.stuck) })
	return NewSource(&evidence.Files{Target: m}), m
}

var _ = Describe("Disks", func() {
	It("are the mounts that hold files, each measured once", func() {
		source, _ := withMounts(`1 0 8:1 / / rw - ext4 /dev/sda1 ro,errors=remount-ro
2 1 7:0 / /snap/core/1 ro - squashfs /dev/loop0 ro
3 1 0:5 / /var/lib/docker/overlay2/a/merged rw - overlay overlay rw
10 1 0:6 / /data/containers/` + strings.Repeat("ab", 32) + `/mounts/shm rw - tmpfs shm rw
4 1 8:2 /a /view ro - xfs /dev/sda2 rw
5 1 8:2 / /my\040disk rw - xfs /dev/sda2 rw
6 1 8:2 /a /bound rw - xfs /dev/sda2 rw
7 1 0:7 / /tmp rw - tmpfs tmpfs rw
8 7 0:8 / /tmp rw - btrfs /dev/sda3 rw
9 1 0:9 / /sys/firmware/efi/efivars rw - efivarfs efivarfs rw
`)
		Expect(source.Read(context.Background())).To(golden.Have(`{"gap": null, "mounts": [{"path": "/", "turnedReadOnly": true},
			{"path": "/view", "readOnly": true, "turnedReadOnly": false}, {"path": "/my disk", "sameAs": null, "freeBytes": 2},
			{"path": "/bound", "sameAs": "/my disk"}, {"path": "/tmp", "type": "btrfs"}]}`))
	})

	It("ask a mount that hangs only once, and measure the others", func() {
		source, m := withMounts("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:50 / /nfs rw - nfs4 nas:/ rw\n")
		for range 2 {
			Expect(source.Read(context.Background())).To(golden.Have(`{"mounts": [{"gap": null, "usedBytes": 1}, {"gap": "TIMED_OUT"}]}`))
		}
		Expect(m.asked.Load()).To(BeEquivalentTo(1))
	})

	It("take fstab's word on what is writable", func() {
		fstab := "# a /no b defaults\r\nUUID=1 /my\\040disk/ ext4 noatime,errors=remount-ro 0 2\r\nb /iso udf ro,user\nc /short xfs\n"
		Expect(writableIn(fstab)).To(Equal([]string{"/my disk", "/short"}))
	})

	It("are searched without following a link, entering a mount or counting a file twice", func() {
		big := strings.Repeat("x", 1<<20)
		files := Files{"a/b/big": big, "mounted/huge": big + big}
		for i := range 30 {
			files[fmt.Sprint("d", i, "/small")], files[fmt.Sprint("spool/", i)] = "x", ""
		}
		root := Tree(files)
		Expect(os.Symlink(root+"/mounted", root+"/link")).To(Succeed())
		Expect(os.Link(root+"/a/b/big", root+"/a/b/same")).To(Succeed())
		source, _ := withMounts("1 0 8:1 / " + root + "/mounted rw - ext4 /dev/sda1 rw\n")
		largest := Must(source.Largest(context.Background(), root+"/", time.Minute))
		Expect(largest.Complete).To(BeTrue())
		Expect(largest.Files[0].Path).To(HavePrefix(root + "/a/b/"))
		Expect(largest.Files[1].Bytes).To(BeNumerically("<", 1<<20))
		Expect(largest.Directories[0]).To(And(HaveField("Path", root+"/a"), HaveField("Bytes", BeNumerically("~", 1<<20, 1<<16))))
		Expect(largest.Directories).To(ContainElement(HaveField("Path", root+"/spool")), "it has the most entries")
	})
})
