package cli

import (
	"context"
	"fmt"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// diagnoseModel reports whether the agent has lately had to choose without its model. It sends the model nothing, since that costs
// money.
func diagnoseModel(ctx context.Context, audit *store.Audit, settings config.Settings, now time.Time) []diagnosis {
	if !settings.Agent.Enabled || settings.Agent.Model == nil {
		return nil
	}
	var incidents []gen.Tracked
	err := audit.Read(ctx, func(l store.Tx) (err error) {
		incidents, err = store.Incidents[gen.Tracked](l, settings.Host.Key(), stamp.At(now.Add(-limit.DoctorModelLookBack)), stamp.At(now))
		return err
	})
	if err != nil {
		return []diagnosis{storeProblem("model", audit.Path, err)}
	}
	for _, incident := range incidents {
		if why := incident.Remediation.ModelError; why != "" {
			detail := fmt.Sprintf("the agent chose without it, for the incident that opened at %s: %s", incident.OpenedAt, why)
			return []diagnosis{{stateWarning, "model", detail, "check agent.model in the config, and the key that guardian serve is given"}}
		}
	}
	detail := settings.Agent.Model.Model + " has not been skipped in the past week; doctor does not ask it"
	return []diagnosis{{stateOK, "model", detail, ""}}
}
