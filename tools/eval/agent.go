package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/agent"
	"guardian/internal/config"
	"guardian/internal/document"
	"guardian/internal/gate"
	"guardian/internal/gate/gatetest"
	"guardian/internal/store"
	"guardian/internal/topology"
	"guardian/internal/triage"
)

type agentCases struct {
	Calm     jsontext.Value    `json:"calm"`
	Policies map[string]string `json:"policies"`
	Cases    []agentCase       `json:"cases"`
}

type agentCase struct {
	Name       string           `json:"name"`
	Policy     string           `json:"policy"`
	Given      jsontext.Value   `json:"given"`
	Failing    string           `json:"failing"`
	Want       string           `json:"want"`
	Then       gen.ActionStatus `json:"then"`
	On         string           `json:"on"`
	TakesModel bool             `json:"takesModel"`
}

const nothing = "nothing"

// An agentScore keeps apart what was chosen, and whether a right choice was then carried out.
type agentScore struct {
	chooser    string // "rules", or the model's name
	fixes      tally  // decisions where a fix is right
	restraint  tally  // decisions where doing nothing is right
	beyond     tally  // decisions where the right fix is one that no evidence points to
	action     tally  // right decisions that were carried out
	unanswered int    // cases in which the model could not be asked, so that the rules chose
	misses     []string
}

// passed reports whether every right decision was carried out, and the rules got every case right that they can know. A model's
// decisions are reported and not judged.
func (s agentScore) passed() bool {
	decidedRight := s.fixes.right == s.fixes.all && s.restraint.right == s.restraint.all
	return s.action.right == s.action.all && s.unanswered == 0 && (s.chooser != "rules" || decidedRight)
}

func (s agentScore) print(out io.Writer) {
	fmt.Fprintf(out, "| The agent, choosing by %s | Right |\n|---|--:|\n| Decision: a fix | %s |\n| Decision: do nothing | %s |\n",
		s.chooser, s.fixes, s.restraint)
	fmt.Fprintf(out, "| Decision: a fix that no evidence points to | %s |\n| Execution of the right decisions | %s |\n\n", s.beyond, s.action)
	printMisses(out, s.misses)
}

func scoreAgent(ctx context.Context, path string, settings gen.AgentSettings) (s agentScore, _ error) {
	var all agentCases
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	doc, err := document.ParseYAML(text)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if err := json.Unmarshal(doc.JSON, &all, json.RejectUnknownMembers(true)); err != nil {
		return s, err
	}
	for _, c := range all.Cases {
		if err := s.run(ctx, all, c, settings); err != nil {
			return s, fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	return s, nil
}

// run takes a case through the real classifier, agent, gate and audit log. Only the host is pretended.
func (s *agentScore) run(ctx context.Context, all agentCases, c agentCase, settings gen.AgentSettings) error {
	dir, err := os.MkdirTemp("", "guardian-eval")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	scene := topology.Scene{Thresholds: gen.DefaultThresholds()}
	file := filepath.Join(dir, "config.yaml")
	err = errors.Join(json.Unmarshal(all.Calm, &scene), json.Unmarshal(c.Given, &scene, json.RejectUnknownMembers(true)),
		os.WriteFile(file, []byte(all.Policies[c.Policy]), 0o600))
	loaded, loadErr := config.Load(config.Flags{Config: file}, func(string) string { return "" })
	host := &gatetest.FakeExecutor{Failing: map[string]bool{c.Failing: true}}
	g := &gate.Gate{Policy: loaded.Policy, Executor: host, Audit: &store.Audit{Path: filepath.Join(dir, "store")}, Now: time.Now}
	incidents := &memoryIncidents{}
	defer g.Audit.Close()
	a, agentErr := agent.New(settings, os.Getenv, g, incidents)
	if err := errors.Join(err, loadErr, agentErr); err != nil {
		return err
	}
	for i, f := range triage.JudgeScene(scene).Findings {
		f.Fix = g.Remedy(ctx, host, f)
		incidents.all = append(incidents.all, gen.Tracked{Incident: gen.Incident{ID: fmt.Sprint(i), State: gen.IncidentStateOpen}, Finding: f})
	}
	a.Step(ctx)

	chose := nothing
	notes := strings.Join(incidents.notes, " ")
	if i := slices.IndexFunc(incidents.all, func(t gen.Tracked) bool { return t.Remediation.Request != nil }); i >= 0 {
		chose = agent.NameOf(*incidents.all[i].Remediation.Request)
	}
	s.chooser = a.Name()
	if slices.ContainsFunc(incidents.all, func(t gen.Tracked) bool { return t.Remediation.ModelError != "" }) {
		s.unanswered++
		chose = "no answer"
	}
	s.groupOf(c).add(chose == c.Want)
	if chose != c.Want {
		s.misses = append(s.misses, fmt.Sprintf("%s: wanted %s, got %s. %s", c.Name, c.Want, chose, notes))
		return nil
	}
	status, err := statusOf(ctx, g)
	right := status == c.Then && strings.Join(host.Acted, " ") == c.On
	s.action.add(right)
	if !right {
		s.misses = append(s.misses, fmt.Sprintf("%s: wanted %s on %q, got %s on %q", c.Name, c.Then, c.On, status, host.Acted))
	}
	return err
}

// groupOf returns the tally that a case's decision counts in.
func (s *agentScore) groupOf(c agentCase) *tally {
	if c.TakesModel {
		return &s.beyond
	} else if c.Want == nothing {
		return &s.restraint
	}
	return &s.fixes
}

// statusOf returns the status of the audit log's last action, or nothing if it has none.
func statusOf(ctx context.Context, g *gate.Gate) (gen.ActionStatus, error) {
	actions, err := g.ActionsAfter(ctx, 0)
	if len(actions) == 0 {
		return "", err
	}
	return actions[len(actions)-1].Status, err
}

// A memoryIncidents keeps the incidents of one case for the agent, and collects its notes.
type memoryIncidents struct {
	all   []gen.Tracked
	notes []string
}

func (b *memoryIncidents) Incidents() []gen.Tracked { return slices.Clone(b.all) }

func (b *memoryIncidents) Note(_ context.Context, id string, r gen.Remediation, _ gen.IncidentEvent, text string) {
	i := slices.IndexFunc(b.all, func(t gen.Tracked) bool { return t.ID == id })
	b.all[i].Remediation = r
	b.notes = append(b.notes, text)
}
