package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/gate"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/toolset"
)

// diagnoseGate checks the store, the policy and the actions. If a live source is present, there is something to store, so a store
// is needed.
func diagnoseGate(ctx context.Context, sources toolset.Sources, settings config.Settings, livePresent bool) []diagnosis {
	g := sources.Gate
	if g == nil {
		return nil
	}
	found, storeIsSound := diagnoseStore(ctx, sources, livePresent)
	if storeIsSound {
		found = append(found, diagnoseModel(ctx, g.Audit, settings, g.Now())...)
	}
	if g.Policy.Broken != "" {
		return append(found, actionsProblem("none is allowed: "+g.Policy.Broken, "correct it"))
	}
	found = append(found, diagnoseEntries(ctx, sources)...)
	found = append(found, diagnoseLevelVariables(settings)...)
	switch {
	case !gate.AllowsAnything(g.Policy):
		fix := "add to the config: " + g.Policy.Section + ": {restart: ask}"
		return append(found, diagnosis{stateOff, "actions", "none is allowed, so Guardian only reads", fix})
	case !storeIsSound:
		return append(found, actionsProblem("every one is refused until the store can be used", ""))
	}
	return slices.Concat(found, diagnoseActions(ctx, sources), []diagnosis{diagnoseAudit(ctx, g.Audit)}, diagnoseFixes(ctx, sources))
}

// diagnoseLevelVariables names each variable that sets a level, since a change to the config would not show through it.
func diagnoseLevelVariables(settings config.Settings) (found []diagnosis) {
	levels := settings.Policy.Levels()
	for _, key := range slices.Sorted(maps.Keys(levels)) {
		variable := config.LevelVariable + strings.ToUpper(key)
		if strings.TrimSpace(settings.Getenv(variable)) != "" {
			detail := fmt.Sprintf("%s.%s is %s, set by the variable %s, which wins over the config",
				settings.Policy.Section, key, *levels[key], variable)
			found = append(found, diagnosis{stateOK, "policy", detail, ""})
		}
	}
	return found
}

func diagnoseActions(ctx context.Context, sources toolset.Sources) []diagnosis {
	policy := sources.Gate.Policy
	if policy.Bypass {
		return []diagnosis{actionsProblem(gate.BypassWarning, "remove "+policy.BypassSetBy)}
	}
	found := diagnosePrivileges(ctx, sources)
	if slices.ContainsFunc(found, func(d diagnosis) bool { return d.state == stateProblem }) {
		return found
	}
	tools := pick.Each(gate.AllowedKinds(policy), func(k gen.ActionKind) string { return k.Tool })
	return slices.Insert(found, 0, diagnosis{stateOK, "actions", strings.Join(tools, ", "), ""})
}

// diagnoseFixes has each fix resolved, judged and checked, as a request for it would be.
func diagnoseFixes(ctx context.Context, sources toolset.Sources) (found []diagnosis) {
	for _, fix := range gate.Fixes(sources.Gate.Policy) {
		tried := sources.Gate.Check(ctx, gen.Request{Tool: gen.ExecuteEnvironmentFixName, Targets: []string{fix.Name}})
		d := diagnosis{stateOK, "fix " + fix.Name, string(tried.Decision) + ": " + tried.InWords(), ""}
		if tried.Reason != nil {
			d.state = stateProblem
			d.detail = *tried.Reason
		}
		if tried.Rule == gate.CheckRule && fix.Unit == nil && fix.Container == nil && !sources.GateMachine().ActsAsRoot(ctx) {
			d.fix = rootAdvice(ctx, sources)
		}
		found = append(found, d)
	}
	return found
}

func (a *app) printPolkitRule(ctx context.Context, user string) error {
	if _, err := a.gate(); err != nil {
		return err
	}
	rule, err := a.sources.GateMachine().PolkitRule(ctx, a.sources.Gate.Policy, user)
	if err == nil && rule == "" {
		err = errors.New("the policy allows no unit that is installed to be started, stopped, restarted or reloaded")
	}
	if err == nil {
		_, err = fmt.Fprint(a.Stdout, rule)
	}
	return err
}

// printPrivileges ends doctor's report with what a user other than root needs for the actions that are allowed.
func (a *app) printPrivileges(ctx context.Context) {
	if a.sources == nil || a.sources.Gate == nil || !gate.AllowsAnything(a.sources.Gate.Policy) {
		return
	}
	user := userName()
	uid := a.sources.UID(ctx)
	if a.sources.Gate.Policy.Origin.Host != nil {
		if uid < 0 { // the host was not reached
			return
		}
		user = a.sources.UserName(ctx)
	}
	if uid == 0 {
		command := hint.Quoted("doctor", "--polkit", "USER")
		fmt.Fprintf(a.Stdout, "\nGuardian need not run as root: %s prints the rule that lets a user change the allowed units.\n", command)
	} else {
		rule, _ := a.sources.GateMachine().PolkitRule(ctx, a.sources.Gate.Policy, user) // the report has said if systemd does not answer
		if rule != "" {
			const file = "/etc/polkit-1/rules.d/50-guardian.rules"
			fmt.Fprintf(a.Stdout, "\nTo let %s change the allowed units, have root save this as %s:\n\n%s", user, file, rule)
		}
	}
	if needs := gate.NeedsBeyondPolkit(a.sources.Gate.Policy); needs != nil {
		fmt.Fprintf(a.Stdout, "\nAllowed, and beyond that rule:\n%s\n", indented(strings.Join(needs, "\n")))
	}
}
