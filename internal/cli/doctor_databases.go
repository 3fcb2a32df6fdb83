package cli

import (
	"context"

	"guardian/gen"
	"guardian/internal/classify"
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
	}
	for _, unknown := range found.Unmatched {
		all = append(all, diagnosis{stateWarning, name, "no server on the map is called " + unknown, "start it, or correct its name under databases"})
	}
	return all
}
