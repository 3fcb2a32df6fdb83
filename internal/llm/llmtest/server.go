// Package llmtest stands in for the providers in tests.
//
// It shares no wire type with package llm, so that a mistake there is not repeated here.
package llmtest

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/llm"
)

// Server starts a server that speaks the provider's wire format, and answers 400 to a request that strays from it or whose
// temperature is not 0. Every provider but Ollama needs a key, and any will do. The caller closes it. It panics for an unknown provider.
func Server(provider string, answer func(llm.Request) llm.Reply) *httptest.Server {
	f, known := map[string]format{"ollama": ollama{}, "openai": openAI{}, "anthropic": anthropic{}, "gemini": gemini{}}[provider]
	if !known {
		panic("llmtest: unknown provider " + provider)
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		model, request, err := f.request(r)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write(f.failure(err.Error()))
			return
		}
		reply := answer(request)
		reply.Calls = append([]llm.Call(nil), reply.Calls...)
		for i, call := range reply.Calls {
			if len(call.Arguments) == 0 {
				reply.Calls[i].Arguments = jsontext.Value("{}")
			}
		}
		_, _ = w.Write(f.reply(model, reply))
	}))
}

type format interface {
	request(*http.Request) (model string, request llm.Request, err error)
	reply(model string, reply llm.Reply) jsontext.Value
	failure(message string) jsontext.Value
}

// fill puts each value, as JSON, in the place of a %s, so that a body reads as it does in the provider's reference.
func fill(template string, values ...any) jsontext.Value {
	var filling []any
	for _, value := range values {
		encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			panic(fmt.Errorf("llmtest: the reply cannot be sent: %w", err))
		}
		filling = append(filling, encoded)
	}
	return fmt.Appendf(nil, template, filling...)
}

func decode(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	return errors.Join(err,
		need(r.Method == http.MethodPost, "the method must be POST"),
		need(r.Header.Get("Content-Type") == "application/json", "the content type must be application/json"),
		need(r.URL.RawQuery == "", "the URL must have no query"),
		json.Unmarshal(body, into, json.RejectUnknownMembers(true)))
}

// need returns an error with the given text unless the condition holds.
func need(holds bool, otherwise string) error {
	if holds {
		return nil
	}
	return errors.New(otherwise)
}

// needZero requires a temperature of 0. Its error does not name the parameter, or the client would drop that and hide the fault.
func needZero(temperature *float64) error {
	return need(temperature != nil && *temperature == 0, "sampling must be set to 0")
}

// A conversation gathers a request, and what is wrong with it.
type conversation struct {
	request llm.Request
	faults  error
}

func (c *conversation) need(holds bool, otherwise string) {
	c.faults = errors.Join(c.faults, need(holds, otherwise))
}

func (c *conversation) turn(role, ofModel, text string) {
	c.need(role == "user" || role == ofModel, "unknown role "+role)
	c.request.Messages = append(c.request.Messages, llm.Message{FromModel: role == ofModel, Text: text})
}

func (c *conversation) tool(name, description string, schema jsontext.Value) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	c.need(name != "" && len(name) <= 64 && strings.Trim(name, allowed) == "", "a tool's name must be 1 to 64 letters, digits, _ or -")
	var root struct {
		Type string `json:"type"`
	}
	c.need(json.Unmarshal(schema, &root) == nil && root.Type == "object", "a tool's schema must have the type object")
	c.request.Tools = append(c.request.Tools, llm.Tool{Name: name, Description: description, Parameters: schema})
}

func (c *conversation) end(faults ...error) (llm.Request, error) {
	c.need(len(c.request.Messages) > 0, "there must be a message")
	return c.request, errors.Join(append(faults, c.faults)...)
}
