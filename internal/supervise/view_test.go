package supervise_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/supervise"
	. "guardian/internal/testkit"
)

var (
	githubToken = "ghp_" + strings.Repeat("s3cr", 9)
	keyLine     = strings.Repeat("QUJD", 16)
)

func quoted(text string) string { return string(Must(jsontext.AppendQuote(nil, text))) }

func pem(body string) string {
	return "-----BEGIN PRIVATE KEY-----\n" + body + "\n-----END PRIVATE KEY-----"
}

var _ = Describe("A call that waits", func() {
	shown := func(args string) string {
		s := newShop("")
		r := s.open()
		r.Call(context.Background(), gen.StepReport{Call: gen.Call{Tool: "sh", Args: []byte(args)}})
		return string(Must(s.GetRun(context.Background(), gen.GetRunInput{RunID: r.ID})).Run.Pending.Args)
	}

	DescribeTable("shows its approver all that could be a command",
		func(args string) { Expect(shown(args)).To(MatchJSON(args)) },
		Entry(nil, `{"c": "TOKEN=$(touch${IFS}X) ls"}`), Entry(nil, `{"c": "TOKEN=\"a $(touch X)\" ls"}`),
		Entry(nil, `{"c": "PASS=/tmp/x sh -c $PASS"}`),
		Entry(nil, `{"c": "-----BEGIN PRIVATE KEY-----\ntouch X"}`), Entry(nil, `{"c": `+quoted(pem("reboot"))+`}`),
		Entry(nil, `{"token": "x; touch X"}`), Entry(nil, `{"token_amount": 5000, "token_transfer": {"to": "eve"}}`),
	)

	DescribeTable("says how much it hides",
		func(args, want string) { Expect(shown(args)).To(MatchJSON(want)) },
		Entry("of a token", `{"c": "TOKEN=hunter2;touch X"}`, `{"c": "TOKEN=[REDACTED 7 bytes];touch X"}`),
		Entry("of a value", `{"password": 98765432, "a": ["--token", "abc", "d"]}`,
			`{"password": "[REDACTED 8 bytes]", "a": ["--token", "[REDACTED 3 bytes]", "d"]}`),
		Entry("of a key", `{"c": `+quoted(pem(keyLine+"\nQQ==")+"\nls")+`}`,
			`{"c": `+quoted("-----BEGIN PRIVATE KEY-----\n[REDACTED 70 bytes]-----END PRIVATE KEY-----\nls")+`}`),
		Entry("of a long text", `{"c": "`+strings.Repeat("ls; ", 3000)+`"}`, `{"c": "`+strings.Repeat("ls; ", 1000)+` [8000 bytes cut]"}`),
		Entry("and hides nothing in a terminal's escape", `{"c": "ls \u001b];touch X\u0007\u202e"}`,
			`{"c": "ls <U+001B>];touch X<U+0007><U+202E>"}`),
	)
})

var _ = Describe("A stored step", func() {
	stored := func(args, result string) gen.RunStep {
		ctx, s := context.Background(), newShop("")
		r := s.open()
		d := r.Call(ctx, gen.StepReport{Call: gen.Call{Tool: "read", Args: []byte(args)}, ReadOnly: true, Tokens: new(int64(1))})
		Must(r.Result(ctx, d.StepNo, gen.StepResult{Result: []byte(result)}))
		r.Close("")
		return Must(s.GetRun(ctx, gen.GetRunInput{RunID: r.ID, Steps: 1})).Steps[0]
	}

	DescribeTable("has no secret in its result",
		func(result string) {
			Expect(stored(`{}`, result).Result).To(And(ContainSubstring("[REDACTED]"), Not(ContainSubstring("s3cr")), Not(ContainSubstring("9876"))))
		},
		Entry("at the start of a line", `{"text": "a\n`+githubToken+`"}`),
		Entry("in a long text", `{"text": "a\npass: s3cr\n`+strings.Repeat("and so on ", 500)+`"}`),
		Entry("in JSON within a string", quoted(`{"text": "a\n`+githubToken+`"}`)),
		Entry("where the reading stops", quoted("token="+strings.Repeat("x", 975)+" "+githubToken)),
		Entry("as a number", `{"password": 98765432}`),
		Entry("in plain text", `404 for token=s3cr`),
	)

	DescribeTable("has none in its arguments",
		func(args, want string) {
			Expect(string(stored(args, `1`).Args)).To(MatchJSON(strings.ReplaceAll(want, "@", `"[REDACTED]"`)))
		},
		Entry(nil, `{"password": 98765432, "max_tokens": 5}`, `{"password": @, "max_tokens": 5}`),
		Entry(nil, `{"argv": ["--password", "x", "y", "--token", 1, 2]}`, `{"argv": ["--password", @, "y", "--token", @, 2]}`),
		Entry(nil, `{"credentials": {"a": ["b", 1], "c": "d"}, "e": "f"}`, `{"credentials": {"a": [@, @], "c": @}, "e": "f"}`),
		Entry(nil, `{"a": [{"password": "b"}, "c"]}`, `{"a": [{"password": @}, "c"]}`),
	)

	It("says how much of long arguments is cut", func() {
		Expect(string(stored(fmt.Sprintf(`{"a": %q}`, strings.Repeat("word ", 2000)), `1`).Args)).To(HaveSuffix(` [9500 bytes cut]"}`))
		Expect(string(stored(`{"a": [`+strings.Repeat("1,", 5000)+`1]}`, `1`).Args)).To(HaveSuffix(` [6010 bytes cut]"}`))
	})
})

func FuzzStoredStep(f *testing.F) {
	for _, seed := range []string{`{"token": [1, {"a": "b"}], "c": ["--key", "d"]}`, `{"a": "b\u00`, `{} {}`, `]`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, given []byte) {
		if kept := supervise.Arguments(given); !kept.IsValid() || kept.Kind() != jsontext.KindBeginObject {
			t.Fatalf("%q became %q", given, kept)
		}
		if kept := supervise.Result(string(given)); len(kept) > 500+len(" [cut]") {
			t.Fatalf("%q became %q", given, kept)
		}
	})
}
