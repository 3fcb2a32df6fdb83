package cli

import (
	"context"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/toolset"
)

// diagnoseDatabases logs in as host_databases does. A login that is missing is a warning, and a configured one that fails is a problem.
func diagnoseDatabases(ctx context.Context, sources toolset.Sources) (all []diagnosis) {
	const name = "database"
	if sources.Live == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Query))
	defer cancel()
	found := sources.Databases(ctx, nil)
	for _, server := range found.Servers {
		state := stateWarning
		if server.Configured {
			state = stateProblem
		}
		gaps := classify.DatabaseGaps(server)
		for _, gap := range gaps {
			all = append(all, diagnosis{state, name, "not read: " + gap.What, gap.Why})
		}
		if gaps == nil && server.State == gen.DatabaseServerStateRunning {
			all = append(all, diagnosis{stateOK, name, server.Name + ", as " + server.Report.User, ""})
		}
		if gate.CouldAllow(sources.Gate.Policy, gen.DatabaseCancelName) {
			all = append(all, diagnoseCancel(server)...)
		}
	}
	for _, unknown := range found.Unmatched {
		const fix = "start it, or correct its name under databases"
		all = append(all, diagnosis{stateWarning, name, "no server on the map is called " + unknown, fix})
	}
	return all
}

// diagnoseCancel says what database_cancel still needs on a server.
func diagnoseCancel(server gen.DatabaseServer) []diagnosis {
	hasSessions := server.State == gen.DatabaseServerStateRunning && server.Product != gen.DatabaseServerProductRedis
	switch {
	case hasSessions && server.Report == nil:
		return []diagnosis{actionsProblem("database_cancel has no login for "+server.Name, "give it one as above, and run this again")}
	case hasSessions && !server.Report.MayCancel:
		return []diagnosis{actionsProblem("database_cancel may stop no session of "+server.Name, "Run: "+classify.CancelGrant(server))}
	}
	return nil
}
