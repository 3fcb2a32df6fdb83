package action

import (
	"context"
	"os"
	"os/exec"
	"path"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/evidence"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

// The lab swaps things between request and approval. Here they are swapped later still, after the last listing. The scripts for
// SSH run in this machine's own sh.
var _ = Describe("A file that is swapped after it was listed", func() {
	actor := Actor{Files: &evidence.Files{Target: target.Local{}}}
	ways := map[string]func(context.Context, target.File) int64{
		"delete": func(ctx context.Context, f target.File) int64 { return Must(deleteLocal(ctx, []target.File{f})).Files },
		"delete by script": func(ctx context.Context, f target.File) int64 {
			return Must(actor.deleteRemote(ctx, []target.File{f})).Files
		},
		"truncate": func(_ context.Context, f target.File) int64 {
			var done cleanResult
			done.count(f, truncateLocal(f))
			return done.Files
		},
		"truncate by script": func(ctx context.Context, f target.File) int64 { return Must(actor.truncateRemote(ctx, f)).Files },
	}

	DescribeTable("is left alone, and so is what it now leads to",
		func(ctx context.Context, swap string, changed int) {
			for way, apply := range ways {
				dir := Tree(Files{"logs/a.log": "listed", "other/a.log": "other"})
				listed := Must(target.Local{}.Stat(ctx, dir+"/logs/a.log"))
				command := exec.Command("sh", "-ec", swap)
				command.Dir = dir
				Expect(command.Run()).To(Succeed())
				Expect(apply(ctx, listed)).To(BeEquivalentTo(changed), way)
				Expect(Read(path.Join(dir, "other/a.log"))).NotTo(BeEmpty(), way)
				content, _ := os.ReadFile(listed.Path)
				emptied := len(content) == 0
				Expect(emptied).To(Equal(changed == 1), way)
			}
		},
		Entry("unless nothing was swapped", "true", 1),
		Entry("when it is a link", "ln -sf ../other/a.log logs/a.log", 0),
		Entry("when it is another file's second name", "ln -f other/a.log logs/a.log", 0),
		Entry("when its directory is a link", "mv logs gone; ln -s other logs", 0),
		Entry("when it has been moved, and a link leads to it", "rm -r other; mv logs other; ln -s other logs", 0),
	)
})
