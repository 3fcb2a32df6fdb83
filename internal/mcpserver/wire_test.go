package mcpserver_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/config"
	"guardian/internal/mcpserver"
	. "guardian/internal/testkit"
	"guardian/internal/toolset"
	"guardian/tools/specgen/golden"
)

func TestMCPServer(t *testing.T) { Run(t, "MCP server") }

const initialize = `{"jsonrpc":"2.0","id":"init","method":"initialize",` +
	`"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"spec","version":"1"}}}`

func call(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, tool, arguments)
}

func serve(ctx context.Context, tools []gen.Tool, in io.Reader, out io.Writer) error {
	settings := config.Settings{Thresholds: gen.DefaultThresholds()}
	c, err := catalog.New(tools, toolset.New(toolset.NewSources(settings, true, time.Now)), catalog.Options{
		Sealed: true, Deadline: func(string) time.Duration { return time.Hour },
	})
	if err != nil {
		return err
	}
	return mcpserver.Stdio{In: in, Out: out}.Serve(ctx, mcpserver.New(c, "test", nil))
}

// transcript pipes lines in after the handshake, ends the input at once, and returns the answers to them.
func transcript(tools []gen.Tool, lines ...string) (answers []jsontext.Value) {
	GinkgoHelper()
	var out bytes.Buffer
	Expect(serve(context.Background(), tools, strings.NewReader(initialize+"\n"+strings.Join(lines, "\n")), &out)).To(Succeed())
	for line := range strings.Lines(out.String()) {
		if !strings.Contains(line, `"id":"init"`) {
			answers = append(answers, jsontext.Value(line))
		}
	}
	return answers
}

