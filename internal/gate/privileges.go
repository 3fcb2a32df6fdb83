package gate

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// What the policy allows, the operating system may still refuse. Nothing here changes the host.

// The privileges that a row of the table can name.
const (
	PrivilegeJobs       = "jobs"
	PrivilegeUnitFiles  = "unit_files"
	PrivilegeManager    = "manager"
	PrivilegeContainers = "containers"
	PrivilegeRoot       = "root"
)

// ToolsNeeding names the allowed tools and named fixes that need one of the privileges.
func ToolsNeeding(p config.Policy, privileges ...string) (names []string) {
	for _, kind := range AllowedKinds(p) {
		if slices.Contains(privileges, kind.Privilege) {
			names = append(names, kind.Tool)
		}
	}
	for _, fix := range Fixes(p) {
		if slices.Contains(privileges, privilegeOf(fix)) {
			names = append(names, fix.Name)
		}
	}
	return names
}

func privilegeOf(fix gen.Fix) string {
	switch {
	case fix.Unit != nil:
		return PrivilegeJobs
	case fix.Container != nil:
		return PrivilegeContainers
	}
	return PrivilegeRoot
}

// NeedsBeyondPolkit lists what the policy allows and the polkit rule for units does not, each with what it needs.
func NeedsBeyondPolkit(p config.Policy) (needs []string) {
	for _, need := range []struct{ privilege, what string }{
		{PrivilegeUnitFiles, "root: polkit cannot limit that to some units"},
		{PrivilegeManager, "root, or polkit's org.freedesktop.systemd1.reload-daemon"},
		{PrivilegeContainers, "the docker group, which is as good as root"},
		{PrivilegeRoot, "root or the root helper, for all that the user could not do by hand"},
	} {
		names := ToolsNeeding(p, need.privilege)
		if len(names) == 1 {
			needs = append(needs, names[0]+" needs "+need.what)
		} else if names != nil {
			needs = append(needs, phrase.List(names)+" need "+need.what)
		}
	}
	return needs
}

// Jobs are some of polkit's verbs for a unit.
type Jobs struct {
	Unit  string
	Verbs []string
}

// allowedJobs returns the jobs that the policy's actions can come to, on the units that are installed.
func (m Machine) allowedJobs(ctx context.Context, p config.Policy) (allowed []Jobs, _ error) {
	installed, err := m.Systemd.Installed(ctx)
	g := m.unitGraph(ctx)
	actor := m.actor(p)
	edited, editErr := actor.EditedUnits(ctx)
	for _, unit := range installed {
		verbs := polkitVerbs(p, unit, g, slices.Contains(edited, unit))
		verbs = withRollback(ctx, actor, unit, g, verbs)
		if verbs != nil {
			allowed = append(allowed, Jobs{unit, verbs})
		}
	}
	return allowed, cmp.Or(err, editErr, g.err)
}

// MissingPrivileges is what a user other than root has not been granted.
type MissingPrivileges struct {
	Jobs  []Jobs   // that the policy allows, and polkit does not
	Tools []string // that need a privilege over all units
	// Untested are the units whose config would have to be tested without root's rights.
	Untested []string
}

// MissingPrivileges tries this user's privileges on each unit that PolkitRule would list.
func (m Machine) MissingPrivileges(ctx context.Context, p config.Policy) (lacking MissingPrivileges, _ error) {
	allowed, err := m.allowedJobs(ctx, p)
	if err != nil {
		return lacking, err
	}
	actor := m.actor(p)
	isRoot := actor.ActsAsRoot(ctx)
	for i, jobs := range allowed {
		if !isRoot && slices.Contains(jobs.Verbs, "restart") && actor.HasConfigTest(ctx, jobs.Unit) {
			lacking.Untested = append(lacking.Untested, jobs.Unit)
		}
		// Each question to polkit is slow. A missing verb shows on the first few units, and a missing unit by one verb.
		if i >= limit.PolkitUnitsTriedInFull {
			allowed[i].Verbs = jobs.Verbs[:1]
		}
	}
	const atOnce = 4
	denied, err := evidence.Each(ctx, allowed, atOnce, func(ctx context.Context, jobs Jobs) (_ Jobs, err error) {
		jobs.Verbs, err = actor.DeniedVerbs(ctx, jobs.Unit, jobs.Verbs)
		return jobs, err
	})
	if err != nil {
		return lacking, err
	}
	lacking.Jobs = pick.Where(denied, func(jobs Jobs) bool { return jobs.Verbs != nil })
	for _, privilege := range []string{PrivilegeUnitFiles, PrivilegeManager} {
		tools := ToolsNeeding(p, privilege)
		if tools == nil {
			continue
		}
		has, err := actor.HasPrivilege(ctx, privilege)
		if err != nil {
			return lacking, err
		}
		if !has {
			lacking.Tools = append(lacking.Tools, tools...)
		}
	}
	return lacking, nil
}

// HasRootHelper reports whether the root helper is installed on this host.
func (m Machine) HasRootHelper(ctx context.Context) bool {
	return m.actor(config.Policy{}).HasHelper(ctx)
}

// ActsAsRoot reports whether an action's work on files and commands is done as root, directly or by the root helper.
func (m Machine) ActsAsRoot(ctx context.Context) bool {
	return m.actor(config.Policy{}).ActsAsRoot(ctx)
}
