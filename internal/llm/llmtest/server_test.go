package llmtest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/llm"
	. "guardian/internal/testkit"
)

func TestStandIn(t *testing.T) { Run(t, "Stand-in") }

var _ = DescribeTableSubtree("The stand-in", func(provider, path, body string, headers []string) {
	var (
		url   string
		asked llm.Request
		reply llm.Reply
	)
	BeforeEach(func() {
		server := Server(provider, func(r llm.Request) llm.Reply { asked = r; return reply })
		DeferCleanup(server.Close)
		url, reply = server.URL, llm.Reply{}
	})
	ask := func(ctx SpecContext, r llm.Request) llm.Reply {
		return Must(Must(llm.New(llm.Config{Provider: provider, Model: "m", URL: url, Key: "test-key"})).Ask(ctx, r))
	}
	question := llm.Message{Text: "Why is it down?"}

	It("carries a conversation and its calls both ways", func(ctx SpecContext) {
		request := llm.Request{
			System:   "Be brief.",
			Messages: []llm.Message{question, {FromModel: true, Text: "Which?"}, {Text: "nginx"}},
			Tools: []llm.Tool{{Name: "unit_status", Description: "Reads a unit.",
				Parameters: jsontext.Value(`{"type":"object","properties":{"unit":{"type":"string"}}}`)}},
		}
		reply = llm.Reply{Text: "100% sure", InputTokens: 12, OutputTokens: 5, Calls: []llm.Call{
			{Name: "unit_status", Arguments: jsontext.Value(`{"unit":"nginx"}`)}, {Name: "invented", Arguments: jsontext.Value(`{}`)},
		}}
		Expect(ask(ctx, request)).To(Equal(reply))
		Expect(asked).To(Equal(request))
	})

	It("carries a reply that was cut before it began", func(ctx SpecContext) {
		reply.Cut = true
		Expect(ask(ctx, llm.Request{Messages: []llm.Message{question}})).To(Equal(reply))
	})

	It("is sent a valid request for an empty turn, invalid UTF-8 and a tool without a schema", func(ctx SpecContext) {
		ask(ctx, llm.Request{Messages: []llm.Message{question, {FromModel: true}, {Text: "\xff"}}, Tools: []llm.Tool{{Name: "health"}}})
		Expect(asked.Messages).To(ContainElement(llm.Message{Text: "\ufffd"}))
	})

	It("refuses whatever strays from the format", func(ctx SpecContext) {
		status := func(path, body string, headers []string) int {
			request := Must(http.NewRequestWithContext(ctx, http.MethodPost, url+path, strings.NewReader(body)))
			for _, header := range append([]string{"Content-Type=application/json"}, headers...) {
				name, value, _ := strings.Cut(header, "=")
				request.Header.Set(name, value)
			}
			response, err := http.DefaultClient.Do(request)
			Expect(err).NotTo(HaveOccurred())
			Expect(response.Body.Close()).To(Succeed())
			return response.StatusCode
		}
		Expect(status(path, body, headers)).To(Equal(http.StatusOK))
		Expect(status(path+"x", body, headers)).To(Equal(http.StatusBadRequest))
		for old, changed := range map[string]string{`"temperature":0`: `"temperature":1`, `"temperature":0,`: ``, `"role":"user",`: ``,
			`"role"`: `"extra":1,"role"`} {
			Expect(status(path, strings.Replace(body, old, changed, 1), headers)).To(Equal(http.StatusBadRequest), old)
		}
		for i := range headers {
			Expect(status(path, body, append(headers[:i:i], headers[i+1:]...))).To(Equal(http.StatusBadRequest), headers[i])
		}
	})
},
	Entry("for Ollama", "ollama", "/api/chat",
		`{"model":"m","stream":false,"messages":[{"role":"user","content":"a"}],"options":{"temperature":0,"num_predict":9}}`, nil),
	Entry("for OpenAI", "openai", "/v1/chat/completions",
		`{"model":"m","temperature":0,"messages":[{"role":"user","content":"a"}]}`, []string{"Authorization=Bearer k"}),
	Entry("for Anthropic", "anthropic", "/v1/messages",
		`{"model":"m","temperature":0,"max_tokens":9,"messages":[{"role":"user","content":"a"}]}`,
		[]string{"X-Api-Key=k", "Anthropic-Version=2023-06-01"}),
	Entry("for Gemini", "gemini", "/v1beta/models/m:generateContent",
		`{"contents":[{"role":"user","parts":[{"text":"a"}]}],"generationConfig":{"temperature":0,"maxOutputTokens":9}}`,
		[]string{"X-Goog-Api-Key=k"}),
)
