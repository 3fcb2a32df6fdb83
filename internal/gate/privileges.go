package gate

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// What the policy allows, the operating system may still refuse. Nothing here changes the host.

// DeniedJobs are the verbs that the policy allows on a unit, and polkit does not.
type DeniedJobs struct {
	Unit  string
	Verbs []string
}

// ChangesUnits tells whether the policy allows any tool or fix that needs systemd.
func ChangesUnits(p config.Policy) bool {
	needsSystemd := func(k gen.ActionKind) bool {
		return slices.Contains([]string{"jobs", "unit_files", "manager"}, k.Privilege)
	}
	if slices.ContainsFunc(AllowedKinds(p), needsSystemd) {
		return true
	}
	return slices.ContainsFunc(Fixes(p), func(f gen.Fix) bool { return f.Unit != nil })
}

// Each question to polkit is slow. In a rule for many units, a missing verb shows on the first few, and a missing unit by one verb.
const unitsTriedInFull = 10

// DeniedJobs tries this user's privileges on each unit that PolkitRule would list.
func (m Machine) DeniedJobs(ctx context.Context, p config.Policy) ([]DeniedJobs, error) {
	installed, err := m.Systemd.Installed(ctx)
	if err != nil {
		return nil, err
	}
	g := m.graph(ctx)
	var allowed []DeniedJobs
	for _, unit := range installed {
		verbs := allowedVerbs(p, unit, g)
		if verbs == nil {
			continue
		}
		if len(allowed) >= unitsTriedInFull {
			verbs = verbs[:1]
		}
		allowed = append(allowed, DeniedJobs{unit, verbs})
	}
	if g.err != nil {
		return nil, g.err
	}
	const atOnce = 4
	actor := m.actor(p)
	denied, err := evidence.Each(ctx, allowed, atOnce, func(ctx context.Context, jobs DeniedJobs) (_ DeniedJobs, err error) {
		jobs.Verbs, err = actor.DeniedVerbs(ctx, jobs.Unit, jobs.Verbs)
		return jobs, err
	})
	return slices.DeleteFunc(denied, func(jobs DeniedJobs) bool { return jobs.Verbs == nil }), err
}

// DeniedTools lists the allowed tools that need a privilege over all units, which this user lacks.
func (m Machine) DeniedTools(ctx context.Context, p config.Policy) (denied []string, _ error) {
	for _, need := range []struct{ tool, privilege string }{
		{gen.SystemdEnableName, "manage-unit-files"}, {gen.SystemdEnableName, "reload-daemon"},
		{gen.SystemdDisableName, "manage-unit-files"}, {gen.SystemdDisableName, "reload-daemon"},
		{gen.SystemdDaemonReloadName, "reload-daemon"},
	} {
		if !CouldAllow(p, need.tool) || slices.Contains(denied, need.tool) {
			continue
		}
		authorized, err := m.Systemd.Authorized(ctx, need.privilege)
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // without polkit, only root has any
			return nil, err
		}
		if !authorized {
			denied = append(denied, need.tool)
		}
	}
	return denied, nil
}

// MayEmpty tells whether this user can write in a fix's directory. One on a dead mount gives an error.
func (m Machine) MayEmpty(ctx context.Context, dir string) (bool, error) {
	return target.Within(ctx, new(target.Lane), func() (bool, error) { return m.actor(config.Policy{}).MayEmpty(dir), nil })
}
