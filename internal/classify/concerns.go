package classify

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// concerns are the sentences of a summary, by the status that each gives.
type concerns map[gen.Status][]string

// add notes a problem that goes on from its subject's name, and gives it back for the subject's own entry.
func (c concerns) add(status gen.Status, subject, problem string) *string {
	c[status] = append(c[status], subject+" "+strings.TrimSuffix(problem, ".")+".")
	return &problem
}

// worst gives the worst status with its first sentences, or HEALTHY and no text.
func (c concerns) worst() (gen.Status, string) {
	const most = 3
	for _, status := range []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusUnknown} {
		sentences := pick.Distinct(c[status])
		if more := leftOff(&sentences, most); more > 0 {
			sentences = append(sentences, phrase.Count(more, "more is", "more are")+" not named here.")
		}
		if len(sentences) > 0 {
			return status, strings.Join(sentences, " ")
		}
	}
	return gen.StatusHealthy, ""
}

// firstFew lists three names, and counts the rest.
func firstFew(names []string) string {
	if more := leftOff(&names, 3); more > 0 {
		names = append(slices.Clip(names), fmt.Sprint(more, " more"))
	}
	return phrase.List(names)
}

// unlessEmpty is for a text that a result leaves out when it is empty.
func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
