package classify

import (
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// concerns are the sentences of a summary, by the status that each gives.
type concerns map[gen.Status][]string

// add records a problem that is worded to follow its subject's name, and returns it for the subject's own entry.
func (c concerns) add(status gen.Status, subject, problem string) *string {
	c[status] = append(c[status], subject+" "+strings.TrimSuffix(problem, ".")+".")
	return &problem
}

// worst returns the worst status with its first sentences, or HEALTHY and no text.
func (c concerns) worst() (gen.Status, string) {
	for _, status := range []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusUnknown} {
		sentences := pick.Distinct(c[status])
		if more := capList(&sentences, limit.ProblemsInSummary); more > 0 {
			sentences = append(sentences, phrase.Count(more, "more is", "more are")+" not named here.")
		}
		if len(sentences) > 0 {
			return status, strings.Join(sentences, " ")
		}
	}
	return gen.StatusHealthy, ""
}
