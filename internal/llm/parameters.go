package llm

import (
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
}

func (p parameters) temperature() *float64 {
	if p.noTemperature {
		return nil
	}
	return new(float64)
}

// without gives up the one parameter that a failure names. Each can be given up once, which bounds the retries.
func (p parameters) without(f *failure) (parameters, bool) {
	switch message := strings.ToLower(f.message); {
	case f.status != http.StatusBadRequest && f.status != http.StatusUnprocessableEntity:
		return p, false
	case !p.renamedLimit && strings.Contains(message, "max_completion_tokens"):
		p.renamedLimit = true
	case !p.noTemperature && strings.Contains(message, "temperature"):
		p.noTemperature = true
	default:
		return p, false
	}
	return p, true
}
