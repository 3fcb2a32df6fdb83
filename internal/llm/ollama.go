package llm

import "strings"

func ollamaPath(base, _ string) string { return strings.TrimSuffix(base, "/api") + "/api/chat" }

func encodeOllama(r Request, p parameters) any {
	type options struct {
		Temperature *float64 `json:"temperature,omitzero"`
		NumPredict  int64    `json:"num_predict"`
	}
	return struct {
		chat
		Options options `json:"options"`
		// Left to itself, Ollama silently cuts a prompt that overflows the context, and the instructions go first.
		Truncate bool `json:"truncate"`
	}{chat: chatOf(r, p.model), Options: options{p.temperature(), p.maxTokens}}
}

func decodeOllama(body []byte) (Reply, error) {
	var response struct {
		Message *struct {
			Content   string     `json:"content"`
			ToolCalls []chatCall `json:"tool_calls"`
		} `json:"message"`
		Done            bool   `json:"done"`
		DoneReason      string `json:"done_reason"`
		PromptEvalCount int64  `json:"prompt_eval_count"`
		EvalCount       int64  `json:"eval_count"`
	}
	if unmarshal(body, &response) != nil || response.Message == nil {
		return Reply{}, errNoReply
	}
	return Reply{
		Text:         response.Message.Content,
		Calls:        callsOf(response.Message.ToolCalls),
		Cut:          response.DoneReason == "length" || !response.Done, // not done: it stopped a model that repeats itself
		InputTokens:  response.PromptEvalCount,
		OutputTokens: response.EvalCount,
	}, nil
}
