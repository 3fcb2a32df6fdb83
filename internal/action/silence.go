package action

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/document"
	"guardian/internal/hint"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/redact"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// A silence changes nothing on its host: its intent in the audit log is all there is to it. So the host need not be reachable.

// FindingSilence mutes alerts and the agent for a subject.
func (a Actor) FindingSilence(_ context.Context, in gen.FindingSilenceInput, t *Task) (Change, error) {
	if err := DescribeSilence(in, t); err != nil {
		return Change{}, err
	}
	preview := func(ctx context.Context) error {
		a.previewSilence(in, t, t.Before(ctx))
		return nil
	}
	return Change{Check: preview, RecordOnly: true}, nil
}

// DescribeSilence fills in the step of a silence, or says what is wrong with its arguments.
func DescribeSilence(in gen.FindingSilenceInput, t *Task) error {
	length := config.ParseDuration(in.For)
	text := in.Subject + " " + in.Reason
	kinds := pick.Each(gen.FindingKindValues, func(k gen.FindingKind) string { return string(k) })
	switch {
	case length < time.Second || length > limit.SilenceLongestTime:
		return fmt.Errorf("a silence lasts from 1s to %gd", limit.SilenceLongestTime.Hours()/24)
	case strings.TrimSpace(in.Subject) == "" || strings.TrimSpace(in.Reason) == "":
		return errors.New("a silence needs a subject and a reason")
	case strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return errors.New("the subject and the reason must each be one line of printable text")
	case redact.Text(in.Subject) != in.Subject || redact.Text(in.Reason) != in.Reason:
		return errors.New("the subject or the reason seems to hold a secret, and everyone who reads an answer would see it")
	case in.Kind != nil && !slices.Contains(kinds, *in.Kind):
		return fmt.Errorf("there is no kind of finding %.64q; %s", *in.Kind, document.Suggest(*in.Kind, kinds))
	}
	t.Describe(gen.TargetTypeFinding, in.Subject, gen.VerbSilence)
	scope := triage.SilenceScope(gen.Silence{Subject: in.Subject, Kind: in.Kind})
	t.Detail = new("no alerts and no agent for " + scope + ", for " + phrase.Elapsed(length) + ": " + in.Reason)
	t.Undo = new("It ends by itself. A person can end it sooner with " + hint.Quoted("silence", "--end", "ID") + ".")
	return nil
}

// previewSilence shows the person who is asked what would be muted right now.
func (a Actor) previewSilence(in gen.FindingSilenceInput, t *Task, seen Observation) {
	t.Warnings = append(t.Warnings, "What it covers is not alerted even if it gets worse, nor is what that takes down.")
	if !a.Policy.Read || seen.Err != nil {
		return
	}
	var lines []string
	for _, root := range seen.Findings {
		if triage.SilenceOver([]gen.Silence{{Subject: in.Subject, Kind: in.Kind}}, root.Finding) != nil {
			lines = append(lines, string(root.Severity)+": "+root.Summary)
		}
	}
	if lines == nil {
		t.Warnings = append(t.Warnings, "It covers no root cause that triage finds now. Name a root cause's subject, or * for the host.")
		return
	}
	if more := len(lines) - limit.SilenceFindingsShown; more > 0 {
		lines = append(lines[:limit.SilenceFindingsShown], "and "+phrase.Count(more, "more finding", "more findings"))
	}
	t.Preview = new(strings.Join(lines, "\n"))
}

// SilenceOf reads the silence that a record of finding_silence stands for. One that ends another lasts no time.
func SilenceOf(r gen.AuditRecord) (gen.Silence, error) {
	var in gen.FindingSilenceInput
	if err := decoder(r.Request)(&in); err != nil {
		return gen.Silence{}, err
	}
	until := r.Time.Add(min(config.ParseDuration(in.For), limit.SilenceLongestTime))
	return gen.Silence{
		ID: r.ID, Host: r.Host, Subject: in.Subject, Kind: in.Kind, Reason: in.Reason,
		Who: r.Who, Approver: r.Approver, Since: r.Time, Until: stamp.At(until),
	}, nil
}

// Recorded returns the outcomes of a plan whose intent is its whole change. It is nil for any other.
func (p *Plan) Recorded() (outcomes []gen.Outcome) {
	for i, change := range p.changes {
		if !change.RecordOnly {
			return nil
		}
		outcomes = append(outcomes, RecordedOutcome(p.tasks[i].Step))
	}
	return outcomes
}

// RecordedOutcome returns the outcome of a step that is done once its intent is on record.
func RecordedOutcome(step gen.Step) gen.Outcome {
	return gen.Outcome{Success: true, Status: gen.ActionStatusDone, Action: new(doneInWords(step)), State: step.Detail}
}
