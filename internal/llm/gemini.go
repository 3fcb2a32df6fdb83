package llm

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func geminiPath(base, model string) string {
	if !strings.HasSuffix(base, "/v1") && !strings.HasSuffix(base, "/v1beta") {
		base += "/v1beta"
	}
	return base + "/models/" + strings.TrimPrefix(model, "models/") + ":generateContent"
}

func geminiHeaders(header http.Header, key string) {
	if key != "" {
		header.Set("X-Goog-Api-Key", key)
	}
}

type geminiContent struct {
	Role  string       `json:"role,omitempty"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text         string `json:"text"`
	Thought      bool   `json:"thought,omitzero"`
	FunctionCall *struct {
		Name string         `json:"name"`
		Args jsontext.Value `json:"args"`
	} `json:"functionCall,omitzero"`
}

func encodeGemini(r Request, p parameters) any {
	type declaration struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		// The older field, parameters, takes a subset of OpenAPI that lacks additionalProperties.
		Schema jsontext.Value `json:"parametersJsonSchema"`
	}
	type tool struct {
		Declarations []declaration `json:"functionDeclarations"`
	}
	type config struct {
		Temperature     *float64 `json:"temperature,omitzero"`
		MaxOutputTokens int64    `json:"maxOutputTokens"`
	}
	request := struct {
		System   geminiContent   `json:"systemInstruction,omitzero"`
		Contents []geminiContent `json:"contents"`
		Tools    []tool          `json:"tools,omitempty"`
		Config   config          `json:"generationConfig"`
	}{Config: config{p.temperature(), p.maxTokens}}
	if r.System != "" {
		request.System.Parts = []geminiPart{{Text: r.System}}
	}
	for _, m := range r.Messages {
		if strings.TrimSpace(m.Text) != "" { // a turn that held only calls has no text, which the API refuses
			request.Contents = append(request.Contents, geminiContent{m.role("model"), []geminiPart{{Text: m.Text}}})
		}
	}
	var declarations []declaration
	for _, t := range r.Tools {
		declarations = append(declarations, declaration{t.Name, t.Description, t.schema()})
	}
	if declarations != nil {
		request.Tools = []tool{{declarations}}
	}
	return request
}

func decodeGemini(body []byte) (Reply, error) {
	var response struct {
		Candidates []struct {
			Content       geminiContent `json:"content"`
			FinishReason  string        `json:"finishReason"`
			FinishMessage string        `json:"finishMessage"`
		} `json:"candidates"`
		PromptFeedback struct {
			BlockReason string `json:"blockReason"`
		} `json:"promptFeedback"`
		Usage struct {
			Prompt     int64 `json:"promptTokenCount"`
			Candidates int64 `json:"candidatesTokenCount"`
			Thoughts   int64 `json:"thoughtsTokenCount"`
		} `json:"usageMetadata"`
	}
	err := unmarshal(body, &response)
	switch {
	case response.PromptFeedback.BlockReason != "":
		return Reply{}, fmt.Errorf("the prompt was blocked: %s", response.PromptFeedback.BlockReason)
	case err != nil || len(response.Candidates) == 0:
		return Reply{}, errNoReply
	}
	candidate := response.Candidates[0]
	reply := Reply{
		Cut:          candidate.FinishReason == "MAX_TOKENS",
		InputTokens:  response.Usage.Prompt,
		OutputTokens: response.Usage.Candidates + response.Usage.Thoughts,
	}
	if !reply.Cut && candidate.FinishReason != "STOP" && candidate.FinishReason != "" { // the reasons to withhold keep growing
		return Reply{}, fmt.Errorf("the reply was withheld: %s", strings.TrimSpace(candidate.FinishReason+" "+candidate.FinishMessage))
	}
	var text strings.Builder
	for _, part := range candidate.Content.Parts {
		switch {
		case part.Thought:
		case part.FunctionCall != nil:
			reply.Calls = append(reply.Calls, newCall(part.FunctionCall.Name, part.FunctionCall.Args))
		default:
			text.WriteString(part.Text)
		}
	}
	reply.Text = text.String()
	return reply, nil
}
