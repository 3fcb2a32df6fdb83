package llm

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func anthropicPath(base, _ string) string { return strings.TrimSuffix(base, "/v1") + "/v1/messages" }

func anthropicHeaders(header http.Header, key string) {
	header.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		header.Set("X-Api-Key", key)
	}
}

func encodeAnthropic(r Request, p parameters) ([]byte, error) {
	type tool struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitempty"`
		InputSchema jsontext.Value `json:"input_schema"`
	}
	request := struct {
		Model       string        `json:"model"`
		MaxTokens   int64         `json:"max_tokens"`
		Temperature *float64      `json:"temperature,omitzero"`
		System      string        `json:"system,omitempty"`
		Messages    []chatMessage `json:"messages"`
		Tools       []tool        `json:"tools,omitempty"`
	}{Model: p.model, MaxTokens: p.maxTokens, Temperature: p.temperature(), System: r.System}
	for _, m := range r.Messages {
		if strings.TrimSpace(m.Text) != "" { // a turn that held only calls has no text, which the API refuses
			request.Messages = append(request.Messages, chatMessage{m.role("assistant"), m.Text})
		}
	}
	for _, t := range r.Tools {
		request.Tools = append(request.Tools, tool{t.Name, t.Description, t.schema()})
	}
	return marshal(request)
}

func decodeAnthropic(body []byte) (Reply, error) {
	var response struct {
		Content []struct {
			Type  string         `json:"type"`
			Text  string         `json:"text"`
			Name  string         `json:"name"`
			Input jsontext.Value `json:"input"`
		} `json:"content"`
		StopReason  string `json:"stop_reason"`
		StopDetails struct {
			Explanation string `json:"explanation"`
		} `json:"stop_details"`
		Usage struct {
			Input        int64 `json:"input_tokens"`
			CacheWritten int64 `json:"cache_creation_input_tokens"`
			CacheRead    int64 `json:"cache_read_input_tokens"`
			Output       int64 `json:"output_tokens"`
		} `json:"usage"`
	}
	err := unmarshal(body, &response)
	switch {
	case response.StopReason == "refusal":
		return Reply{}, refused(cmp.Or(response.StopDetails.Explanation, "no reason given"))
	case err != nil || response.Content == nil:
		return Reply{}, errNoReply
	}
	reply := Reply{
		Cut:          response.StopReason == "max_tokens" || response.StopReason == "model_context_window_exceeded",
		InputTokens:  response.Usage.Input + response.Usage.CacheWritten + response.Usage.CacheRead,
		OutputTokens: response.Usage.Output,
	}
	var text strings.Builder
	for _, block := range response.Content {
		switch block.Type {
		case "text":
			text.WriteString(block.Text)
		case "tool_use":
			reply.Calls = append(reply.Calls, newCall(block.Name, block.Input))
		}
	}
	reply.Text = text.String()
	return reply, nil
}
