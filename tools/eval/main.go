// Command eval scores Guardian's judgement on labelled cases. Run it with make eval.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"

	"guardian/gen"
)

func main() {
	model := gen.AgentSettingsModel{MaxTokens: 1024, Timeout: "5m"}
	flag.StringVar((*string)(&model.Provider), "provider", "", "ollama, openai, anthropic or gemini; without one, the agent follows the findings")
	flag.StringVar(&model.Model, "model", "", "the model's name")
	flag.Func("url", "the provider's base URL", func(url string) error { model.URL = &url; return nil })
	flag.Func("key-env", "the variable that holds its key", func(name string) error { model.APIKeyEnv = &name; return nil })
	flag.Parse()

	settings := gen.AgentSettings{Attempts: 1}
	if model.Provider != "" {
		settings.Model = &model
	}
	score, err := scoreAgent(context.Background(), "testdata/eval/agent.yaml", settings)
	if err != nil {
		log.Fatal(err)
	}
	if score.print(os.Stdout); !score.passed() {
		os.Exit(1)
	}
}

// A tally is how many of some cases were right.
type tally struct{ right, all int }

func (t *tally) add(right bool) {
	if t.all++; right {
		t.right++
	}
}

func (t tally) share() float64 { return float64(t.right) / float64(max(1, t.all)) }

func (t tally) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", t.right, t.all, 100*t.share())
}
