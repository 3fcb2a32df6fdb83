// Package classify turns evidence and thresholds into verdicts. It does no I/O and reads no clock, so the same evidence
// always gives the same verdict. The golden specs in gen/ hold each classifier to its spec.
package classify

import (
	"slices"
	"strings"

	"guardian/gen"
)

// SeeDoctor ends a reason that only `guardian doctor` can spell out.
const SeeDoctor = "Run `guardian doctor` for the cause and its fix."

// WhyUnread returns a sentence on why something could not be read. For a live source, use SourceProblem.
func WhyUnread(gap gen.Gap) string {
	if gap == gen.GapDenied {
		return "It " + gap.Meaning() + ". Run Guardian as one who may."
	}
	if gap == gen.GapCancelled {
		return "It " + cutShort
	}
	return "It " + gap.Meaning() + "."
}

// uncheckedIf returns an entry for notChecked if there is a gap, and otherwise none.
func uncheckedIf(what string, gap *gen.Gap) []gen.Unchecked {
	if gap == nil {
		return nil
	}
	return []gen.Unchecked{{What: what, Why: WhyUnread(*gap)}}
}

// ProcessGaps returns what of the process table was not read.
func ProcessGaps(p gen.Processes) []gen.Unchecked {
	if p.Partial {
		return []gen.Unchecked{{What: "open files", Why: "Only root sees the ports and files of other users' processes."}}
	}
	return uncheckedIf("processes", p.Gap)
}

// CriticalIf returns critical for a fault that has taken something down, and otherwise warning.
func CriticalIf(down bool) gen.FindingSeverity {
	if down {
		return gen.FindingSeverityCritical
	}
	return gen.FindingSeverityWarning
}

// SubjectInWords returns a subject's name as it starts a sentence, such as "Container web".
func SubjectInWords(s gen.Subject) string {
	if s.Type == gen.SubjectTypeUnit {
		return s.Name
	}
	return strings.ToUpper(string(s.Type[:1])) + string(s.Type[1:]) + " " + s.Name
}

// HostSubject is the machine itself.
var HostSubject = gen.Subject{Type: gen.SubjectTypeHost, Name: "host"}

// Rank returns a kind's place in the order of the specs, or -1.
func Rank(kind gen.FindingKind) int { return slices.Index(gen.FindingKindValues, kind) }

// RuleOf returns what the specs say of a kind.
func RuleOf(kind gen.FindingKind) gen.FindingRule { return gen.FindingRules[Rank(kind)] }
