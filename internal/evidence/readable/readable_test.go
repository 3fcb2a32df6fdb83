//go:build linux

package readable_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/evidence"
	"guardian/internal/evidence/readable"
	"guardian/internal/pick"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func TestReadable(t *testing.T) { Run(t, "Readable files") }

func local() target.Target { return target.Local{} }

// through runs the remote script on this machine, in a shell.
func through(shell string) func() target.Target {
	return func() target.Target {
		Program(shell)
		dir := Tree(Files{"ssh": "#!/bin/sh\nexec " + shell + "\n"})
		Expect(os.Chmod(dir+"/ssh", 0o755)).To(Succeed())
		remote := target.NewSSH(target.SSHOptions{Address: "far", Program: dir + "/ssh", ConnectWait: time.Minute})
		DeferCleanup(remote.Close)
		return remote
	}
}

func newList() *readable.List {
	return &readable.List{Denied: func(unit string) bool { return unit == "sshd.service" || unit == "vault.service" }}
}

func texts(e gen.Excerpt) []string {
	return pick.Each(e.Lines, func(line gen.ExcerptLines) string { return fmt.Sprint(line.Number, " ", line.Text) })
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	Must(w.Write([]byte(text)))
	Expect(w.Close()).To(Succeed())
	return packed.String()
}

var _ = DescribeTableSubtree("A file", func(machine func() target.Target) {
	var view evidence.View
	BeforeEach(func() { view = evidence.View{Files: &evidence.Files{Target: machine()}, Root: Tree(nil)} })
	read := func(ctx context.Context, kind readable.Kind, text string, q readable.Query) (gen.Excerpt, error) {
		Write(view.Root, Files{"app/it's a.log": text})
		e := readable.Entry{Path: "/app/it's a.log", Kind: kind, View: view}
		if q.Zone = time.UTC; kind.IsLog() {
			return newList().LogPage(ctx, e, q)
		}
		return newList().ConfigPage(ctx, e, q)
	}

	It("reads the same however it was saved", func(ctx context.Context) {
		wide := Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("één\r\ntwo\r\n"))
		for _, text := range []string{"één\ntwo\n", "één\ntwo", "\ufefféén\r\ntwo\r\n", wide} {
			for _, kind := range []readable.Kind{readable.Config, readable.Log} {
				Expect(texts(Must(read(ctx, kind, text, readable.Query{})))).To(HaveExactElements("1 één", "2 two"))
			}
		}
	})

	It("is paged without a line lost or repeated, gzipped or not", func(ctx context.Context) {
		var text strings.Builder
		var want []string
		for i := 1; i <= 700; i++ {
			fmt.Fprintf(&text, "%d%s\n", i, strings.Repeat(" ", 500))
			want = append(want, fmt.Sprint(i, " ", i))
		}
		for _, saved := range []string{text.String(), gzipped(text.String())} {
			var got []string
			for q := (readable.Query{Lines: 500}); ; {
				page := Must(read(ctx, readable.Log, saved, q))
				got = append(pick.Each(texts(page), strings.TrimSpace), got...)
				if page.NextPage == "" {
					break
				}
				q.Page = Must(strconv.ParseInt(page.NextPage, 10, 64))
			}
			Expect(got).To(Equal(want))
		}
	})

	It("gives a range of lines, and the lines since a moment", func(ctx context.Context) {
		const text = "2026-03-01T07:00:00Z old\n  its trace\n2026-03-01T08:00:00Z new\n  trace\n"
		Expect(texts(Must(read(ctx, readable.Config, text, readable.Query{From: 2, To: 2})))).To(HaveExactElements("2   its trace"))
		Expect(texts(Must(read(ctx, readable.Log, text, readable.Query{From: 2, To: 2})))).To(HaveExactElements("2   its trace"))
		since := readable.Query{Since: time.Date(2026, 3, 1, 7, 30, 0, 0, time.UTC)}
		Expect(texts(Must(read(ctx, readable.Log, text, since)))).To(HaveExactElements("3 2026-03-01T08:00:00Z new", "4   trace"))
	})

	It("answers a right guess at a secret as it does a wrong one", func(ctx context.Context) {
		for _, kind := range []readable.Kind{readable.Config, readable.Log} {
			guess := func(pattern string) gen.Excerpt {
				return Must(read(ctx, kind, "password=hunter2\n", readable.Query{Grep: regexp.MustCompile(pattern)}))
			}
			Expect(guess(`=h`)).To(Equal(guess(`=x`)))
			Expect(guess(`=(h|\[)`)).To(And(Equal(guess(`=(x|\[)`)), HaveField("Lines", HaveLen(1))))
		}
	})

	It("shows no part of a secret for a page that ends within it", func(ctx context.Context) {
		page := Must(read(ctx, readable.Log, "start\nsaid hunter2\n", readable.Query{Page: 16, Secrets: []string{"hunter2"}}))
		Expect(texts(page)).To(HaveExactElements("1 start"))
	})

	It("loses its queries, and the lines of a unit on the deny list", func(ctx context.Context) {
		page := Must(read(ctx, readable.Log, "Mar  1 08:00:00 web sshd-session[7]: Accepted\n\"GET /a?who=ann HTTP/1.1\"\n", readable.Query{}))
		Expect(texts(page)).To(HaveExactElements(`2 "GET /a?[REDACTED] HTTP/1.1"`))
		Expect(page.Withheld).To(BeTrue())
	})

	It("is opened through no link, and never if it is a FIFO", func(ctx context.Context) {
		Write(view.Root, Files{"real/a.log": "text"})
		Expect(os.Symlink("real", view.Root+"/dir")).To(Succeed())
		Expect(os.Symlink("a.log", view.Root+"/real/b.log")).To(Succeed())
		Expect(syscall.Mkfifo(view.Root+"/real/fifo", 0o600)).To(Succeed())
		for name, want := range map[string]error{
			"/dir/a.log": target.ErrLink, "/real/b.log": target.ErrLink, "/real/fifo": document.ErrNotRegular, "/real/none": os.ErrNotExist,
		} {
			Expect(view.Files.ReadExact(ctx, view.Root, name, target.Window{Bytes: 9})).Error().To(MatchError(want), name)
		}
		Expect(view.Files.ReadExact(ctx, "", "/proc/version", target.Window{Bytes: 9})).To(HaveField("Content", BeEmpty()))
	})
},
	Entry("on this machine", local), Entry("through dash", through("dash")), Entry("through bash", through("bash")),
)

