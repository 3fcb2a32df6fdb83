//go:build linux

package logs

import (
	"context"
	"os"
	"path"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

// otherTarget reads local files but is no target.Local, so it is read as a remote host is.
type otherTarget struct{ target.Local }

// hungTarget is a target whose exact reads never finish.
type hungTarget struct{ target.Local }

func (hungTarget) ReadExact(ctx context.Context, _, _ string, _ target.Window) (target.Part, error) {
	<-ctx.Done()
	return target.Part{}, ctx.Err()
}

var _ = Describe("A log whose path has a link", func() {
	const (
		appUID = 1000
		ownLog = "/srv/app/logs/app.log"
	)
	var root string

	BeforeEach(func() {
		if os.Geteuid() != 0 {
			Lacking("root, to give files to another user")
		}
		root = Tree(Files{"srv/app/logs/app.log": "own\n", "srv/app/shared/app.log": "shared\n", "var/log/other/app.log": "private\n"})
		Expect(os.Chown(root+"/srv/app", appUID, appUID)).To(Succeed())
	})

	lastMessage := func(machine target.Target, name string) (string, error) {
		view := evidence.View{Files: &evidence.Files{Target: machine}, Root: root}
		records, err := File(context.Background(), view, name, time.Time{}, time.UTC, nil)
		if len(records) == 0 {
			return "", err
		}
		return records[len(records)-1].Message, err
	}
	replaceWithLink := func(name, to string) {
		Expect(os.RemoveAll(root + name)).To(Succeed())
		Expect(os.Symlink(to, root+name)).To(Succeed())
	}

	for where, machine := range map[string]target.Target{"on this host": target.Local{}, "on another": otherTarget{}} {
		DescribeTable("is refused "+where+" if it leads out of its user's files", func(name, to string) {
			Expect(lastMessage(machine, ownLog)).To(Equal("own"))
			replaceWithLink(name, to)
			Expect(lastMessage(machine, ownLog)).Error().To(MatchError(ErrUntrustedLink))
			Expect(lastMessage(machine, "/srv/app/logs/*.log")).Error().To(MatchError(ErrUntrustedLink))
		},
			Entry("from the file", ownLog, "/var/log/other/app.log"),
			Entry("from its directory", path.Dir(ownLog), "../../var/log/other"),
		)

		It("is read "+where+" if it stays among its user's files", func() {
			replaceWithLink(path.Dir(ownLog), "shared")
			Expect(lastMessage(machine, ownLog)).To(Equal("shared"))
		})

		It("is read "+where+" if only root can have made the link", func() {
			replaceWithLink("/var/log/app.log", ownLog)
			Expect(lastMessage(machine, "/var/log/app.log")).To(Equal("own"))
		})
	}

	It("is given up if reading it hangs", func() {
		replaceWithLink(path.Dir(ownLog), "shared")
		Expect(lastMessage(hungTarget{}, ownLog)).Error().To(MatchError(context.DeadlineExceeded))
	})

	It("is read through the mount of a container that does not run", func(ctx context.Context) {
		binds := []evidence.Bind{{Source: root + "/srv/app/logs", Destination: "/logs"}}
		view := evidence.View{Files: &evidence.Files{Target: target.Local{}}, Binds: binds}
		Expect(only(Must(File(ctx, view, "/logs/app.log", time.Time{}, time.UTC, nil))).Message).To(Equal("own"))
	})

	It("gives no other file while it is swapped back and forth", func(ctx context.Context) {
		swapping, stop := context.WithCancel(ctx)
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			at := root + ownLog
			for swapping.Err() == nil {
				_ = os.Rename(at, at+".was")
				_ = os.Symlink(root+"/var/log/other/app.log", at)
				_ = os.Rename(at+".was", at)
			}
		}()
		defer func() {
			stop()
			<-stopped
		}()
		for range 500 {
			message, _ := lastMessage(target.Local{}, ownLog) // an error is as good as no record
			Expect(message).To(BeElementOf("", "own"))
		}
	})
})
