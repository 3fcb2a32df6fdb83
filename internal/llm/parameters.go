package llm

import (
	"fmt"
	"net/http"
	"strings"
)

// parameters are what a request holds besides the conversation. Which of them a model refuses is learned from the refusal,
// since a list of model names would go stale.
type parameters struct {
	model         string
	maxTokens     int64
	noTemperature bool
	renamedLimit  bool // max_completion_tokens, for OpenAI's reasoning models
	noReasoning   bool // reasoning_effort is none, without which OpenAI's newer models take no tools
	toolsAsText   bool // the tools are described in the prompt, for a model that takes none
}

func (p parameters) temperature() *float64 {
	if p.noTemperature {
		return nil
	}
	return new(float64)
}

// without returns the parameters less the one that a failure names, and whether there was one. Each can be given up once, which
// bounds the retries.
func (p parameters) without(f *failure) (parameters, bool) {
	message := strings.ToLower(f.message)
	switch {
	case f.status != http.StatusBadRequest && f.status != http.StatusUnprocessableEntity:
		return p, false
	case !p.renamedLimit && strings.Contains(message, "max_completion_tokens"):
		p.renamedLimit = true
	case !p.noTemperature && strings.Contains(message, "temperature"):
		p.noTemperature = true
	case !p.noReasoning && strings.Contains(message, "reasoning_effort"):
		p.noReasoning = true
	case !p.toolsAsText && strings.Contains(message, "does not support tools"):
		p.toolsAsText = true
	default:
		return p, false
	}
	return p, true
}

// adapt moves a request's tools into its instructions, if the model takes none. CallsIn finds a call in the answer.
func (p parameters) adapt(r Request) Request {
	if !p.toolsAsText || len(r.Tools) == 0 {
		return r
	}
	r.System += "\n\n" + `To call a tool, answer with only {"name": NAME, "arguments": ARGUMENTS}. The tools are:`
	for _, tool := range r.Tools {
		r.System += fmt.Sprintf("\n- %s: %s Its arguments have the JSON Schema %s", tool.Name, tool.Description, tool.schema())
	}
	r.Tools = nil
	return r
}
