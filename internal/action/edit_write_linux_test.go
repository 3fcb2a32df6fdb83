package action

import (
	"context"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

var _ = Describe("Writing a config", func() {
	const before, after = "port 1\n", "port 22 # it's $HOME `x` \\n \xe9\r\n"
	var (
		dir, file string
		actor     Actor
	)
	write := func(name string) WriteConfig {
		return WriteConfig{Path: name, Was: hashOf([]byte(before)), Content: []byte(after)}
	}
	BeforeEach(func() {
		dir = Must(filepath.EvalSymlinks(Tree(Files{"conf/-it's a.conf": before, "other/a.conf": before})))
		file = dir + "/conf/-it's a.conf"
		guards := guard.NewSet("", gen.Neverhang{StatusTimeoutMS: 60_000}, "", nil)
		actor = Actor{Files: &evidence.Files{Target: target.Local{}}, Systemd: systemd.NewSource(target.Local{}, guards, systemd.Manager{})}
	})

	It("keeps the file itself and its mode, and leaves nothing beside it", func(ctx context.Context) {
		Expect(os.Chmod(file, 0o640)).To(Succeed())
		was := Must(os.Stat(file))
		Expect(Perform(ctx, actor, write(file))).To(Equal(WriteResult{}))
		now := Must(os.Stat(file))
		Expect([]any{Read(file), os.SameFile(was, now), now.Mode()}).To(Equal([]any{after, true, was.Mode()}))
		Expect(os.ReadDir(dir + "/conf")).To(HaveLen(1))
	})

	DescribeTable("changes nothing",
		func(ctx context.Context, swap func() error, why string) {
			Expect(swap()).To(Succeed())
			was := Read(file)
			_, err := Perform(ctx, actor, write(file))
			Expect(err).To(MatchError(ContainSubstring(why)))
			Expect([]string{Read(file), Read(dir + "/other/a.conf")}).To(Equal([]string{was, before}))
			Expect(filepath.Glob(dir + "/*/.guardian*")).To(BeEmpty())
		},
		Entry("if the content has changed", func() error { return os.WriteFile(file, []byte("port 3\n"), 0o644) }, "somebody else"),
		Entry("if the file has become a link", func() error { _ = os.Remove(file); return os.Symlink(dir+"/other/a.conf", file) }, "link"),
		Entry("if it has become a hard link", func() error { _ = os.Remove(file); return os.Link(dir+"/other/a.conf", file) }, "hard link"),
		Entry("if its directory has become a link", func() error {
			_ = os.Rename(dir+"/conf", dir+"/moved")
			return os.Symlink(dir+"/moved", dir+"/conf")
		}, "link"),
		Entry("if it is set-uid", func() error { return os.Chmod(file, os.ModeSetuid|0o755) }, "set-id"),
	)

	It("clears away what a killed edit has left", func(ctx context.Context) {
		left := dir + "/conf/.guardian-edit.99999999"
		Expect(os.Mkdir(left, 0o700)).To(Succeed())
		Expect(os.Link(file, left+"/file")).To(Succeed())
		Expect(Perform(ctx, actor, write(file))).To(Equal(WriteResult{}))
		Expect(left).NotTo(BeAnExistingFile())
	})

	Describe("in the root helper", func() {
		ask := func(ctx context.Context, globs []string, operation string, arguments any) error {
			grant := Grant{Policy: config.Policy{Permissions: gen.Permissions{Edit: globs}}, MayTestUnit: func(string) bool { return false }}
			request := helperRequest{Operation: operation, Arguments: Must(json.Marshal(arguments))}
			return answerOf(actor.serve(ctx, grant, request)).failure()
		}

		It("is done under the policy's patterns", func(ctx context.Context) {
			Expect(ask(ctx, []string{dir + "/conf"}, "write-config", write(file))).To(Succeed())
			Expect(Read(file)).To(Equal(after))
		})

		It("is refused elsewhere, and so is all that the helper does not know", func(ctx context.Context) {
			globs, other := []string{dir + "/conf"}, dir+"/other/a.conf"
			Expect(ask(ctx, globs, "write-config", write(other))).To(MatchError(ErrOutsidePolicy))
			Expect(ask(ctx, globs, "write-config", write(dir+"/conf/../other/a.conf"))).To(MatchError(ErrOutsidePolicy))
			Expect(ask(ctx, nil, "write-config", write(file))).To(MatchError(ErrOutsidePolicy))
			Expect(ask(ctx, globs, "write-config", map[string]string{"path": file, "mode": "777"})).To(MatchError(ErrOutsidePolicy))
			Expect(ask(ctx, globs, "run", write(file))).To(MatchError(ErrOutsidePolicy))
			Expect(ask(ctx, globs, "test-config", ConfigTest{Unit: "nginx.service"})).To(MatchError(ErrOutsidePolicy))
			Expect([]string{Read(file), Read(other)}).To(HaveEach(before))
		})

		DescribeTable("is refused for Guardian's own files and for secrets, whatever the patterns say",
			func(ctx context.Context, name string) {
				name = dir + name
				actor.Own = []string{dir + "/own.yaml"}
				Expect(ask(ctx, []string{"/"}, "write-config", write(name))).To(MatchError(ErrOutsidePolicy))
			},
			Entry(nil, "/own.yaml"), Entry(nil, "/guardian-root@.service"), Entry(nil, "/guardian.service.d/a.conf"),
			Entry(nil, "/bin/guardianctl"), Entry(nil, "/.ssh/authorized_keys"), Entry(nil, "/shadow"), Entry(nil, "/.env"),
		)
	})
})
