package triage

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/unitname"
)

// dropIgnored leaves out the findings that the config ignores or silences. The effects of such a finding still show, but for those that
// only repeat that an address is closed or a site's server is down.
func dropIgnored(quiet gen.Quiet, now time.Time, all []*finding) (shown []*finding, ignored, silenced int) {
	isShown := map[*finding]bool{}
	for _, f := range all {
		picks := func(filter gen.FindingFilter) bool {
			repeats := f.cause != nil && (f.onlyAffected() && f.cause.Kind == gen.FindingKindUpstreamDown || f.Kind == gen.FindingKindSiteDown)
			return f.matches(filter) || (repeats && f.cause.matches(filter))
		}
		switch {
		case slices.ContainsFunc(quiet.Ignore, picks):
			ignored++
		case slices.ContainsFunc(quiet.Silences, func(s gen.QuietSilences) bool { return now.Before(s.Until.Time) && picks(s.FindingFilter) }):
			silenced++
		default:
			shown = append(shown, f)
			isShown[f] = true
		}
	}
	for _, f := range shown {
		f.explainedBy = f.cause
		if !isShown[f.cause] {
			f.cause = nil
		}
	}
	return shown, ignored, silenced
}

func (f *finding) matches(filter gen.FindingFilter) bool {
	return Matches(filter, f.shownKind(), f.Subject)
}

// Matches reports whether a filter of the config picks a finding of a kind on a subject.
func Matches(filter gen.FindingFilter, kind gen.FindingKind, of gen.Subject) bool {
	if filter.Kind != nil && *filter.Kind != kind {
		return false
	}
	anyText := strings.NewReplacer("/", "\x00").Replace // so that * crosses directories
	return filter.Subject == nil || *filter.Subject == of.Name || unitname.Match(anyText(*filter.Subject), anyText(of.Name)) ||
		(of.Type == gen.SubjectTypeUnit && unitname.Match(unitname.Full(*filter.Subject), of.Name))
}

func (f *finding) shownKind() gen.FindingKind {
	if f.cause != nil || f.explainedBy != nil {
		return f.kindAsEffect()
	}
	return f.Kind
}
