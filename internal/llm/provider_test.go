package llm

import (
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

const (
	ollamaBody = `{"model":"m","created_at":"2026-03-01T09:00:00Z","message":{"role":"assistant","content":"Checking.","thinking":"hm",
		"tool_calls":[{"id":"call_1","function":{"index":0,"name":"status","arguments":{"unit":"nginx"}}}]},
		"done":true,"done_reason":"stop","total_duration":5,"prompt_eval_count":30,"eval_count":9}`
	openAIBody = `{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"m","choices":[{"index":0,"logprobs":null,
		"finish_reason":"tool_calls","message":{"role":"assistant","content":"<think>hm</think>\nChecking.","refusal":null,
			"reasoning_content":"hm",
		"tool_calls":[{"id":"call_1","type":"function","function":{"name":"status","arguments":"{\"unit\":\"nginx\"}"}}]}}],
		"usage":{"prompt_tokens":30,"completion_tokens":9,"total_tokens":39}}`
	anthropicBody = `{"id":"msg_1","type":"message","role":"assistant","model":"m","content":[{"type":"thinking","thinking":"hm",
		"signature":"c2ln"},
		{"type":"text","text":"Checking."},{"type":"tool_use","id":"toolu_1","name":"status","input":{"unit":"nginx"}}],
		"stop_reason":"tool_use","stop_sequence":null,"stop_details":null,
		"usage":{"input_tokens":10,"cache_creation_input_tokens":null,"cache_read_input_tokens":20,"output_tokens":9}}`
	geminiBody = `{"candidates":[{"content":{"role":"model","parts":[{"text":"hm","thought":true},{"text":"Check"},{"text":"ing."},
		{"functionCall":{"name":"status","args":{"unit":"nginx"}},"thoughtSignature":"c2ln"}]},"finishReason":"STOP","index":0}],
		"usageMetadata":{"promptTokenCount":30,"candidatesTokenCount":5,"thoughtsTokenCount":4,"totalTokenCount":39}}`
)

func read(name, body string, hadTools bool) (Reply, error) {
	p, _ := providerNamed(name)
	return p.read([]byte(body), hadTools)
}

var _ = Describe("A response", func() {
	DescribeTable("gives text, calls and counts, and no thinking", func(provider, body string) {
		Expect(read(provider, body, true)).To(Equal(Reply{Text: "Checking.", Calls: CallsIn(written), InputTokens: 30, OutputTokens: 9}))
	}, Entry("Ollama", "ollama", ollamaBody), Entry("OpenAI", "openai", openAIBody), Entry("Anthropic", "anthropic", anthropicBody),
		Entry("Gemini", "gemini", geminiBody))

	It("has its text searched for calls only if there were tools and it made none", func() {
		const text = `"role":"assistant","content":"{\"name\":\"health\"}"`
		Expect(spelled(Must(read("ollama", `{"message":{`+text+`}}`, true)).Calls)).To(Equal("health{}"))
		Expect(Must(read("ollama", `{"message":{`+text+`}}`, false)).Calls).To(BeEmpty())
		Expect(spelled(Must(read("ollama", `{"message":{`+text+`,"tool_calls":[{"function":`+written+`}]}}`, true)).Calls)).To(Equal(found))
	})

	It("keeps arguments that were cut as a string", func() {
		reply := Must(read("openai", `{"choices":[{"finish_reason":"length","message":{"content":null,"tool_calls":[{"function":{"name":"a",`+
			`"arguments":"{\"u"}}]}}]}`, true))
		Expect(reply.Cut).To(BeTrue())
		Expect(spelled(reply.Calls)).To(Equal(`a"{\"u"`))
	})

	It("may hold its content in parts", func() {
		Expect(read("openai", `{"choices":[{"message":{"content":[{"type":"thinking","thinking":[]},{"type":"text","text":"a"}]}}]}`, false)).
			To(Equal(Reply{Text: "a"}))
	})

	DescribeTable("is an error", func(provider, body, want string) {
		Expect(read(provider, body, true)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry("when OpenAI refuses", "openai", `{"choices":[{"message":{"content":null,"refusal":"I cannot."}}]}`,
			"refused to answer: I cannot."),
		Entry("when OpenAI filters", "openai", `{"choices":[{"finish_reason":"content_filter","message":{}}]}`, "content_filter"),
		Entry("when a gateway fails late", "openai", `{"error":{"code":502,"message":"upstream failed"}}`, "upstream failed"),
		Entry("when a gateway fails midway", "openai", `{"choices":[{"finish_reason":"error","error":{"message":"lost"},"message":{}}]}`, "lost"),
		Entry("when Anthropic refuses", "anthropic",
			`{"content":[],"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"policy"}}`, "refused to answer: policy"),
		Entry("when Gemini blocks the prompt", "gemini", `{"promptFeedback":{"blockReason":"SAFETY"}}`, "blocked: SAFETY"),
		Entry("when Gemini withholds", "gemini", `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, "MALFORMED_FUNCTION_CALL"),
	)

	It("is an error in any other format", func() {
		for _, provider := range Providers {
			for _, body := range []string{"", "{}", "null", "[]", "<html>", ollamaBody[:40], `{"choices":[{}]}`, `{"candidates":[null]}`} {
				Expect(read(provider, body, true)).Error().To(MatchError(errNoReply), provider+body)
			}
		}
	})
})

func FuzzResponse(f *testing.F) {
	for _, body := range []string{ollamaBody, openAIBody, anthropicBody, geminiBody, `{"error":"{\"error\":{\"message\":\"a\"}}"}`,
		`{"content":[{"type":"tool_use","input":{"a":"\ud800` + "\xff" + `"}}]}`} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, provider := range Providers {
			reply, _ := read(provider, body, true)
			checkCalls(t, reply.Calls)
		}
		_ = newFailure(&http.Response{StatusCode: http.StatusBadRequest}, []byte(body)).Error()
	})
}
