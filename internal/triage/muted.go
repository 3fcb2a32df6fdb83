package triage

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A silence that a person or an assistant has made hides nothing, unlike those of the config. It only marks what it covers.

// WholeHost is the subject of a silence that covers every finding.
const WholeHost = "*"

// Muted adds to a result what is muted, until when and why. The verdict stays.
func Muted(r gen.HostTriageResult, muting gen.Muting) gen.HostTriageResult {
	if muting.Unreadable {
		const why = "The audit log cannot be read, so what is muted is not known for sure. `guardian doctor` says why."
		r.NotChecked = append(slices.Clone(r.NotChecked), gen.Unchecked{What: "silences", Why: why})
	}
	r.Muted = muting.Silences
	r.Summary += MutedInWords(muting.Silences)
	r.Findings = slices.Clone(r.Findings)
	for i, root := range r.Findings {
		if s := SilenceOver(muting.Silences, root.Finding); s != nil {
			r.Findings[i].MutedUntil = &s.Until
		}
	}
	return r
}

// SilenceOver returns the silence that covers a finding for longest, or nil if none does.
func SilenceOver(silences []gen.Silence, f gen.Finding) (longest *gen.Silence) {
	for _, s := range silences {
		filter := gen.FindingFilter{Subject: &s.Subject, Kind: (*gen.FindingKind)(s.Kind)}
		if Matches(filter, f.Kind, f.Subject) && (longest == nil || s.Until.After(longest.Until.Time)) {
			longest = &s
		}
	}
	return longest
}

// MutedInWords returns a sentence about the silences, to append to a summary. It is empty without silences.
func MutedInWords(silences []gen.Silence) string {
	if len(silences) == 0 {
		return ""
	}
	parts := pick.Each(pick.AtMost(silences, limit.NamesInSentence), SilenceInWords)
	if more := len(silences) - limit.NamesInSentence; more > 0 {
		parts = append(parts, "and by "+phrase.Count(more, "more silence", "more silences"))
	}
	return " Alerts are muted " + strings.Join(parts, "; ") + "."
}

// SilenceInWords says what a silence covers, until when and why. It follows the word "muted".
func SilenceInWords(s gen.Silence) string {
	return "for " + SilenceScope(s) + " until " + s.Until.String() + " (" + s.Reason + ")"
}

// SilenceScope names what a silence covers.
func SilenceScope(s gen.Silence) string {
	scope := s.Subject
	if scope == WholeHost {
		scope = "the whole host"
	}
	if s.Kind != nil {
		return *s.Kind + " of " + scope
	}
	return scope
}
