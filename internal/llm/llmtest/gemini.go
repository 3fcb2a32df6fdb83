package llmtest

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/llm"
)

type gemini struct{}

type content struct {
	Role  string `json:"role"`
	Parts []struct {
		Text string `json:"text"`
	} `json:"parts"`
}

func (c content) text() (text string) {
	for _, part := range c.Parts {
		text += part.Text
	}
	return text
}

func (gemini) request(r *http.Request) (string, llm.Request, error) {
	var body struct {
		SystemInstruction *content  `json:"systemInstruction"`
		Contents          []content `json:"contents"`
		Tools             []struct {
			FunctionDeclarations []struct {
				Name                 string         `json:"name"`
				Description          string         `json:"description"`
				ParametersJSONSchema jsontext.Value `json:"parametersJsonSchema"`
			} `json:"functionDeclarations"`
		} `json:"tools"`
		GenerationConfig struct {
			Temperature     *float64 `json:"temperature"`
			MaxOutputTokens int32    `json:"maxOutputTokens"`
		} `json:"generationConfig"`
	}
	err := decode(r, &body)
	var c conversation
	rest, versioned := strings.CutPrefix(r.URL.Path, "/v1beta/models/")
	model, generates := strings.CutSuffix(rest, ":generateContent")
	c.need(versioned && generates && model != "" && !strings.Contains(model, "/"), "unknown path")
	c.need(r.Header.Get("X-Goog-Api-Key") != "", "no key was given")
	if body.SystemInstruction != nil {
		c.request.System = body.SystemInstruction.text()
		c.need(c.request.System != "", "systemInstruction must not be empty")
	}
	for _, turn := range body.Contents {
		c.need(turn.text() != "", "parts must not be empty")
		c.turn(turn.Role, "model", turn.text())
	}
	for _, t := range body.Tools {
		c.need(len(t.FunctionDeclarations) > 0, "a tool must not be empty")
		for _, d := range t.FunctionDeclarations {
			c.tool(d.Name, d.Description, d.ParametersJSONSchema)
		}
	}
	request, err := c.end(err, needZero(body.GenerationConfig.Temperature))
	return model, request, err
}

func (gemini) reply(model string, r llm.Reply) jsontext.Value {
	var parts []jsontext.Value
	if r.Text != "" {
		parts = append(parts, fill(`{"text":%s}`, r.Text))
	}
	for _, call := range r.Calls {
		parts = append(parts, fill(`{"functionCall":{"name":%s,"args":%s},"thoughtSignature":"c2ln"}`, call.Name, call.Arguments))
	}
	reason := "STOP"
	if r.Cut {
		reason = "MAX_TOKENS"
	}
	return fill(`{"candidates":[{"content":{"parts":%s,"role":"model"},"finishReason":%s,"index":0}],
		"usageMetadata":{"promptTokenCount":%s,"candidatesTokenCount":%s,"totalTokenCount":%s},"modelVersion":%s,"responseId":"1"}`,
		parts, reason, r.InputTokens, r.OutputTokens, r.InputTokens+r.OutputTokens, model)
}

func (gemini) failure(message string) jsontext.Value {
	return fill(`{"error":{"code":400,"message":%s,"status":"INVALID_ARGUMENT"}}`, message)
}
