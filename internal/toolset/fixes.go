package toolset

import (
	"context"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/unitname"
)

// UnitName returns a unit's own name for a short name or an alias.
func (m hostTools) UnitName(ctx context.Context, name string) string {
	aliases, _ := m.Live.System.Aliases(ctx)
	return aliases.Resolve(unitname.Full(name))
}

// SameDisk reports whether a path is on the file system of a mount.
func (m hostTools) SameDisk(ctx context.Context, path, mount string) bool {
	a, aErr := m.Live.files.Stat(ctx, path)
	b, bErr := m.Live.files.Stat(ctx, mount)
	return aErr == nil && bErr == nil && a.Device == b.Device
}

// addFixes gives each finding a fix that the gate would not refuse, if there is one, and steps that lead to this host.
// If its time runs out, the result says so.
func (m hostTools) addFixes(ctx context.Context, result *gen.HostTriageResult, tried *gate.DecisionCache) {
	ctx, cancel := cancelAfter(ctx, percentOf(m.Guards.Deadline(guard.Query), limit.TriageFixesPercent)) // findings stand without fixes
	defer cancel()
	late := false
	for i, f := range result.Findings {
		f.Fix = m.Gate.RemedyWith(ctx, m, f, tried)
		late = late || (f.Fix == nil && ctx.Err() != nil)
		if f.Fix != nil && f.Next.Tool != nil {
			f.Next.Command = nil // nobody has to do it by hand
		}
		result.Findings[i] = classify.WithStepsOnHost(f, m.HostArgument(), m.identity())
	}
	if late {
		result.Limitations = append(result.Limitations, gen.HostTriageCaveatFixesLate)
	}
}
