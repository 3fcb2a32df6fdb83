package llm

import (
	"encoding/json"
	"fmt"
	"strings"

	ollama "github.com/ollama/ollama/api"
)

func ollamaPath(base, _ string) string { return strings.TrimSuffix(base, "/api") + "/api/chat" }

func encodeOllama(r Request, p parameters) ([]byte, error) {
	request := ollama.ChatRequest{
		Model:   p.model,
		Stream:  new(false),
		Options: map[string]any{"num_predict": p.maxTokens},
		// Left to itself, Ollama silently cuts a prompt that overflows the context, and the instructions go first.
		Truncate: new(false),
	}
	if temperature := p.temperature(); temperature != nil {
		request.Options["temperature"] = *temperature
	}
	for _, m := range chatMessages(r) {
		request.Messages = append(request.Messages, ollama.Message{Role: m.Role, Content: m.Content})
	}
	for _, t := range r.Tools {
		function := ollama.ToolFunction{Name: t.Name, Description: t.Description}
		if err := json.Unmarshal(t.schema(), &function.Parameters); err != nil {
			return nil, fmt.Errorf("the schema of %s: %w", t.Name, err)
		}
		request.Tools = append(request.Tools, ollama.Tool{Type: "function", Function: function})
	}
	return json.Marshal(request)
}

func decodeOllama(body []byte) (Reply, error) {
	var response ollama.ChatResponse
	if json.Unmarshal(body, &response) != nil || response.Message.Role == "" {
		return Reply{}, errNoReply
	}
	reply := Reply{
		Text:         response.Message.Content,
		Cut:          response.DoneReason == "length" || !response.Done, // not done: it stopped a model that repeats itself
		InputTokens:  int64(response.PromptEvalCount),
		OutputTokens: int64(response.EvalCount),
	}
	for _, call := range response.Message.ToolCalls {
		arguments, err := json.Marshal(call.Function.Arguments)
		if err != nil {
			return Reply{}, errNoReply
		}
		reply.Calls = append(reply.Calls, newCall(call.Function.Name, arguments))
	}
	return reply, nil
}
