package action

import (
	"context"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

var _ = Describe("A cleaning", func() {
	var (
		actor Actor
		dir   string
		op    cleanFiles
	)
	BeforeEach(func(ctx context.Context) {
		actor = Actor{Files: &evidence.Files{Target: target.Local{Procfs: "/proc"}}}
		dir = Tree(Files{"old.log": "a", "below/old.log": "b", "open.log": "c", "new.log": "d", ".ssh/key": "e"})
		longAgo := time.Now().Add(-48 * time.Hour)
		for _, name := range []string{"old.log", "below/old.log", "open.log", ".ssh/key"} {
			Expect(os.Chtimes(dir+"/"+name, longAgo, longAgo)).To(Succeed())
		}
		DeferCleanup(Must(os.Open(dir + "/open.log")).Close)
		op = cleanFiles{Path: dir, Before: time.Now().Add(-time.Hour)}
		op.Digest = Must(actor.listToClean(ctx, op)).digest(false)
	})

	It("deletes old files, and leaves those that are new, open or under .ssh", func(ctx context.Context) {
		Expect(op.Do(ctx, actor)).To(HaveField("Files", int64(2)))
		Expect([]string{dir + "/old.log", dir + "/below/old.log"}).To(HaveEach(Not(BeAnExistingFile())))
		Expect([]string{dir + "/open.log", dir + "/new.log", dir + "/.ssh/key"}).To(HaveEach(BeAnExistingFile()))
	})

	It("deletes nothing if the files are no longer those that were approved", func(ctx context.Context) {
		Write(dir, Files{"old.log": "written again"})
		Expect(op.Do(ctx, actor)).Error().To(MatchError(errListChanged))
		Expect(dir + "/below/old.log").To(BeAnExistingFile())
	})
})