var _ = DescribeTable("A log's name stands for",
	func(ctx context.Context, name string, covered bool) {
		list := newList()
		list.Entries = []readable.Entry{{Path: "/var/log/app.log", Kind: readable.Log}}
		Expect(list.Find(ctx, path.Join("/var/log", name)) != nil).To(Equal(covered))
	},
	Entry(nil, "app.log", true), Entry(nil, "app.log.1", true), Entry(nil, "app.log.12.gz", true), Entry(nil, "app.log-20260301.gz", true),
	Entry(nil, "app.log.key", false), Entry(nil, "app.log/../auth.log", false), Entry(nil, "app.log.1/x", false),
)

func FuzzLogPage(f *testing.F) {
	f.Add("2026-03-01T07:00:00Z a\r\n b\n", int64(0))
	f.Add("\x1f\x8b\x08\x00\x00\x00\x00\x00", int64(3))
	f.Add("\xff\xfea\x00\n\x00b\x00", int64(2))
	view := evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string, end int64) {
		if err := os.WriteFile(view.Root+"/a.log", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		q := readable.Query{Page: end, Lines: 1, Since: time.Unix(1, 0), Zone: time.UTC}
		page, _ := newList().LogPage(t.Context(), readable.Entry{Path: "/a.log", Kind: readable.Log, View: view}, q)
		if next, _ := strconv.ParseInt(page.NextPage, 10, 64); len(page.Lines) > 1 || (end > 0 && next >= end) {
			t.Fatalf("a page of one line that ends at %d is %+v", end, page)
		}
	})
}
