package redact_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/redact"
	"guardian/internal/redact/redacttest"
	. "guardian/internal/testkit"
)

func TestRedact(t *testing.T) { Run(t, "Redactor") }

var _ = Describe("Text", func() {
	DescribeTable("loses a key of a well-known shape",
		func(prefix string, length int) {
			Expect(redact.Text("using " + prefix + strings.Repeat("Z", length) + " now")).To(Equal("using [REDACTED] now"))
		},
		Entry(nil, "AKIA", 16), Entry(nil, "ghp_", 36), Entry(nil, "sk-ant-", 40), Entry(nil, "sk_live_", 24), Entry(nil, "xoxb-", 30),
		Entry(nil, "AIza", 35), Entry(nil, "glpat-", 20), Entry(nil, "eyJhbGciOiJI.eyJzdWIiOiIx.", 20),
	)

	It("loses terminal escapes, control characters and known values", func() {
		Expect(redact.Text("\x1b[31mred\x1b[0m\r\x00 \u202eabcdef abc \xff", "abc", "abcdef")).To(Equal("red [REDACTED] [REDACTED] \ufffd"))
	})
})

var _ = Describe("A unit file", func() {
	DescribeTable("keeps the names of its variables and none of their values",
		func(text, want string) { Expect(redact.UnitFile(text)).To(Equal(want)) },
		Entry(nil, `Environment=A=1 "B=two words" C='x y'`, "Environment=A=[REDACTED] B=[REDACTED] C=[REDACTED]"),
		Entry(nil, "Environment = A=1 \\\r\n# why\r\n  B=2\r\nUser=web", "Environment = A=[REDACTED] B=[REDACTED]\nUser=web"),
		Entry(nil, "#Environment=OLD=1 stray", "#Environment=OLD=[REDACTED] [REDACTED]"),
		Entry(nil, "# note \\\nEnvironment=A=1", "# note \\\nEnvironment=A=[REDACTED]"),
		Entry(nil, "SetCredential=db:hush", "SetCredential=[REDACTED]"),
		Entry(nil, "EnvironmentFile=/etc/web\nExecStart=/bin/web --secret \\\n  hush",
			"EnvironmentFile=/etc/web\nExecStart=/bin/web --secret [REDACTED]"),
	)
})

// FuzzRedact surrounds a secret with any lines. None of them may let it through.
func FuzzRedact(f *testing.F) {
	f.Add("[Service]", "User=web", uint8(0))
	f.Add("token: \"", "\x1b[", uint8(5))
	f.Add("# \\", "\\", uint8(11))
	f.Fuzz(func(t *testing.T, before, after string, pick uint8) {
		const secret = "Zq9wXk31"
		if strings.Contains(redact.Text(before+after), "Zq9") || strings.Contains(before+after, "Zq9") {
			t.Skip("the surroundings hold the secret themselves")
		}
		line := strings.ReplaceAll(redacttest.Shapes[int(pick)%len(redacttest.Shapes)], "§", secret)
		for _, got := range []string{
			redact.Text(before + "\n" + line + "\n" + after),
			redact.UnitFile(before + "\n\nEnvironment=PLAIN=" + secret + "\n" + after),
		} {
			if strings.Contains(got, secret) || !utf8.ValidString(got) || strings.Contains(got, "\x1b") {
				t.Fatalf("%q", got)
			}
		}
	})
}
