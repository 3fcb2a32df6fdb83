package classify

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/gen/limit"
)

// fitFleet leaves off what does not fit, and counts it. The first few findings, the first of each severity and the hosts that
// were not reached get their room before the rest: a long list of one sort must not hide another.
func fitFleet(whole gen.FleetTriageResult) gen.FleetTriageResult {
	const countsBytes = 120 // for the counts of what is left off, and the note
	const note = " Some entries are left off: ask for one group."
	r := whole
	r.Findings, r.NotChecked = nil, nil
	room := limit.FleetAnswerBytes - countsBytes - jsonBytes(r)
	take := func(entry any, leave int) bool {
		size := jsonBytes(entry) + len(",")
		if size > room-leave {
			return false
		}
		room -= size
		return true
	}
	takeUnchecked := func(leave int) {
		for len(r.NotChecked) < len(whole.NotChecked) && take(whole.NotChecked[len(r.NotChecked)], leave) {
			r.NotChecked = whole.NotChecked[:len(r.NotChecked)+1]
		}
	}
	takeUnchecked(room - limit.FleetUncheckedBytes)
	kept := make([]bool, len(whole.Findings))
	for i, f := range whole.Findings {
		if i < limit.FleetLeadingFindings || f.Unreachable != nil || f.Severity != whole.Findings[i-1].Severity {
			kept[i] = take(f, 0)
		}
	}
	for i, f := range whole.Findings {
		if !kept[i] {
			kept[i] = take(f, 0)
		}
		if !kept[i] {
			break
		}
	}
	takeUnchecked(0)
	for i, f := range whole.Findings {
		if kept[i] {
			r.Findings = append(r.Findings, f)
		}
	}
	r.Omitted = countOrNil(len(whole.Findings) - len(r.Findings))
	r.OmittedNotChecked = countOrNil(len(whole.NotChecked) - len(r.NotChecked))
	if r.Omitted != nil || r.OmittedNotChecked != nil {
		r.Summary += note
	}
	return r
}

// jsonBytes returns the size of a value as JSON. What cannot be encoded, which is invalid UTF-8, counts as too large.
func jsonBytes(value any) int {
	text, err := json.Marshal(value)
	if err != nil {
		return limit.FleetAnswerBytes
	}
	return len(text)
}

// withName adds a host to a list that is capped in both length and bytes.
func withName(names []string, name string, most int) []string {
	if len(names) >= most || len(strings.Join(names, "")) >= limit.FleetHostNamesBytes {
		return names
	}
	return append(slices.Clip(names), shortName(name))
}

func shortName(name string) string { return shortened(name, limit.FleetNameBytes) }

// shortened cuts text to some bytes, and marks the cut.
func shortened(text string, most int) string {
	if len(text) > most {
		text = text[:most] + " [cut]"
	}
	return strings.ToValidUTF8(text, "")
}