// slow is the catalog with tools that answer only after a pause, or when they are cancelled.
func slow(pause time.Duration) []gen.Tool {
	tool := gen.Tools[0]
	tool.Name, tool.Sealed = "slow", true
	tool.Call = func(ctx context.Context, _ *gen.Toolsets, _ func(any) error) (any, error) {
		select {
		case <-time.After(pause):
			return struct{}{}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return []gen.Tool{tool}
}

var _ = Describe("The wire", func() {
	const tool = "engineering_app_health"
	served := golden.Have(`{"id": 99, "result": {"structuredContent": {"status": "UNAVAILABLE"}}}`)
	huge := strings.Repeat("x", 10<<20)

	DescribeTable("answers a bad line with an error, and serves the next",
		func(line, want string) {
			Expect(transcript(gen.Tools, line, call(99, tool, "{}"))).To(ConsistOf(golden.Have(want), served))
		},
		Entry("text", `hello`, `{"id": null, "error": {"code": -32700}}`),
		Entry("half a message", `{"jsonrpc":"2.0","id":1,"meth`, `{"id": null, "error": {"code": -32700}}`),
		Entry("two messages on a line", call(1, tool, "{}")+call(2, tool, "{}"), `{"error": {"code": -32700}}`),
		Entry("binary", "\x00\xff\x01", `{"error": {"code": -32700}}`),
		Entry("deep nesting", strings.Repeat("[", 100_000), `{"error": {"code": -32700}}`),
		Entry("no object", `42`, `{"id": null, "error": {"code": -32600}}`),
		Entry("null", `null`, `{"id": null, "error": {"code": -32600}}`),
		Entry("a batch", `[`+call(1, tool, "{}")+`]`, `{"id": null, "error": {"code": -32600}}`),
		Entry("another version", `{"jsonrpc":"1.0","id":1,"method":"ping"}`, `{"id": 1, "error": {"code": -32600}}`),
		Entry("no method", `{"jsonrpc":"2.0","id":"a"}`, `{"id": "a", "error": {"code": -32600}}`),
		Entry("a method that is no string", `{"jsonrpc":"2.0","method":5,"id":1}`, `{"id": 1, "error": {"code": -32600}}`),
		Entry("a null id", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, `{"id": null, "error": {"code": -32600}}`),
		Entry("an id with a fraction", `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, `{"id": null, "error": {"code": -32600}}`),
		Entry("an unknown method", `{"jsonrpc":"2.0","id":1,"method":"shell"}`, `{"id": 1, "error": {"code": -32601}}`),
		Entry("no params", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, `{"id": 1, "error": {"code": -32600}}`),
		Entry("null params", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":null}`, `{"id": 1, "error": {}}`),
		Entry("a cursor that was never given", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"x"}}`,
			`{"id": 1, "error": {"code": -32602}}`),
		Entry("an unknown tool", call(1, "shell", "{}"), `{"id": 1, "error": {"code": -32602}}`),
		Entry("the server's inner tool", call(1, "dispatch", "{}"), `{"id": 1, "error": {"code": -32602}}`),
		Entry("an extra argument", call(1, tool, `{"path":"/etc"}`),
			`{"id": 1, "result": {"isError": true, "content": [{"text": "invalid arguments: path: unknown key; none is accepted here"}]}}`),
		Entry("10 MB of text", huge, `{"id": null, "error": {"code": -32600}}`),
		Entry("10 MB with the id first", call(1, tool, `{"a":"`+huge+`"}`), `{"id": 1, "error": {"code": -32600}}`),
		Entry("10 MB with the id last", `{"method":"ping","params":{"id":5,"a":"`+huge+`"},"jsonrpc":"2.0","id":"z"}`,
			`{"id": "z", "error": {"code": -32600}}`),
	)

	DescribeTable("serves a call",
		func(line string) { Expect(transcript(gen.Tools, line)).To(ConsistOf(served)) },
		Entry("with null arguments", call(99, tool, "null")),
		Entry("with none", `{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{"name":"engineering.app.health"}}`),
		Entry("after a BOM, among blank lines and with CRLF", "\r\n\ufeff"+call(99, tool, "{}")+"\r\n\r\n"),
		Entry("after an answer and a notification that nobody expects",
			`{"jsonrpc":"2.0","id":5,"result":{}}`+"\n"+`{"jsonrpc":"2.0","method":"x"}`+"\n"+call(99, tool, "{}")),
		Entry("of the greatest length", call(99, tool, "{}")+strings.Repeat(" ", limit.MCPMessageBytes-len(call(99, tool, "{}"))-1)+"\n"),
	)

	It("puts the whole answer in the text block too", func() {
		var answer struct {
			Result struct {
				Content []struct {
					Text string `json:"text"`
				} `json:"content"`
				Structured jsontext.Value `json:"structuredContent"`
			} `json:"result"`
		}
		Expect(json.Unmarshal(transcript(gen.Tools, call(1, tool, "{}"))[0], &answer)).To(Succeed())
		Expect(answer.Result.Content[0].Text).To(MatchJSON(string(answer.Result.Structured)))
	})

	It("answers every request that is still running when the input ends", func() {
		var lines []string
		for id := range 200 {
			lines = append(lines, call(id, "slow", "{}"))
		}
		Expect(transcript(slow(30*time.Millisecond), lines...)).
			To(And(HaveLen(200), HaveEach(golden.Have(`{"result": {"structuredContent": {}}}`))))
	})

	It("refuses an id that is in use, and honours a cancellation", func() {
		cancel := `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
		Expect(transcript(slow(time.Hour), call(1, "slow", "{}"), call(1, "slow", "{}"), cancel)).
			To(ConsistOf(golden.Have(`{"id": null, "error": {"code": -32600}}`), golden.Have(`{"id": 1}`)))
	})

	It("stops when the client no longer reads", func(ctx context.Context) {
		answers, out := io.Pipe()
		Expect(answers.Close()).To(Succeed())
		Expect(serve(ctx, gen.Tools, strings.NewReader(initialize+"\n"+call(1, tool, "{}")), out)).To(MatchError(io.ErrClosedPipe))
	}, SpecTimeout(time.Minute))
})

func FuzzWire(f *testing.F) {
	f.Add(call(1, "engineering_app_health", `{"a":1}`))
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}` + "\n[]\n" +
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	f.Fuzz(func(t *testing.T, input string) {
		var out bytes.Buffer
		last := `{"jsonrpc":"2.0","id":"the last one","method":"ping"}`
		err := serve(t.Context(), gen.Tools, strings.NewReader(initialize+"\n"+input+"\n"+last), &out)
		if err != nil || !strings.Contains(out.String(), `"id":"the last one"`) {
			t.Fatalf("the next request was not served: %v\n%s", err, &out)
		}
	})
}
