package llmtest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/llm"
)

// chat is what Ollama's request has in common with OpenAI's.
type chat struct {
	Model    string `json:"model"`
	Stream   *bool  `json:"stream"`
	Messages []struct {
		Role    string  `json:"role"`
		Content *string `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Type     string `json:"type"`
		Function struct {
			Name        string         `json:"name"`
			Description string         `json:"description"`
			Parameters  jsontext.Value `json:"parameters"`
		} `json:"function"`
	} `json:"tools"`
}

func (body chat) conversation() (c conversation) {
	c.need(body.Model != "", "model is required")
	for i, m := range body.Messages {
		switch {
		case m.Content == nil:
			c.need(false, "content is required")
		case i == 0 && m.Role == "system":
			c.request.System = *m.Content
		default:
			c.turn(m.Role, "assistant", *m.Content)
		}
	}
	for _, t := range body.Tools {
		c.need(t.Type == "function", "a tool's type must be function")
		c.tool(t.Function.Name, t.Function.Description, t.Function.Parameters)
	}
	return c
}

type openAI struct{}

func (openAI) request(r *http.Request) (string, llm.Request, error) {
	var body struct {
		chat
		Temperature         *float64 `json:"temperature"`
		MaxTokens           *uint64  `json:"max_tokens"`
		MaxCompletionTokens *uint64  `json:"max_completion_tokens"`
	}
	err := decode(r, &body)
	c := body.conversation()
	c.need(strings.TrimPrefix(r.URL.Path, "/v1") == "/chat/completions", "unknown path")
	c.need(strings.HasPrefix(r.Header.Get("Authorization"), "Bearer "), "no key was given")
	c.need(body.Stream == nil || !*body.Stream, "stream must be false")
	c.need(body.MaxTokens == nil || body.MaxCompletionTokens == nil, "there must be one limit at most")
	c.need(body.Tools == nil || len(body.Tools) > 0, "tools must not be empty")
	request, err := c.end(err, needZero(body.Temperature))
	return body.Model, request, err
}

func (openAI) reply(model string, r llm.Reply) jsontext.Value {
	message := fill(`{"role":"assistant","content":%s,"refusal":null,"annotations":[]}`, r.Text)
	reason := "stop"
	if len(r.Calls) > 0 {
		var calls []jsontext.Value
		for i, call := range r.Calls {
			calls = append(calls, fill(`{"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}`,
				fmt.Sprint("call_", i), call.Name, string(call.Arguments)))
		}
		var content *string
		if r.Text != "" {
			content = &r.Text
		}
		message = fill(`{"role":"assistant","content":%s,"tool_calls":%s,"refusal":null,"annotations":[]}`, content, calls)
		reason = "tool_calls"
	}
	if r.Cut {
		reason = "length"
	}
	return fill(`{"id":"chatcmpl-1","object":"chat.completion","created":1772355600,"model":%s,
		"choices":[{"index":0,"message":%s,"logprobs":null,"finish_reason":%s}],
		"usage":{"prompt_tokens":%s,"completion_tokens":%s,"total_tokens":%s}}`,
		model, message, reason, r.InputTokens, r.OutputTokens, r.InputTokens+r.OutputTokens)
}

func (openAI) failure(message string) jsontext.Value {
	return fill(`{"error":{"message":%s,"type":"invalid_request_error","param":null,"code":null}}`, message)
}
