package logs

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
	"guardian/internal/target"
	. "guardian/internal/testkit"
)

func readSample(tb testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

var _ = Describe("A log file", func() {
	read := func(root, pattern string, since time.Time) ([]gen.JournalEntry, error) {
		view := evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: root}
		return File(context.Background(), view, pattern, since, time.UTC, nil)
	}

	It("is the newest match that is neither empty, compressed nor a directory", func() {
		root := Tree(Files{"l/a.log": "old\n", "l/b.log": "new\n", "l/c.log": "", "l/b.log.2.gz": "x", "l/b.log.bz2.1": "x", "l/d/e": "x"})
		for age, name := range []string{"b.log", "a.log"} {
			at := time.Now().Add(-time.Duration(age+1) * time.Hour)
			Expect(os.Chtimes(root+"/l/"+name, at, at)).To(Succeed())
		}
		record := only(Must(read(root, "/l/*", time.Time{})))
		record.Time = stamp.Time{}
		Expect(record).To(Equal(gen.JournalEntry{Message: "new", Priority: 6, OwnFile: true, File: "/l/b.log", Identifier: "b.log"}))
		Expect(read(root, "/l/*", time.Now())).To(BeNil())
		Expect(read(root, "/l/c.log", time.Time{})).To(BeNil())
	})

	It("gives its last 200 records", func() {
		records := Must(read(Tree(Files{"a": strings.Repeat("line\n", 20000) + "last\n"}), "/a", time.Time{}))
		Expect(records).To(HaveLen(200))
		Expect(records[199].Message).To(Equal("last"))
	})

	It("is missing if nothing matches", func() {
		Expect(read(Tree(nil), "/*.log", time.Time{})).Error().To(MatchError(fs.ErrNotExist))
	})

	It("gives nothing if it is a link to standard error", func() {
		root := Tree(nil)
		Expect(os.Symlink("/dev/stderr", root+"/error.log")).To(Succeed())
		Expect(read(root, "/error.log", time.Time{})).To(BeNil())
		Expect(read("", root+"/error.log", time.Time{})).To(BeNil())
	})
})
