package llm

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestLLM(t *testing.T) { Run(t, "LLM") }

var _ = Describe("A new client", func() {
	DescribeTable("is refused", func(config Config, want string) {
		Expect(New(config)).Error().To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	},
		Entry("for an unknown provider", Config{Provider: "x", Model: "m"}, "ollama, openai, anthropic, gemini"),
		Entry("without a model", Config{Provider: "ollama"}, "no model"),
		Entry("with a negative limit", Config{Provider: "ollama", Model: "m", MaxTokens: -1}, "negative"),
		Entry("without a scheme", Config{Provider: "ollama", Model: "m", URL: "localhost:1"}, "not an http"),
		Entry("with a bad URL", Config{Provider: "ollama", Model: "m", URL: "http://u:hunter2@h:x"}, "not an http"),
		Entry("without a key", Config{Provider: "gemini", Model: "m"}, "GEMINI_API_KEY"),
		Entry("without a key for the usual base spelled out", Config{Provider: "openai", Model: "m", URL: "https://api.openai.com/v1"},
			"OPENAI_API_KEY"),
		Entry("with a key of two lines", Config{Provider: "openai", Model: "m", Key: "hunter2\nx"}, "line break"),
		Entry("with a key in the clear to a name", Config{Provider: "openai", Model: "m", Key: "hunter2", URL: "http://localhost.example"},
			"plain http"),
		Entry("with a password in the clear", Config{Provider: "ollama", Model: "m", URL: "http://u:hunter2@192.0.2.1"}, "plain http"),
	)

	DescribeTable("finds its endpoint", func(provider, base, key, want string) {
		Expect(Must(New(Config{Provider: provider, Model: "m", URL: base, Key: key})).endpoint.String()).To(Equal(want))
	}, EntryDescription("%[4]s"),
		Entry(nil, "ollama", "", "", "http://127.0.0.1:11434/api/chat"),
		Entry(nil, "ollama", "http://llm.example/api/", "", "http://llm.example/api/chat"),
		Entry(nil, "openai", "", "k", "https://api.openai.com/v1/chat/completions"),
		Entry(nil, "openai", "http://10.0.0.2/v1/?v=1", "k", "http://10.0.0.2/v1/chat/completions?v=1"),
		Entry(nil, "anthropic", "", "k", "https://api.anthropic.com/v1/messages"),
		Entry(nil, "anthropic", "http://[::1]:1/v1", "k", "http://[::1]:1/v1/messages"),
		Entry(nil, "gemini", "", "k", "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent"),
	)
})

