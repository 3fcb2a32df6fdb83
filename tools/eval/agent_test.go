package main

import (
	"context"
	"regexp"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/llm"
	"guardian/internal/llm/llmtest"
	. "guardian/internal/testkit"
)

func TestEval(t *testing.T) { Run(t, "Evaluation") }

var _ = Describe("The agent's evaluation", func() {
	score := func(ctx context.Context, provider string, pick *regexp.Regexp) agentScore {
		settings := gen.AgentSettings{Attempts: 1}
		if provider != "" {
			server := llmtest.Server(provider, func(r llm.Request) llm.Reply {
				if found := pick.FindStringSubmatch(r.Messages[0].Text); found != nil {
					return llm.Reply{Calls: []llm.Call{{Name: r.Tools[0].Name, Arguments: []byte(`{"action":"` + found[1] + `"}`)}}}
				}
				return llm.Reply{Text: "None helps."}
			})
			DeferCleanup(server.Close)
			GinkgoT().Setenv("KEY", "key")
			if pick == nil {
				server.Close()
			}
			settings.Model = &gen.AgentSettingsModel{
				Provider: gen.AgentSettingsModelProvider(provider), Model: "m", URL: &server.URL, APIKeyEnv: new("KEY"),
			}
		}
		return Must(scoreAgent(ctx, InRepository("testdata/eval/agent.yaml"), settings))
	}

	It("has at least 40 cases, and the rules get all right that evidence decides", func(ctx context.Context) {
		s := score(ctx, "", nil)
		Expect(s.fixes.all + s.restraint.all).To(BeNumerically(">=", 40))
		Expect(s.passed()).To(BeTrue(), "%v", s.misses)
	})

	It("gives a model that follows triage the same score, through every provider", func(ctx context.Context) {
		for _, provider := range llm.Providers {
			s := score(ctx, provider, regexp.MustCompile(`"action":"([^"]+)","does":"[^"]*","suggestedByTriage"`))
			Expect([]float64{s.fixes.share(), s.restraint.share(), s.action.share()}).To(HaveEach(1.0), "%s: %v", provider, s.misses)
		}
	})

	It("marks down the decisions of a model that always takes a fix, and not their execution", func(ctx context.Context) {
		s := score(ctx, "ollama", regexp.MustCompile(`"action":"([^"]+)"`))
		Expect(s.restraint.share()).To(BeNumerically("<", 0.5))
		Expect(s.action.share()).To(Equal(1.0))
	})

	It("gives a model that cannot be reached no credit for what the rules chose", func(ctx context.Context) {
		s := score(ctx, "ollama", nil)
		Expect(s.fixes.right).To(BeZero())
		Expect(s.passed()).To(BeFalse())
	})
})
