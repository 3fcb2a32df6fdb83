package journal

import (
	"bufio"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	. "guardian/internal/testkit"
	"guardian/internal/unitname"
)

// The lab's specs read the real journal. These cover what its journalctl cannot be made to write.
func TestJournal(t *testing.T) { Run(t, "Journal entries") }

func reader(text string) *bufio.Reader {
	return bufio.NewReaderSize(strings.NewReader(text), limit.JournalEntryBytes)
}

var _ = Describe("A record", func() {
	It("survives a null message, a repeated field of bytes and a bad priority", func() {
		in := reader(`{"MESSAGE":null,"PRIORITY":"99"}` + "\n" + `{"MESSAGE":[[104,105],"there"],"PRIORITY":"2"}` + "\n")
		Expect(Must(readRecord(in)).entry()).To(And(HaveField("Message", ""), HaveField("Priority", int64(6))))
		Expect(Must(readRecord(in)).entry()).To(And(HaveField("Message", "hi\nthere"), HaveField("Priority", int64(2))))
		Expect(readRecord(in)).Error().To(MatchError(io.EOF))
	})

	It("that is too long is noted and passed, with its cursor", func() {
		in := reader(`{"__CURSOR":"c1","MESSAGE":"` + strings.Repeat("x", 3*limit.JournalEntryBytes) + "\"}\n" + `{"MESSAGE":"next"}` + "\n")
		Expect(readRecord(in)).To(Equal(record{Cursor: "c1", Message: "[an entry too long to read]"}))
		Expect(readRecord(in)).To(Equal(record{Message: "next"}))
	})
})

var _ = DescribeTable("The default deny list",
	func(r record, withheld bool) {
		deny := unitname.DenyList{"sshd.service", "systemd-*.service"}
		Expect(Screen{Denied: func(unit string) bool { return deny.Covers(nil, unit) }}.withholds(r)).To(Equal(withheld))
	},
	Entry("withholds sshd's lines in a session", record{From: "session-4.scope", Command: "sshd"}, true),
	Entry("withholds those of OpenSSH 9.8", record{From: "session-4.scope", Command: "sshd-session"}, true),
	Entry("withholds those of OpenSSH 10", record{From: "session-4.scope", Command: "sshd-auth"}, true),
	Entry("withholds the last line of a session that has ended", record{Identifier: "sshd-session"}, true),
	Entry("withholds one of systemd's services", record{From: "systemd-logind.service", Command: "systemd-logind"}, true),
	Entry("shows what systemd says about sshd", record{From: "init.scope", About: "ssh.service", Command: "systemd"}, false),
	Entry("shows what a script piped to systemd-cat", record{From: "cron.service", Command: "systemd-cat"}, false),
)

func FuzzRecord(f *testing.F) {
	f.Add(`{"MESSAGE":[[104],"a"],"PRIORITY":"3","_PID":"7","__REALTIME_TIMESTAMP":"1798192559542970"}`)
	f.Fuzz(func(t *testing.T, line string) {
		r, err := readRecord(bufio.NewReader(strings.NewReader(line + "\n")))
		if err == nil && (r.entry().Priority < 0 || r.entry().Priority > 7) {
			t.Fatalf("priority %d", r.entry().Priority)
		}
	})
}
