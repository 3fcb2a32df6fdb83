package llm

import (
	"cmp"
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

func openAIPath(base, _ string) string { return base + "/chat/completions" }

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type chatTool struct {
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters"`
}

// chatMessages returns the conversation with its instructions as the first message, as OpenAI and Ollama take it.
func chatMessages(r Request) (messages []chatMessage) {
	if r.System != "" {
		messages = append(messages, chatMessage{"system", r.System})
	}
	for _, m := range r.Messages {
		messages = append(messages, chatMessage{m.role("assistant"), m.Text})
	}
	return messages
}

type chatCall struct {
	Function struct {
		Name      string         `json:"name"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"function"`
}

func callsOf(wire []chatCall) (calls []Call) {
	for _, c := range wire {
		calls = append(calls, newCall(c.Function.Name, c.Function.Arguments))
	}
	return calls
}

// encodeOpenAI returns a request for chat completions. The token limit first goes by its older name: a model that wants the newer
// says so, whereas a server that knows only the older would ignore the newer and run without a limit.
func encodeOpenAI(r Request, p parameters) ([]byte, error) {
	request := struct {
		Model               string        `json:"model"`
		Messages            []chatMessage `json:"messages"`
		Tools               []chatTool    `json:"tools,omitempty"`
		Stream              bool          `json:"stream"`
		Temperature         *float64      `json:"temperature,omitzero"`
		MaxTokens           int64         `json:"max_tokens,omitzero"`
		MaxCompletionTokens int64         `json:"max_completion_tokens,omitzero"`
		ReasoningEffort     string        `json:"reasoning_effort,omitzero"`
	}{Model: p.model, Messages: chatMessages(r), Temperature: p.temperature(), MaxTokens: p.maxTokens}
	for _, t := range r.Tools {
		request.Tools = append(request.Tools, chatTool{"function", chatFunction{t.Name, t.Description, t.schema()}})
	}
	if p.renamedLimit {
		request.MaxTokens, request.MaxCompletionTokens = 0, p.maxTokens
	}
	if p.noReasoning {
		request.ReasoningEffort = "none"
	}
	return marshal(request)
}

func decodeOpenAI(body []byte) (Reply, error) {
	var response struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Error        struct {
				Message string `json:"message"`
			} `json:"error"`
			Message *struct {
				Content   jsontext.Value `json:"content"`
				Refusal   string         `json:"refusal"`
				ToolCalls []chatCall     `json:"tool_calls"`
			} `json:"message"`
		} `json:"choices"`
		Usage struct {
			PromptTokens     int64 `json:"prompt_tokens"`
			CompletionTokens int64 `json:"completion_tokens"`
		} `json:"usage"`
	}
	if unmarshal(body, &response) != nil || len(response.Choices) == 0 {
		return Reply{}, errNoReply
	}
	choice := response.Choices[0]
	switch {
	case choice.FinishReason == "content_filter":
		return Reply{}, refused(choice.FinishReason)
	case choice.FinishReason == "error":
		return Reply{}, errors.New(cmp.Or(choice.Error.Message, "the model failed while answering"))
	case choice.Message == nil:
		return Reply{}, errNoReply
	case choice.Message.Refusal != "":
		return Reply{}, refused(choice.Message.Refusal)
	}
	return Reply{
		Text:         contentText(choice.Message.Content),
		Calls:        callsOf(choice.Message.ToolCalls),
		Cut:          choice.FinishReason == "length",
		InputTokens:  response.Usage.PromptTokens,
		OutputTokens: response.Usage.CompletionTokens,
	}, nil
}

// contentText reads a string, or the list of typed parts that some compatible servers send for a model that thinks.
func contentText(content jsontext.Value) string {
	var parts []struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	if unmarshal(content, &parts) != nil {
		return stringIn(content)
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}
