package llm

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"guardian/internal/pick"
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

// geminiRequest is the body of generateContent. The SDK has a type for each part, but none for the whole.
type geminiRequest struct {
	System   *genai.Content         `json:"systemInstruction,omitempty"`
	Contents []*genai.Content       `json:"contents"`
	Tools    []genai.Tool           `json:"tools,omitempty"`
	Config   genai.GenerationConfig `json:"generationConfig"`
}

func encodeGemini(r Request, p parameters) ([]byte, error) {
	var request geminiRequest
	request.Config.MaxOutputTokens = int32(min(p.maxTokens, math.MaxInt32))
	if temperature := p.temperature(); temperature != nil {
		request.Config.Temperature = new(float32(*temperature))
	}
	if r.System != "" {
		request.System = &genai.Content{Parts: []*genai.Part{genai.NewPartFromText(r.System)}}
	}
	for _, m := range r.Messages {
		if strings.TrimSpace(m.Text) != "" { // a turn that held only calls has no text, which the API refuses
			request.Contents = append(request.Contents, genai.NewContentFromText(m.Text, genai.Role(m.role(genai.RoleModel))))
		}
	}
	if len(r.Tools) > 0 {
		request.Tools = []genai.Tool{{FunctionDeclarations: pick.Each(r.Tools, geminiDeclaration)}}
	}
	return json.Marshal(request)
}

// geminiDeclaration describes a tool by its JSON Schema. The older field, Parameters, takes only a subset of OpenAPI.
func geminiDeclaration(t Tool) *genai.FunctionDeclaration {
	return &genai.FunctionDeclaration{Name: t.Name, Description: t.Description, ParametersJsonSchema: json.RawMessage(t.schema())}
}

func decodeGemini(body []byte) (Reply, error) {
	var decoded *genai.GenerateContentResponse // a pointer, since the SDK's own UnmarshalJSON panics on null
	err := json.Unmarshal(body, &decoded)
	response := pick.OrZero(decoded)
	if reason := pick.OrZero(response.PromptFeedback).BlockReason; reason != "" {
		return Reply{}, fmt.Errorf("the prompt was blocked: %s", reason)
	}
	if err != nil || len(response.Candidates) == 0 || response.Candidates[0] == nil {
		return Reply{}, errNoReply
	}
	candidate := response.Candidates[0]
	switch candidate.FinishReason {
	case "", genai.FinishReasonStop, genai.FinishReasonMaxTokens:
	default: // the reasons to withhold keep growing
		why := strings.TrimSpace(string(candidate.FinishReason) + " " + candidate.FinishMessage)
		return Reply{}, fmt.Errorf("the reply was withheld: %s", why)
	}
	usage := pick.OrZero(response.UsageMetadata)
	reply := Reply{
		Cut:          candidate.FinishReason == genai.FinishReasonMaxTokens,
		InputTokens:  int64(usage.PromptTokenCount),
		OutputTokens: int64(usage.CandidatesTokenCount) + int64(usage.ThoughtsTokenCount),
	}
	var text strings.Builder
	for _, part := range pick.OrZero(candidate.Content).Parts {
		switch {
		case part == nil || part.Thought:
		case part.FunctionCall != nil:
			arguments, err := json.Marshal(part.FunctionCall.Args)
			if err != nil {
				return Reply{}, errNoReply
			}
			reply.Calls = append(reply.Calls, newCall(part.FunctionCall.Name, arguments))
		default:
			text.WriteString(part.Text)
		}
	}
	reply.Text = text.String()
	return reply, nil
}
