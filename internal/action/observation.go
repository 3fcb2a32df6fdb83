package action

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/crash"
	"guardian/internal/topology"
	"guardian/internal/triage/impact"
)

// An Observation is one fresh reading of the host, with its probes and its triage.
type Observation struct {
	Evidence collect.Result  // the evidence, which is not redacted
	Map      *topology.Graph // never nil
	Findings []gen.Root      // all of triage's, redacted, with those that the config keeps quiet about
	Err      error           // why it is incomplete
}

// Observe reads the host afresh.
func (a Actor) Observe(ctx context.Context) Observation {
	seen := emptyObservation()
	if a.ReadHost == nil {
		return seen
	}
	ctx, cancel := context.WithTimeout(ctx, limit.ActionObserveTime)
	defer cancel()
	if err := crash.Run("the look at the host", func() { seen = a.ReadHost(ctx) }); err != nil {
		seen.Err = err
	} else if ctx.Err() != nil {
		seen.Err = WordedError("The look at the host ran out of time.")
	}
	return seen
}

// emptyObservation returns the observation of a host of which nothing is known.
func emptyObservation() Observation { return Observation{Map: topology.Build(topology.Scene{})} }

func (s Observation) view() impact.View { return impact.View{Map: s.Map, Findings: s.Findings} }
