package llmtest

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/llm"
)

type ollama struct{}

func (ollama) request(r *http.Request) (string, llm.Request, error) {
	var body struct {
		chat
		Truncate *bool `json:"truncate"`
		Options  struct {
			Temperature *float64 `json:"temperature"`
			NumPredict  int64    `json:"num_predict"`
		} `json:"options"`
	}
	err := decode(r, &body)
	c := body.conversation()
	c.need(r.URL.Path == "/api/chat", "unknown path")
	c.need(body.Stream != nil && !*body.Stream, "stream must be false, and is true by default")
	request, err := c.end(err, needZero(body.Options.Temperature))
	return body.Model, request, err
}

func (ollama) reply(model string, r llm.Reply) jsontext.Value {
	message := fill(`{"role":"assistant","content":%s}`, r.Text)
	reason := "stop"
	if len(r.Calls) > 0 {
		var calls []jsontext.Value
		for i, call := range r.Calls {
			calls = append(calls, fill(`{"function":{"index":%s,"name":%s,"arguments":%s}}`, i, call.Name, call.Arguments))
		}
		message = fill(`{"role":"assistant","content":%s,"tool_calls":%s}`, r.Text, calls)
	}
	if r.Cut {
		reason = "length"
	}
	return fill(`{"model":%s,"created_at":"2026-03-01T09:00:00Z","message":%s,"done":true,"done_reason":%s,
		"total_duration":1000000,"prompt_eval_count":%s,"eval_count":%s}`, model, message, reason, r.InputTokens, r.OutputTokens)
}

func (ollama) failure(message string) jsontext.Value { return fill(`{"error":%s}`, message) }
