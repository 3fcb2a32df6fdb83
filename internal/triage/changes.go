package triage

import (
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// changeAfter is how long after the start of a finding a change still counts, since a finding's time is cut to whole seconds.
const changeAfter = time.Second

// suspectsOf returns the workloads whose changes could have brought a root about: its own or, if it is about a port or a site, those
// that fail on it.
func suspectsOf(root gen.Root) []gen.Subject {
	workloads := []gen.SubjectType{gen.SubjectTypeUnit, gen.SubjectTypeContainer, gen.SubjectTypeProgram, gen.SubjectTypeProcess}
	isWorkload := func(s gen.Subject) bool { return slices.Contains(workloads, s.Type) }
	if root.Subject.Type == gen.SubjectTypePort || root.Subject.Type == gen.SubjectTypeSite {
		return pick.Where(pick.Each(root.Effects, func(e gen.RootEffects) gen.Subject { return e.Subject }), isWorkload)
	}
	return pick.Where([]gen.Subject{root.Subject}, isWorkload)
}

// ChangeSuspects returns the workloads whose changes NameChanges needs.
func ChangeSuspects(roots []gen.Root) []gen.Subject {
	return pick.Distinct(slices.Concat(pick.Each(roots, suspectsOf)...))
}

// NameChanges sets on each root the last change to its workload just before it began. A root that nothing dates is taken to begin now.
func NameChanges(roots []gen.Root, changes []gen.Change, now time.Time) {
	for i, root := range roots {
		began := now
		suspects := suspectsOf(root)
		if root.Since != nil {
			began = stamp.OrZero(root.Since)
		}
		for _, change := range changes {
			earlier := began.Sub(change.Time.Time)
			inTime := -changeAfter < earlier && earlier <= limit.ChangeBeforeOutage
			if inTime && slices.Contains(suspects, change.Of) && change.Time.After(pick.OrZero(roots[i].Change).Time.Time) {
				roots[i].Change = &change
			}
		}
	}
}
