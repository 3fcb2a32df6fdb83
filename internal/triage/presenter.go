package triage

import (
	"cmp"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage/rules"
)

// A presenter puts findings into the words of a result. It is the one way out for text from the host.
type presenter struct{ screen Screen }

// clean redacts text that came from a workload, and puts it on one line.
func (w presenter) clean(from gen.Subject, text string) string {
	if w.screen != nil {
		text = w.screen.Clean(from, text)
	}
	return strings.Join(strings.Fields(text), " ")
}

// name returns a subject's name, redacted if it is of a type whose names come from configs.
func (w presenter) name(of gen.Subject) string {
	if of.Type == gen.SubjectTypeSite || of.Type == gen.SubjectTypeProgram || of.Type == gen.SubjectTypePort {
		return w.clean(gen.Subject{}, of.Name)
	}
	return of.Name
}

func (w presenter) finding(f *finding) gen.Finding {
	shown := gen.Finding{
		Kind:     f.shownKind(),
		Severity: f.Severity,
		Subject:  gen.Subject{Type: f.Subject.Type, Name: w.name(f.Subject)},
		Summary:  w.plain(summary(f)),
		Blocker:  f.Blocker,
		Next:     f.Next,
	}
	if !f.Since.IsZero() {
		shown.Since = new(stamp.Exact(f.Since.Truncate(time.Second)))
	}
	withheld := false
	show := func(fact rules.Fact) (text string) {
		if w.screen != nil && fact.From.Name != "" && w.screen.Withholds(fact.From) {
			withheld = true
			return ""
		}
		return shortenMiddle(w.clean(fact.From, fact.Text), limit.FindingQuoteBytes)
	}
	shown.Facts = pick.Where(pick.Each(pick.AtMost(f.Facts, limit.FindingFacts), show), func(text string) bool { return text != "" })
	quote := f.Quote
	if f.explainedBy == nil {
		quote = cmp.Or(quote, f.AloneQuote)
	}
	if text := show(pick.OrZero(quote)); text != "" {
		shown.Log = &text
	}
	if withheld {
		shown.Facts = append(shown.Facts, "Its log and settings are withheld by the deny list")
	}
	return shown
}

// summary returns the finding's own summary or, if it has turned out to be an effect, the one that it has as such.
func summary(f *finding) string {
	cause := f.explainedBy
	if cause == nil || f.AsEffect == nil {
		return f.Summary
	}
	if !f.onlyAffected() {
		return f.AsEffect.Summary
	}
	what := "fails on " + cause.Subject.Name
	switch {
	case cause.Subject.Type == gen.SubjectTypeKernel:
		what = "is held back by the kernel's " + cause.Subject.Name
	case cause.Subject.Type == gen.SubjectTypeMount:
		what = "cannot use " + cause.Subject.Name
	case cause.Subject.Type == gen.SubjectTypePort:
		what = "cannot use " + rules.PlaceInWords(cause.Subject)
	case cause.Kind == gen.FindingKindNotAnswering || cause.Down:
		what = "gets no answer from " + cause.Subject.Name
	}
	return classify.SubjectInWords(f.Subject) + " runs, but " + what + "."
}

// shortenMiddle keeps both ends of a long line, since an error's reason often comes last.
func shortenMiddle(text string, most int) string {
	const mark = " [...] "
	if len(text) <= most {
		return text
	}
	half := (most - len(mark)) / 2
	return strings.ToValidUTF8(text[:half], "") + mark + strings.ToValidUTF8(text[len(text)-half:], "")
}

func (w presenter) gaps(gaps []rules.Gap) []gen.Unchecked {
	return pick.Each(gaps, func(gap rules.Gap) gen.Unchecked {
		if gap.Area == nil || *gap.Area == gen.UncheckedAreaSites || gap.Subject != nil { // these hold names from the host
			gap.What = w.clean(gen.Subject{}, gap.What)
			gap.Why = w.clean(gen.Subject{}, gap.Why)
		}
		return gap.Unchecked
	})
}
