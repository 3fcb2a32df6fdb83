// Package llm asks a language model one question and reads its answer, the same way for every provider.
//
// Gemini's and Ollama's messages have the types of their makers' SDKs. OpenAI's and Anthropic's are written here, because
// their SDKs would take every run of Guardian over its memory target. One client sends them all. docs/architecture.md has the
// figures and the reasons.
package llm

import "github.com/go-json-experiment/json/jsontext"

// A Tool is something that the model may ask for.
type Tool struct {
	Name, Description string
	Parameters        jsontext.Value // a flat JSON Schema object; empty for a tool that takes nothing
}

// A Message is one turn of plain text.
type Message struct {
	FromModel bool
	Text      string
}

// A Request is the whole conversation, since no provider keeps one.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
}

// A Call is what the model asked for. Neither its name nor its arguments have been checked against the tools.
type Call struct {
	Name string
	// Arguments is valid JSON, as the model gave it, so it need not be an object. A string that holds an object is
	// unwrapped, and none at all is {}.
	Arguments jsontext.Value
}

// A Reply is the model's answer, without its thinking.
type Reply struct {
	Text                      string
	Calls                     []Call
	Cut                       bool  // ended by the token limit
	InputTokens, OutputTokens int64 // cached input and thinking included; 0 where the server does not count
}

func (t Tool) schema() jsontext.Value {
	if len(t.Parameters) == 0 {
		return jsontext.Value(`{"type":"object","properties":{}}`)
	}
	return t.Parameters
}

// role returns "user", or for the model's own turn the name that the provider has for that.
func (m Message) role(ofModel string) string {
	if m.FromModel {
		return ofModel
	}
	return "user"
}
