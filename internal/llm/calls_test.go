package llm

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
)

const (
	written = `{"name":"status","arguments":{"unit":"nginx"}}`
	found   = `status{"unit":"nginx"}`
)

func spelled(calls []Call) string {
	var all []string
	for _, call := range calls {
		all = append(all, call.Name+string(call.Arguments))
	}
	return strings.Join(all, " ")
}

var _ = Describe("A model's text", func() {
	DescribeTable("holds calls", func(text, want string) { Expect(spelled(CallsIn(text))).To(Equal(want)) },
		Entry("bare", written, found),
		Entry("in a fence", "```json\n"+written+"\n```", found),
		Entry("in tags", "<tool_call>\n"+written+"\n</tool_call><tool_call>"+written, found+" "+found),
		Entry("in prose with stray marks", `The 5" disk {sda [1] is full { so: `+written+" }.", found),
		Entry("in an array", "[TOOL_CALLS]["+written+", "+written+"]", found+" "+found),
		Entry("with parameters", `{"name":"status","parameters":{"unit":"nginx"}}`, found),
		Entry("with args", `{"tool":"status","args":{"unit":"nginx"}}`, found),
		Entry("with input", `{"type":"tool_use","name":"status","input":{"unit":"nginx"}}`, found),
		Entry("under function", `{"type":"function","function":`+written+`}`, found),
		Entry("named by function", `{"function":"status","arguments":{"unit":"nginx"}}`, found),
		Entry("with arguments outside the wrapper", `{"function":{"name":"status"},"arguments":{"unit":"nginx"}}`, found),
		Entry("under tool_calls", `{"tool_calls":[{"id":"1","function":`+written+`},`+written+`]}`, found+" "+found),
		Entry("under tool", `{"tool":`+written+`}`, found),
		Entry("with arguments beside tool", `{"tool":"status","unit":"nginx"}`, found),
		Entry("with arguments as a string", `{"name":"status","arguments":"{\"unit\":\"nginx\"}"}`, found),
		Entry("without arguments", `{"name":"a"} {"name":"b","arguments":null} {"name":"c","arguments":""} {"type":"function","name":"d"}`,
			"a{} b{} c{} d{}"),
		Entry("with arguments that are no object", `{"name":"a","arguments":"nginx"}{"name":"b","args":[1]}`, `a"nginx" b[1]`),
		Entry("with a call as an argument", `{"name":"a","arguments":`+written+`}`, "a"+written),
		Entry("with tags and braces in a string", `{"name":"a","args":{"q":"</think>}\"<think>"}}`, `a{"q":"</think>}\"<think>"}`),
		Entry("after a broken one", `<tool_call>{"name":"a","arguments":{}</tool_call>`+written, found),
		Entry("after thinking", `<think>{"name":"a"}</think>`+written, found),
		Entry("after thinking that the template began", `maybe {"name":"a"} or {"na</think>`+written, found),
	)

	DescribeTable("holds no call", func(text string) { Expect(CallsIn(text)).To(BeEmpty()) },
		Entry("when empty", ""),
		Entry("in a tool's name", "I would not call status(unit=nginx)."),
		Entry("in a record", `{"name":"nginx","state":"failed"}`),
		Entry("in a field of something else", `{"example":`+written+`}`),
		Entry("in a cut object", `{"name":"a","arguments":{"name":"nginx"}`),
		Entry("in a broken object", `{"name":"a", oops "arguments":{"name":"nginx"}}`),
		Entry("with two names", `{"name":"a","name":"b","arguments":{}}`),
		Entry("with a name that is no string", `{"name":7,"arguments":{}}`),
		Entry("in thinking that was cut", "<think>"+written),
		Entry("nested too deep", strings.Repeat(`{"tool":`, limit.ModelCallNesting)+written+strings.Repeat("}", limit.ModelCallNesting)),
	)

	DescribeTable("gives its first object", func(text, want string) { Expect(string(ObjectIn(text))).To(Equal(want)) },
		Entry("from a fence", "So {x}:\n```json\n{ \"a\": {} }\n```\n{}", `{ "a": {} }`),
		Entry("past thinking", `<think>{"a":1}</think>{"a":2}`, `{"a":2}`),
		Entry("or none", `[1] {"a":{"b":1}`, ""),
	)
})

func checkCalls(t *testing.T, calls []Call) {
	for _, call := range calls {
		if !call.Arguments.IsValid() {
			t.Fatalf("%s has the arguments %q", call.Name, call.Arguments)
		}
	}
}

func FuzzCallsIn(f *testing.F) {
	f.Add("<think>a</think>```json\n[" + written + "]```")
	f.Add(`{"tool_calls":[{"function":{"name":"a","arguments":"{\"b\":1}"}},{"tool":"c","d":2}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		checkCalls(t, CallsIn(text))
		if object := ObjectIn(text); object != nil && (object.Kind() != '{' || !object.IsValid()) {
			t.Fatalf("%q is no object", object)
		}
		if got := spelled(CallsIn("<think>" + strings.ReplaceAll(text, "</", "< /") + "</think>" + written)); got != found {
			t.Fatalf("thinking changed the calls to %s", got)
		}
	})
}

// BenchmarkCallsIn reads texts that would make a careless scanner go back again and again. Its speed must not fall with the size.
func BenchmarkCallsIn(b *testing.B) {
	for _, piece := range []string{"{", `{"a":`, `{"`, "{   ", "<think>", `{"</think>`, "{}"} {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(piece, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					CallsIn(text)
				}
			})
		}
	}
}
