package gate

import (
	"context"
	"io"
	"slices"

	"guardian/internal/action"
	"guardian/internal/config"
)

// ServeRoot is the root helper. It does one operation for a Guardian that is not root, if this policy covers it.
func (m Machine) ServeRoot(ctx context.Context, instance string, p config.Policy, log io.Writer) error {
	p.Bypass = false // which is for one process, while the helper is for the user
	return m.actor(p).ServeRoot(ctx, instance, action.Grant{
		Policy: p,
		MayTestUnit: func(unit string) bool {
			g := m.unitGraph(ctx)
			return readsConfig(polkitVerbs(p, unit, g, len(p.Edit) > 0)) && g.err == nil
		},
		MayRollBack: func(unit string) bool {
			g := m.unitGraph(ctx)
			return mayRollBack(p, unit, g) && g.err == nil
		},
	}, log)
}

// readsConfig reports whether any of polkit's verbs has a unit read its config.
func readsConfig(verbs []string) bool {
	return slices.ContainsFunc(verbs, func(verb string) bool { return verb == "start" || verb == "restart" || verb == "reload" })
}

// helperRule returns the part of the polkit rule that lets a user start the root helper under that user's own name.
func helperRule(user string) string {
	prefix := action.HelperTemplate + user + "-"
	return `polkit.addRule(function (action, subject) {
  var prefix = ` + quoted(prefix) + `, unit = action.lookup("unit") || "";
  if (action.id === "org.freedesktop.systemd1.manage-units" && subject.user === ` +
		quoted(user) + ` && action.lookup("verb") === "start" &&
      unit.indexOf(prefix) === 0 && /^[0-9a-f]{32}\.service$/.test(unit.slice(prefix.length))) {
    return polkit.Result.YES;
  }
});
`
}
