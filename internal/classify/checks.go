package classify

import (
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
)

// checkedHealth judges the application by the configured checks. A check that failed outranks one that could not be made: the
// failure is a fact either way.
func checkedHealth(checks gen.Checks, t gen.Thresholds) gen.AppHealthResult {
	result := gen.NewAppHealthResult(t)
	result.ApplicationID = checks.ApplicationID
	result.Provenance = provenance(gen.Reading{Age: gen.Age{EvidenceAgeSeconds: new(int64(0))}}, "config-checks", checks.ObservedAt)
	details := map[gen.Status][]string{}
	for _, c := range checks.Results {
		status, detail := JudgeCheck(c, t)
		result.Checks = append(result.Checks, gen.AppHealthChecks{Name: c.Name, Status: status, Detail: detail})
		details[status] = append(details[status], c.Name+": "+detail)
	}
	result.Status, result.Summary = gen.StatusHealthy, phrase.Count(int64(len(checks.Results)), "check", "checks")+" passed."
	for _, worse := range []gen.Status{gen.StatusUnknown, gen.StatusDegraded} {
		if len(details[worse]) > 0 {
			result.Status, result.Summary = worse, strings.Join(details[worse], " ")
		}
	}
	return result
}

// JudgeCheck returns the status of one configured check, and a sentence about it.
func JudgeCheck(c gen.Check, t gen.Thresholds) (gen.Status, string) {
	verdict := func(passed bool, detail string) (gen.Status, string) {
		if passed {
			return gen.StatusHealthy, detail
		}
		return gen.StatusDegraded, detail
	}
	switch {
	// An address that does not answer is a failure. A source that does not answer says nothing of the application.
	case c.Gap != nil && c.Kind == gen.CheckKindUnit:
		return gen.StatusUnknown, SourceProblem(gen.SourceSystemd, *c.Gap)
	case c.Gap != nil && c.Kind == gen.CheckKindContainer:
		return gen.StatusUnknown, SourceProblem(gen.SourceDocker, *c.Gap)
	case c.Gap != nil && *c.Gap == gen.GapCancelled:
		return gen.StatusUnknown, WhyUnread(*c.Gap)
	case c.Gap != nil && (*c.Gap == gen.GapUnreachable || *c.Gap == gen.GapNotForwarded):
		return gen.StatusUnknown, "It " + c.Gap.Meaning() + ". " + SeeDoctor
	case c.Gap != nil && *c.Gap == gen.GapUnreadable:
		return verdict(false, "Its name, route, certificate or answer is at fault. "+SeeDoctor)
	case c.Gap != nil:
		return verdict(false, "It "+c.Gap.Meaning()+".")
	case c.Kind == gen.CheckKindTCP:
		return verdict(true, "It accepts connections.")
	case c.HTTPStatus != nil:
		passed := *c.HTTPStatus >= 200 && *c.HTTPStatus < 400
		if c.WantStatus != nil {
			passed = *c.HTTPStatus == *c.WantStatus
		}
		return verdict(passed, fmt.Sprintf("It answers HTTP %d.", *c.HTTPStatus))
	case c.Unit != nil:
		f := UnitFinding(*c.Unit, t)
		if f.Kind == gen.UnitFindingKindChanging {
			return gen.StatusUnknown, f.Summary
		}
		return verdict(f.Kind == gen.UnitFindingKindRunning || f.Kind == gen.UnitFindingKindIdle, f.Summary)
	case c.Container != nil:
		state := containerCondition(*c.Container, t)
		return verdict(state == running, "It is "+string(state)+".")
	}
	return verdict(false, "There is no such container.")
}
