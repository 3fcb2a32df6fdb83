package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/toolset"
)

// diagnosePrivileges lists what the policy allows, and this user cannot do.
func diagnosePrivileges(ctx context.Context, sources toolset.Sources) (found []diagnosis) {
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Heavy))
	defer cancel()
	policy := sources.Gate.Policy
	if gate.ChangesUnits(policy) {
		found = diagnoseUnitPrivileges(ctx, sources)
	}
	fixesContainer := slices.ContainsFunc(gate.Fixes(policy), func(f gen.Fix) bool { return f.Container != nil })
	if fixesContainer || gate.CouldAllow(policy, gen.DockerRestartName) {
		if _, err := sources.Live.Runtime.States(ctx); err != nil {
			why := classify.SourceProblem(gen.SourceDocker, evidence.GapOf(err))
			found = append(found, actionsProblem("no container can be restarted. "+why, ""))
		}
	}
	return found
}

func actionsProblem(detail, fix string) diagnosis {
	return diagnosis{stateProblem, "actions", detail, fix}
}

func diagnoseUnitPrivileges(ctx context.Context, sources toolset.Sources) (found []diagnosis) {
	if _, err := sources.Live.System.Busy(ctx, "-.slice"); err != nil {
		return []diagnosis{actionsProblem("no unit can be changed. "+classify.SourceProblem(gen.SourceSystemd, evidence.GapOf(err)), "")}
	}
	if sources.UID(ctx) == 0 {
		return nil
	}
	machine, policy := sources.Gated(), sources.Gate.Policy
	unknown := func(err error) []diagnosis {
		return append(found, actionsProblem("it is not known whether this user may change units: "+err.Error(), "check that polkit runs"))
	}
	jobs, err := machine.DeniedJobs(ctx, policy)
	if err != nil {
		return unknown(err)
	}
	if len(jobs) > 0 {
		const fix = "have root install polkit and the rule that is printed below; make it again when the policy or the units change"
		found = append(found, actionsProblem("the policy allows it, but polkit does not let this user "+describeJobs(jobs), fix))
	}
	tools, err := machine.DeniedTools(ctx, policy)
	if err != nil {
		return unknown(err)
	}
	if len(tools) > 0 {
		const fix = "run Guardian as root, or deny those in the config"
		found = append(found, actionsProblem("this user lacks the privilege for "+phrase.List(tools), fix))
	}
	return found
}

func describeJobs(denied []gate.DeniedJobs) string {
	const mostNamed = 3
	described := pick.Each(pick.AtMost(denied, mostNamed), func(jobs gate.DeniedJobs) string {
		return strings.Join(jobs.Verbs, "/") + " " + jobs.Unit
	})
	if others := len(denied) - mostNamed; others > 0 {
		described = append(described, "change "+phrase.Count(others, "other unit", "other units"))
	}
	return strings.Join(described, ", or ")
}

// fixObstacle says why this user cannot run a fix that empties a directory or the journal. It is empty otherwise.
func fixObstacle(ctx context.Context, sources toolset.Sources, fix gen.Fix) string {
	ctx, cancel := sourceContext(ctx, sources)
	defer cancel()
	if sources.Gated().ActsAsRoot(ctx) {
		return ""
	}
	if fix.Journal != nil {
		return "only root may delete the journal's files"
	}
	if fix.Directory == nil {
		return ""
	}
	switch may, err := sources.Gated().MayEmpty(ctx, *fix.Directory); {
	case err != nil:
		return fmt.Sprintf("%s: %v", *fix.Directory, err)
	case !may:
		return "this user may not write in " + *fix.Directory
	}
	return ""
}
