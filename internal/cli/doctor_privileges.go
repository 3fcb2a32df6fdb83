package cli

import (
	"context"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/toolset"
)

// diagnosePrivileges lists what each allowed action still needs of the operating system. A named fix has a line of its own.
func diagnosePrivileges(ctx context.Context, sources toolset.Sources) (found []diagnosis) {
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Heavy))
	defer cancel()
	policy := sources.Gate.Policy
	asRoot := pick.Where(gate.AllowedKinds(policy), func(k gen.ActionKind) bool { return k.Privilege == gate.PrivilegeRoot })
	needsSystemd := gate.ToolsNeeding(policy, gate.PrivilegeJobs, gate.PrivilegeUnitFiles, gate.PrivilegeManager) != nil
	if needsSystemd || asRoot != nil { // an edit or a rollback can bring a job with it
		found = diagnoseUnitPrivileges(ctx, sources, needsSystemd)
	}
	if gate.ToolsNeeding(policy, gate.PrivilegeContainers) != nil {
		if _, err := sources.Live.Runtime.States(ctx); err != nil {
			why := classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err))
			found = append(found, actionsProblem("no container can be restarted. "+why, ""))
		}
	}
	if asRoot != nil && !sources.GateMachine().ActsAsRoot(ctx) {
		tools := phrase.List(pick.Each(asRoot, func(k gen.ActionKind) string { return k.Tool }))
		found = append(found, diagnosis{stateWarning, "actions", tools + " can change only what this user may write", rootAdvice(ctx, sources)})
	}
	return found
}

// rootAdvice tells the operator how to have an action's work on files and programs done as root.
func rootAdvice(ctx context.Context, sources toolset.Sources) string {
	switch {
	case sources.Gate.Policy.Origin.Host != nil:
		return "log in to that host as root"
	case sources.GateMachine().HasRootHelper(ctx):
		return "have root install the polkit rule that is printed below, which lets this user start the root helper"
	}
	return "install Guardian's package, which has the root helper, or run Guardian as root"
}

func actionsProblem(detail, fix string) diagnosis {
	return diagnosis{stateProblem, "actions", detail, fix}
}

func diagnoseUnitPrivileges(ctx context.Context, sources toolset.Sources, needsSystemd bool) (found []diagnosis) {
	_, err := sources.Live.System.Busy(ctx, "-.slice")
	if err != nil && needsSystemd {
		return []diagnosis{actionsProblem("no unit can be changed. "+classify.SourceProblem(gen.SourceSystemd, evidence.GapOf(err)), "")}
	}
	if err != nil || sources.UID(ctx) == 0 {
		return nil
	}
	lacking, err := sources.GateMachine().MissingPrivileges(ctx, sources.Gate.Policy)
	if len(lacking.Jobs) > 0 {
		const fix = "have root install polkit and the rule that is printed below; make it again when the policy or the units change"
		found = append(found, actionsProblem("the policy allows it, but polkit does not let this user "+describeJobs(lacking.Jobs), fix))
	}
	if len(lacking.Tools) > 0 {
		const fix = "run Guardian as root, or deny those in the config"
		found = append(found, actionsProblem("this user lacks the privilege for "+phrase.List(lacking.Tools), fix))
	}
	if len(lacking.Untested) > 0 {
		detail := "without root's rights, the config test before a restart or reload may not run for " + phrase.List(lacking.Untested)
		found = append(found, diagnosis{stateWarning, "actions", detail, rootAdvice(ctx, sources)})
	}
	if err != nil {
		found = append(found, actionsProblem("it is not known whether this user may change units: "+err.Error(), "check that polkit runs"))
	}
	return found
}

func describeJobs(denied []gate.Jobs) string {
	described := pick.Each(pick.AtMost(denied, limit.NamesInSentence), func(jobs gate.Jobs) string {
		return strings.Join(jobs.Verbs, "/") + " " + jobs.Unit
	})
	if others := len(denied) - limit.NamesInSentence; others > 0 {
		described = append(described, "change "+phrase.Count(others, "other unit", "other units"))
	}
	return strings.Join(described, ", or ")
}
