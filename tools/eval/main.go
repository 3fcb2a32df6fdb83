// Command eval scores Guardian's judgement on labelled cases. Run it with make eval.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"guardian/gen"
)

func main() {
	model := gen.AgentSettingsModel{MaxTokens: 1024, Timeout: "5m"}
	flag.StringVar((*string)(&model.Provider), "provider", "",
		"ollama, openai, anthropic or gemini; without one, the agent follows the findings")
	flag.StringVar(&model.Model, "model", "", "the model's name")
	flag.Func("url", "the provider's base URL", func(url string) error { model.URL = &url; return nil })
	flag.Func("key-env", "the variable that holds its key", func(name string) error { model.APIKeyEnv = &name; return nil })
	text := flag.String("text", "/var/log,/usr/share/doc,/usr/lib/systemd/system",
		"directories of ordinary logs and documents, for the shield")
	flag.Parse()

	settings := gen.AgentSettings{Attempts: 1}
	if model.Provider != "" {
		settings.Model = &model
	}
	agent, agentErr := scoreAgent(context.Background(), "testdata/eval/agent.yaml", settings)
	loops, loopsErr := scoreLoops("testdata/eval/loops.jsonl")
	var injections shieldScore
	err := errors.Join(agentErr, loopsErr, injections.addCases(heldOutCases), injections.addCases(sharedCases),
		injections.addCases(fittedCases))
	if err != nil {
		log.Fatal(err)
	}
	injections.addRealText(strings.Split(*text, ","))
	agent.print(os.Stdout)
	loops.print(os.Stdout)
	injections.print(os.Stdout)
	if !agent.passed() || !loops.passed() || !injections.passed() {
		os.Exit(1)
	}
}

func printMisses(out io.Writer, misses []string) {
	for _, miss := range misses {
		fmt.Fprintln(out, "missed:", miss)
	}
	fmt.Fprintln(out)
}

// A tally is how many of some cases were right.
type tally struct{ right, all int }

func (t *tally) add(right bool) {
	t.all++
	if right {
		t.right++
	}
}

func (t tally) share() float64 { return float64(t.right) / float64(max(1, t.all)) }

func (t tally) String() string {
	if t.all == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d (%.4g%%)", t.right, t.all, 100*t.share())
}
