package llmtest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/llm"
)

type anthropic struct{}

func (anthropic) request(r *http.Request) (string, llm.Request, error) {
	var body struct {
		Model       string   `json:"model"`
		MaxTokens   int64    `json:"max_tokens"`
		Temperature *float64 `json:"temperature"`
		System      string   `json:"system"`
		Messages    []struct {
			Role    string `json:"role"`
			Content string `json:"content"`
		} `json:"messages"`
		Tools []struct {
			Name        string         `json:"name"`
			Description string         `json:"description"`
			InputSchema jsontext.Value `json:"input_schema"`
		} `json:"tools"`
	}
	err := decode(r, &body)
	c := conversation{request: llm.Request{System: body.System}}
	c.need(r.URL.Path == "/v1/messages", "unknown path")
	c.need(r.Header.Get("X-Api-Key") != "", "no key was given")
	c.need(r.Header.Get("Anthropic-Version") == "2023-06-01", "the version header is required")
	c.need(body.Model != "", "model is required")
	c.need(body.MaxTokens > 0, "max_tokens is required")
	for _, m := range body.Messages {
		c.need(strings.TrimSpace(m.Content) != "", "content must not be empty")
		c.turn(m.Role, "assistant", m.Content)
	}
	for _, t := range body.Tools {
		c.tool(t.Name, t.Description, t.InputSchema)
	}
	request, err := c.end(err, needZero(body.Temperature))
	return body.Model, request, err
}

func (anthropic) reply(model string, r llm.Reply) jsontext.Value {
	var blocks []jsontext.Value
	if r.Text != "" {
		blocks = append(blocks, fill(`{"type":"text","text":%s,"citations":null}`, r.Text))
	}
	reason := "end_turn"
	for i, call := range r.Calls {
		blocks = append(blocks, fill(`{"type":"tool_use","id":%s,"name":%s,"input":%s}`, fmt.Sprint("toolu_", i), call.Name, call.Arguments))
		reason = "tool_use"
	}
	if r.Cut {
		reason = "max_tokens"
	}
	return fill(`{"id":"msg_1","type":"message","role":"assistant","model":%s,"content":%s,"stop_reason":%s,"stop_sequence":null,
		"stop_details":null,"usage":{"input_tokens":%s,"cache_creation_input_tokens":0,"cache_read_input_tokens":0,"output_tokens":%s}}`,
		model, blocks, reason, r.InputTokens, r.OutputTokens)
}

func (anthropic) failure(message string) jsontext.Value {
	return fill(`{"type":"error","error":{"type":"invalid_request_error","message":%s},"request_id":"req_1"}`, message)
}