var _ = Describe("Asking", func() {
	const key = "plain-secret"
	var (
		server     *httptest.Server
		bodies     []string
		retryAfter string
	)
	question := Request{Messages: []Message{{Text: "Why?"}}}
	serve := func(provider string, answer func(r *http.Request, body string) (int, string)) *Client {
		bodies, retryAfter = nil, ""
		server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies = append(bodies, string(body))
			status, text := answer(r, string(body))
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, text)
		}))
		DeferCleanup(server.Close)
		return Must(New(Config{Provider: provider, Model: "m", Key: key,
			URL: strings.Replace(server.URL, "//", "//alice:hunter2@", 1) + "?sig=in-query"}))
	}
	always := func(status int, text string) *Client {
		return serve("openai", func(*http.Request, string) (int, string) { return status, text })
	}

	It("gives up what a reasoning model refuses, and remembers", func(ctx SpecContext) {
		c := serve("openai", func(_ *http.Request, body string) (int, string) {
			switch {
			case strings.Contains(body, `"max_tokens"`):
				return 400, `{"error":{"message":"'max_tokens' is unsupported; use 'max_completion_tokens'","param":"max_tokens"}}`
			case strings.Contains(body, "temperature"):
				return 400, `{"error":{"message":"'temperature' cannot be 0","param":"temperature"}}`
			}
			return 200, openAIBody
		})
		Must(c.Ask(ctx, question))
		Must(c.Ask(ctx, question))
		Expect(bodies).To(HaveLen(4))
		Expect(bodies[1]).To(ContainSubstring(`"temperature":0,"max_completion_tokens":4096`))
	})

	It("drops only the temperature for Anthropic", func(ctx SpecContext) {
		Must(serve("anthropic", func(_ *http.Request, body string) (int, string) {
			if strings.Contains(body, "temperature") {
				return 400, `{"type":"error","error":{"type":"invalid_request_error","message":"temperature is deprecated"}}`
			}
			return 200, anthropicBody
		}).Ask(ctx, question))
		Expect(bodies[1]).To(Equal(strings.Replace(bodies[0], `"temperature":0,`, "", 1)))
	})

	withTool := Request{Messages: question.Messages, Tools: []Tool{{Name: "restart", Description: "Restarts it."}}}

	It("turns reasoning off for a model that takes tools only then", func(ctx SpecContext) {
		Must(serve("openai", func(_ *http.Request, body string) (int, string) {
			if !strings.Contains(body, `"reasoning_effort":"none"`) {
				return 400, `{"error":{"message":"Function tools with reasoning_effort are not supported for m"}}`
			}
			return 200, openAIBody
		}).Ask(ctx, withTool))
		Expect(bodies).To(HaveExactElements(Not(ContainSubstring("reasoning_effort")), ContainSubstring(`"tools"`)))
	})

	It("describes the tools in words to a model that takes none, and reads its call", func(ctx SpecContext) {
		reply := Must(serve("ollama", func(_ *http.Request, body string) (int, string) {
			if strings.Contains(body, `"tools"`) {
				return 400, `{"error":"m does not support tools"}`
			}
			return 200, `{"message":{"role":"assistant","content":"{\"name\": \"restart\", \"arguments\": {}}"},"done":true}`
		}).Ask(ctx, withTool))
		Expect(bodies[1]).To(ContainSubstring("restart: Restarts it."))
		Expect(reply.Calls).To(HaveExactElements(HaveField("Name", "restart")))
	})

	DescribeTable("tries a busy provider again, four times in all", func(ctx SpecContext, status, busyFor int, answered bool) {
		c := serve("openai", func(*http.Request, string) (int, string) {
			if len(bodies) <= busyFor {
				return status, "busy"
			}
			return 200, openAIBody
		})
		c.firstPause = time.Millisecond
		_, err := c.Ask(ctx, question)
		Expect(err == nil).To(Equal(answered))
		Expect(bodies).To(HaveLen(min(busyFor+1, 4)))
	}, Entry(nil, 429, 1, true), Entry(nil, 529, 3, true), Entry(nil, 503, 2, true), Entry(nil, 429, 9, false))

	It("does not wait for a pause that ends after its deadline", func(ctx SpecContext) {
		c := always(429, "slow down")
		retryAfter = "3600"
		Expect(c.Ask(ctx, question)).Error().To(MatchError("openai/m: HTTP 429 Too Many Requests: slow down"))
		Expect(bodies).To(HaveLen(1))
	})

	It("forbids Ollama to cut the prompt", func(ctx SpecContext) {
		Must(serve("ollama", func(*http.Request, string) (int, string) { return 200, ollamaBody }).Ask(ctx, question))
		Expect(bodies).To(ConsistOf(ContainSubstring(`"truncate":false`)))
	})

	It("stops when nothing is left to give up", func(ctx SpecContext) {
		Expect(always(400, "temperature max_completion_tokens").Ask(ctx, question)).Error().To(HaveOccurred())
		Expect(bodies).To(HaveLen(3))
	})

	DescribeTable("fails after one request", func(ctx SpecContext, status int, body, want string) {
		Expect(always(status, body).Ask(ctx, question)).Error().To(MatchError("openai/m: " + want))
		Expect(bodies).To(HaveLen(1))
	},
		Entry("with the provider's message", 403, `{"error":{"message":"not\n\u001b[1myours"}}`, "HTTP 403 Forbidden: not yours"),
		Entry("with a message that is a string", 404, `{"error":"no such model"}`, "HTTP 404 Not Found: no such model"),
		Entry("with a message passed on", 400, `{"error":"{\"error\":{\"message\":\"too long\"}}"}`, "HTTP 400 Bad Request: too long"),
		Entry("with plain text", 500, "bad temperature\n", "HTTP 500 Internal Server Error: bad temperature"),
		Entry("without a proxy's page", 502, "<html>", "HTTP 502 Bad Gateway"),
		Entry("on a redirect", 307, "", "HTTP 307 Temporary Redirect: redirects are not followed; give the final URL"),
		Entry("on a huge answer", 200, openAIBody+strings.Repeat(" ", 1<<20), "the answer is larger than 1 MiB"),
	)

	secretless := Not(MatchRegexp("plain-|alice|hunter2|in-query"))

	It("keeps an error short and free of the secrets that the server quotes", func(ctx SpecContext) {
		_, err := always(401, "alice hunter2 in-query "+strings.Repeat(key+" ", 1000)).Ask(ctx, question)
		Expect(err).To(MatchError(secretless))
		Expect(len(err.Error())).To(BeNumerically("<", 300))
	})

	It("does not quote the URL of a server that is down", func(ctx SpecContext) {
		c := always(200, "")
		server.Close()
		Expect(c.Ask(ctx, question)).Error().To(And(MatchError(syscall.ECONNREFUSED), MatchError(secretless)))
	})

	It("gives up on a silent server", func(ctx SpecContext) {
		c := serve("ollama", func(r *http.Request, _ string) (int, string) { <-r.Context().Done(); return 200, "" })
		c.timeout = 50 * time.Millisecond
		Expect(c.Ask(ctx, question)).Error().To(And(MatchError(context.DeadlineExceeded), MatchError(ContainSubstring("no answer within 50ms"))))
	})
})
