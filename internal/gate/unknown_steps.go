package gate

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/action"
)

// A stored request may come from another version of Guardian, so its types and verbs can be any text.

// verbsOf lists what the gate can do to a type of target. It has none for a call, since the gate never makes one.
func verbsOf(of gen.TargetType) (verbs []gen.Verb) {
	for _, kind := range gen.ActionKinds {
		for _, job := range kind.Does {
			if job.Type == of {
				verbs = append(verbs, job.Verb)
			}
		}
	}
	return verbs
}

// jobOf returns the type of target and the verb of one touch of a step.
func jobOf(step gen.Step, t gen.Touch) gen.ActionJob {
	return gen.ActionJob{Type: *cmp.Or(t.Type, &step.Type), Verb: t.Verb}
}

// unknownIn says what in a step the gate does not know. It is empty for a step that can be done.
func unknownIn(step gen.Step) string {
	if verbsOf(step.Type) == nil {
		return fmt.Sprintf("Guardian cannot act on a target of the type %.32q.", step.Type)
	}
	if len(step.Verbs) == 0 {
		return "The step does not say what to do."
	}
	var jobs []gen.ActionJob
	for _, verb := range step.Verbs {
		jobs = append(jobs, gen.ActionJob{Type: step.Type, Verb: verb})
	}
	for _, t := range step.Touches {
		jobs = append(jobs, jobOf(step, t))
	}
	for _, job := range jobs {
		if !slices.Contains(verbsOf(job.Type), job.Verb) {
			return fmt.Sprintf("Guardian knows no action %.32q for a %.32s.", job.Verb, job.Type)
		}
	}
	return ""
}

// refuseUnknown denies a request whose tool, types or verbs the gate does not know. No setting lifts that.
func refuseUnknown(request gen.Request, steps []gen.Step) (_ verdict, refused bool) {
	if _, known := action.KindOf(request.Tool); !known {
		return verdict{gen.DecisionDeny, unknownRule, fmt.Sprintf("Guardian has no action %.64q.", request.Tool)}, true
	}
	for _, step := range steps {
		if problem := unknownIn(step); problem != "" {
			return verdict{gen.DecisionDeny, unknownRule, problem}, true
		}
	}
	return verdict{}, false
}
