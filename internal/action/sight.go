package action

import (
	"context"
	"time"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/crash"
	"guardian/internal/topology"
	"guardian/internal/triage/impact"
)

// A Sight is one fresh look at the host, with its probes.
type Sight struct {
	Look     collect.Look    // the evidence, which is not redacted
	Map      *topology.Graph // never nil
	Findings []gen.Root      // all of triage's, redacted, with those that the config keeps quiet about
	Err      error           // why the look is not whole
}

// observeTime is the most that one look may take.
const observeTime = 15 * time.Second

// Observe reads the host afresh.
func (a Actor) Observe(ctx context.Context) Sight {
	seen := blankSight()
	if a.Look == nil {
		return seen
	}
	ctx, cancel := context.WithTimeout(ctx, observeTime)
	defer cancel()
	if err := crash.Run("the look at the host", func() { seen = a.Look(ctx) }); err != nil {
		seen.Err = err
	} else if ctx.Err() != nil {
		seen.Err = Said("The look at the host ran out of time.")
	}
	return seen
}

func blankSight() Sight { return Sight{Map: topology.Build(topology.Scene{})} }

func (s Sight) view() impact.View { return impact.View{Map: s.Map, Findings: s.Findings} }
