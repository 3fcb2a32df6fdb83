package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

var aboutPermission = lazy.Regexp(`(?i)permission denied|not permitted|eacces|eperm`)

// denials finds the workloads whose error about a permission comes from AppArmor or SELinux, and not from a file's mode.
func denials(g *topology.Graph) []*Finding {
	return each(g, func(g *topology.Graph, w *topology.Workload) *Finding {
		if len(g.Kernel.Denials) == 0 {
			return nil
		}
		c := pick.First(w.Complaints, func(c *topology.Complaint) bool { return aboutPermission().MatchString(c.Text()) })
		if c == nil {
			return nil
		}
		own := pick.Where(g.Kernel.Denials, func(d gen.Denial) bool { return isProcessOf(g, w, d) })
		if own == nil {
			return nil
		}
		isNamed := func(d gen.Denial) bool { return strings.Contains(c.Text(), strings.TrimPrefix(d.Object, "port ")) }
		d := cmp.Or(pick.Last(pick.Where(own, isNamed)), pick.Last(own))
		if !isNamed(d) && c.Time().Sub(d.Time.Time).Abs() > limit.DenialWindow {
			return nil
		}
		step := next.Command("sudo aa-status")
		if d.Module == gen.DenialModuleSelinux {
			step = next.Command("sudo ausearch -m avc -ts recent")
		}
		f := newFinding(gen.FindingKindAccessDenied, warning, w.Subject,
			d.Module.Meaning()+" denies "+named(w.Subject)+" something that it needs, under the profile "+d.Profile+".", step)
		f.Role = IfCause
		return f.Add(Fact{Text: "It was denied " + d.Operation + " on " + d.Object, From: w.Subject}).since(d.Time.Time)
	})
}

// isProcessOf reports whether a denial is of one of a workload's processes, which may have ended since.
func isProcessOf(g *topology.Graph, w *topology.Workload, d gen.Denial) bool {
	if alive := g.Process(d.PID); alive.PID != 0 {
		return g.Owner(alive.Owner) == w
	}
	program := path.Base(cmp.Or(pick.OrZero(w.Service).Program, pick.OrZero(w.Container).Program))
	return pick.OrZero(pick.OrZero(w.Service).LastPID) == d.PID || program == d.Process ||
		slices.ContainsFunc(w.Log, func(e gen.JournalEntry) bool { return pick.OrZero(e.PID) == d.PID })
}
