package llm

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Providers are the values of Config.Provider.
var Providers = []string{"ollama", "openai", "anthropic", "gemini"}

// KeyVariable returns the environment variable that usually holds the provider's key, or "" if it needs none.
func KeyVariable(provider string) string {
	p, _ := providerNamed(provider)
	return p.keyVariable
}

// A provider is one wire format.
type provider struct {
	base, keyVariable string
	path              func(base, model string) string
	headers           func(header http.Header, key string)
	encode            func(Request, parameters) ([]byte, error)
	decode            func(body []byte) (Reply, error)
}

func providerNamed(name string) (provider, bool) {
	switch name {
	case "ollama":
		return provider{"http://127.0.0.1:11434", "", ollamaPath, bearer, encodeOllama, decodeOllama}, true
	case "openai":
		return provider{"https://api.openai.com/v1", "OPENAI_API_KEY", openAIPath, bearer, encodeOpenAI, decodeOpenAI}, true
	case "anthropic":
		const base = "https://api.anthropic.com"
		return provider{base, "ANTHROPIC_API_KEY", anthropicPath, anthropicHeaders, encodeAnthropic, decodeAnthropic}, true
	case "gemini":
		const base = "https://generativelanguage.googleapis.com"
		return provider{base, "GEMINI_API_KEY", geminiPath, geminiHeaders, encodeGemini, decodeGemini}, true
	}
	return provider{}, false
}

func bearer(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// marshal encodes JSON. It allows invalid UTF-8, since a quoted log may hold any bytes.
func marshal(value any) ([]byte, error) { return json.Marshal(value, jsontext.AllowInvalidUTF8(true)) }

// unmarshal decodes JSON. It allows invalid UTF-8, since the token limit can fall inside a character.
func unmarshal(data []byte, into any) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}

var errNoReply = errors.New("the answer is not a reply in this provider's format; check the provider and the URL")

func refused(why string) error { return fmt.Errorf("the model refused to answer: %s", why) }
