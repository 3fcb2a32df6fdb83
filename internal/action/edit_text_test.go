package action

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

// editText does to a text what config_edit does to a file.
func editText(text, old, piece string, line int, known ...string) (replacement, error) {
	c := newConfigText(text, known...)
	at, err := c.find(old, line)
	if err == nil {
		err = checkNew(piece)
	}
	if err != nil {
		return replacement{}, err
	}
	return c.replace(at, c.withLineEnds(piece, at.start))
}

var _ = Describe("A replacement in a config", func() {
	DescribeTable("changes the piece and no other byte",
		func(text, old, piece string, line int, want string) {
			Expect(Must(editText(text, old, piece, line)).after.text).To(Equal(want))
		},
		Entry("in a line", "a 1;\nb 2;\n", "b 2", "b 3", 0, "a 1;\nb 3;\n"),
		Entry("to nothing", "a 1;\nb 2;\n", "a 1;\n", "", 0, "b 2;\n"),
		Entry("with no line break at the end", "a 1;", "1", "2", 0, "a 2;"),
		Entry("across CRLF", "a 1;\r\nb 2;\r\n", "1;\nb", "1;\nc 5;\nb", 0, "a 1;\r\nc 5;\r\nb 2;\r\n"),
		Entry("from a line break on, in CRLF", "a 1;\r\nb 2;\r\n", "\nb 2;", "", 0, "a 1;\r\n"),
		Entry("in the last line of CRLF", "a 1;\r\nb 2;", "b 2;", "b 2;\nc 3;", 0, "a 1;\r\nb 2;\r\nc 3;"),
		Entry("given in CRLF for a file in LF", "a 1;\nb 2;\n", "1;\r\nb", "1;\r\nc", 0, "a 1;\nc 2;\n"),
		Entry("after a BOM", "\ufeffa 1;\n", "a 1", "a 2", 0, "\ufeffa 2;\n"),
		Entry("beside Latin-1", "a 1; # caf\xe9\n", "a 1", "a 2", 0, "a 2; # caf\xe9\n"),
		Entry("on the line that is named", "a 1;\na 1;\n", "a 1", "a 2", 2, "a 1;\na 2;\n"),
		Entry("beside a secret", "url = redis://app:hunter2abc@db:6378/0\n", ":6378", ":6379", 0, "url = redis://app:hunter2abc@db:6379/0\n"),
	)

	DescribeTable("is refused",
		func(text, old, piece string, line int, why string) {
			_, err := editText(text, old, piece, line)
			Expect(err).To(MatchError(ContainSubstring(why)))
		},
		Entry("if old is absent", "a 1;\n", "b", "c", 0, "not in the file"),
		Entry("if only its spaces differ", "x;\n\ta  1;\n", "a 1", "a 2", 0, "line 2 has it with other spaces"),
		Entry("if it is there twice", "a 1;\nx;\na 1;\n", "a 1", "a 2", 0, "2 times (lines 1, 3)"),
		Entry("if it overlaps itself", "aaa\n", "aa", "b", 0, "2 times (line 1)"),
		Entry("if it is on another line", "a 1;\nx;\n", "a 1", "a 2", 2, "but on line 1"),
		Entry("if nothing changes", "a 1;\n", "a 1", "a 1", 0, "the same"),
		Entry("if old is copied with its mark", "password = hunter2abc\n", "password = [REDACTED]", "", 0, "holds a redacted value"),
		Entry("if new has the mark", "a 1;\n", "1", "[REDACTED]", 0, "would be written as it is"),
		Entry("if new has an escape", "a 1;\n", "1", "\x1b[2K", 0, "control character"),
		Entry("if new is a secret", "a 1;\n", "a 1;", "password = hunter2abc", 0, "looks like a secret"),
		Entry("if it lays a secret bare", "password = hunter2abc\n", "password", "note", 0, "take away the name"),
		Entry("if it lays a block of them bare", "environment:\n  A: plain\n", "environment", "labels", 0, "take away the name"),
	)

	DescribeTable("answers a right guess at a secret as it answers a wrong one",
		func(format string, known bool) {
			answer := func(secret, guess string) string {
				var values []string
				if known {
					values = []string{secret}
				}
				r, err := editText(fmt.Sprintf(format, secret), guess, "x", 0, values...)
				if err != nil {
					return err.Error()
				}
				return r.diff()
			}
			text := fmt.Sprintf(format, "hunter2abc")
			for start := range len(text) {
				for end := start + 1; end <= len(text); end++ {
					Expect(answer("hunter2abc", text[start:end])).To(And(
						Equal(answer("Zq7wPkL9xVjj", text[start:end])), Not(ContainSubstring("hunter2"))), text[start:end])
				}
			}
		},
		Entry("by its name", "port 1\npassword = %s\nhost b\n", false),
		Entry("after a space, in CRLF with a BOM", "\ufeffrequirepass %s\r\nport 1\r\n", false),
		Entry("in a URL", "to http://app:%s@db:1/;\n", false),
		Entry("known from its workload", "port 1\nnote %s here\n", true),
	)

	It("is shown as a diff, with the secrets near it hidden", func() {
		r := Must(editText("a\r\nb\r\npassword = hunter2abc\r\nport 1\r\nc\r\n", "port 1", "port 2\nhost x", 0))
		Expect(r.diff()).To(Equal("@@ -2,4 +2,5 @@\n b\n password = [REDACTED]\n-port 1\n+port 2\n+host x\n c"))
	})

	It("hides the file's secrets in a program's message", func() {
		c := newConfigText("requirepass hunter2abc\n")
		Expect(c.withoutSecrets(`unknown directive "hunter2abc"`)).To(Equal(`unknown directive "[REDACTED]"`))
	})
})

func FuzzEditText(f *testing.F) {
	f.Add("a 1;\r\npassword = hunter2abc\r\n", "a 1", "a 2\nb")
	f.Add("\ufeffenvironment:\n  A: b\n\x1b]\n\a", "\n", "")
	f.Fuzz(func(t *testing.T, text, old, piece string) {
		r, err := editText(text, old, piece, 0)
		if err != nil || old == "" {
			return
		}
		if back := r.after.text[:r.new.start] + text[r.old.start:r.old.end] + r.after.text[r.new.end:]; back != text {
			t.Fatalf("the undo gives %q", back)
		}
		for i, secret := range r.before.hidden {
			if moved := r.after.hidden[i]; text[secret.start:secret.end] != r.after.text[moved.start:moved.end] {
				t.Fatalf("a hidden part has changed: %q", r.after.text)
			}
		}
		if !strings.HasPrefix(r.diff(), "@@ -") {
			t.Fatal(r.diff())
		}
	})
}
