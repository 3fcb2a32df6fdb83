package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/gate"
	"guardian/internal/store"
	"guardian/internal/toolset"
)

func diagnoseGate(ctx context.Context, sources toolset.Sources) []diagnosis {
	g := sources.Gate
	switch {
	case g == nil:
		return nil
	case g.Policy.Broken != "":
		return []diagnosis{{stateProblem, "actions", "none is allowed: " + g.Policy.Broken, "correct it"}}
	case !gate.AllowsAnything(g.Policy):
		return []diagnosis{{stateOff, "actions", "none is allowed, so Guardian only reads", "add to the config: permissions: {restart: ask}"}}
	}
	var tools []string
	for _, t := range gen.Tools {
		if gate.CouldAllow(g.Policy, t.Name) {
			tools = append(tools, t.Name)
		}
	}
	found := []diagnosis{{stateOK, "actions", strings.Join(tools, ", "), ""}, diagnoseAudit(ctx, g.Audit)}
	if g.Policy.Bypass {
		found[0] = diagnosis{stateProblem, "actions", gate.BypassWarning, "drop --bypass-permissions, SYSTEMD_MCP_BYPASS and bypass_permissions"}
	}
	for _, fix := range gate.Fixes(g.Policy) {
		tried := g.Try(ctx, gen.Request{Tool: gen.ExecuteEnvironmentFixName, Targets: []string{fix.Name}})
		d := diagnosis{stateOK, "fix " + fix.Name, string(tried.Decision) + ": " + tried.InWords(), ""}
		if tried.Reason != nil {
			d.state, d.detail = stateProblem, *tried.Reason
		}
		found = append(found, d)
	}
	return found
}

func diagnoseAudit(ctx context.Context, audit *store.Audit) diagnosis {
	var head store.Entry
	reserveErr := audit.Reserve(ctx)
	err := audit.Write(ctx, store.Routine, func(l store.Ledger) (err error) {
		head, err = l.Verify("")
		return err
	})
	switch {
	case errors.Is(err, store.ErrBroken):
		return diagnosis{stateProblem, "audit", err.Error(), "find out who could write " + audit.Path}
	case err != nil:
		return diagnosis{stateProblem, "audit", "it cannot be written, so every action is refused: " + err.Error(), "set XDG_STATE_HOME to a directory that this user can write"}
	case reserveErr != nil:
		return diagnosis{stateProblem, "audit", "its reserve for a full disk is not whole: " + reserveErr.Error(), "free 4 MiB there"}
	}
	return diagnosis{stateOK, "audit", fmt.Sprint(head.Seq, " records verify, and space is held in reserve"), ""}
}

func (a *app) printPolkitRule(ctx context.Context, user string) error {
	if _, err := a.gate(); err != nil {
		return err
	}
	rule, err := a.sources.Gated().PolkitRule(ctx, a.sources.Gate.Policy, user)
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
	user, uid := userName(), a.sources.UID(ctx)
	if remote := a.sources.Gate.Policy.Origin.Host != nil; remote && uid < 0 {
		return
	} else if remote {
		user = a.sources.UserName(ctx)
	}
	if uid == 0 {
		fmt.Fprintln(a.Stdout, "\nGuardian need not run as root: `guardian doctor --polkit USER` prints the rule that lets a user change the allowed units.")
	} else if rule, _ := a.sources.Gated().PolkitRule(ctx, a.sources.Gate.Policy, user); rule != "" { // the report has said if systemd does not answer
		fmt.Fprintf(a.Stdout, "\nTo let %s change the allowed units, have root save this as /etc/polkit-1/rules.d/50-guardian.rules:\n\n%s", user, rule)
	}
	if needs := gate.BeyondPolkit(a.sources.Gate.Policy); needs != nil {
		fmt.Fprintf(a.Stdout, "\nAllowed, and beyond that rule:\n%s\n", indented(strings.Join(needs, "\n")))
	}
}
