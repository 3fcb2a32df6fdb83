// Package action changes the host, and then verifies that the change worked. It decides nothing: only the gate may import it.
package action

import (
	"context"
	"errors"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/docker"
	"guardian/internal/evidence/process"
	"guardian/internal/evidence/recorded"
	"guardian/internal/evidence/systemd"
)

// Actor resolves, applies and verifies actions on one host.
type Actor struct {
	Systemd   *systemd.Source
	Runtime   *docker.Source
	Processes *process.Source
	Files     *evidence.Files
	Collector *collect.Collector
	Recorded  *recorded.Source
	Policy    config.Policy    // the requester's policy
	Own       []string         // Guardian's own files
	Deadline  time.Duration    // how long the jobs of all steps may take together
	Settle    time.Duration    // how long what was started must stay up
	Now       func() time.Time // the host's clock

	// Follow fills in a step on a unit: its own name, whether it runs, and all that the step's verbs would touch.
	Follow func(ctx context.Context, step *gen.Step, unit string) error
	// ReadHost reads and triages the host afresh. Observe calls it.
	ReadHost func(context.Context) Observation
	// Past reads the latest record of an earlier action on this host.
	Past func(ctx context.Context, id string) (gen.AuditRecord, error)
}

// How often Guardian asks again while it waits.
const (
	jobPollInterval    = 50 * time.Millisecond  // for a unit's job to end
	statePollInterval  = 200 * time.Millisecond // for a unit or container to settle, or to be ready
	helperPollInterval = 250 * time.Millisecond // for the root helper to connect
)

// MaxDuration returns how long a plan's Run and Confirm can take, without its ExtraTime.
func (a Actor) MaxDuration() time.Duration {
	return a.Deadline + a.Settle + limit.ActionVerifyTime + a.warmUp() + limit.ActionObserveTime
}

// untilSettled returns a verification that repeats another until the time to settle has passed, or until it fails.
func (a Actor) untilSettled(verify Verify) Verify {
	return func(ctx context.Context) (string, error) {
		end := time.Now().Add(a.Settle)
		for {
			last := !time.Now().Before(end)
			if state, err := verify(ctx); err != nil || last {
				return state, err
			}
			_ = evidence.Sleep(ctx, min(statePollInterval, time.Until(end))) // the next verification reports the end of the context
		}
	}
}

// verifyEach runs verifications one after another, and returns their states and all their errors.
func verifyEach(ctx context.Context, checks []Verify) (states []string, failed error) {
	for _, verify := range checks {
		state, err := verify(ctx)
		states = append(states, state)
		failed = errors.Join(failed, err)
	}
	return states, failed
}
