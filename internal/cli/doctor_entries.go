package cli

import (
	"context"
	"fmt"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/toolset"
)

// diagnoseEntries warns of each name in the policy that matches nothing. That is no problem, since one config may serve
// several hosts.
func diagnoseEntries(ctx context.Context, sources toolset.Sources) (found []diagnosis) {
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Heavy))
	defer cancel()
	for _, kind := range []struct {
		target    gen.TargetType
		source    gen.Source
		unmatched func(context.Context, []gate.Entry) ([]gate.Entry, error)
	}{
		{gen.TargetTypeUnit, gen.SourceSystemd, sources.GateMachine().UnmatchedUnits},
		{gen.TargetTypeContainer, gen.SourceDocker, sources.GateMachine().UnmatchedContainers},
	} {
		entries := gate.Entries(sources.Gate.Policy, kind.target)
		if entries == nil {
			continue
		}
		unmatched, err := kind.unmatched(ctx, entries)
		if err != nil {
			detail := fmt.Sprintf("its %s names were not checked. %s", kind.target, classify.SourceProblem(kind.source, evidence.GapOf(err)))
			found = append(found, diagnosis{stateWarning, "policy", detail, ""})
		}
		for _, entry := range unmatched {
			found = append(found, diagnoseEntry(entry))
		}
	}
	return found
}

func diagnoseEntry(entry gate.Entry) diagnosis {
	effect := "has no effect"
	if entry.Decision == gen.DecisionDeny {
		effect = "denies nothing"
	}
	detail := fmt.Sprintf("%s: %q matches no %s here, so it %s", entry.Key, entry.Pattern, entry.Type, effect)
	if entry.Nearest == "" {
		return diagnosis{stateWarning, "policy", detail, ""}
	}
	return diagnosis{stateWarning, "policy", detail, "correct it if it is misspelt; the nearest name is " + entry.Nearest}
}
