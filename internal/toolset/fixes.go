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
func (m hostTools) addFixes(ctx context.Context, findings []gen.Root, tried *gate.DecisionCache) {
	ctx, cancel := cancelAfter(ctx, percentOf(m.Guards.Deadline(guard.Query), limit.TriageFixesPercent)) // findings stand without fixes
	defer cancel()
	for i, f := range findings {
		f.Fix = m.Gate.RemedyWith(ctx, m, f, tried)
		if f.Fix != nil && f.Next.Tool != nil {
			f.Next.Command = nil // nobody has to do it by hand
		}
		findings[i] = classify.WithStepsOnHost(f, m.HostArgument(), m.identity())
	}
}
