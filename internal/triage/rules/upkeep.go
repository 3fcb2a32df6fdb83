package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// upkeep finds what goes wrong slowly: a clock out of sync, a reboot that is waited for, and backups.
func upkeep(g *topology.Graph) (found []*Finding) {
	u := g.Upkeep
	for _, change := range coreUpgrades(g) {
		u.RebootAskedAt = cmp.Or(u.RebootAskedAt, &change.Time)
		u.RebootFor = pick.Distinct(append(slices.Clip(u.RebootFor), change.Subject))
	}
	if u.ClockInSync != nil && !*u.ClockInSync && pick.OrZero(g.Host.UptimeSeconds) > limit.ClockSettling.Seconds() {
		found = append(found, newFinding(gen.FindingKindClockUnsynced, warning, classify.HostSubject,
			"No time service keeps the clock in sync.", next.Command("sudo timedatectl set-ntp true")))
	}
	if u.RebootAskedAt != nil {
		const summary = "An upgrade is waiting for a reboot."
		f := newFinding(gen.FindingKindRebootPending, warning, classify.HostSubject, summary, next.Tool(gen.HostChangesName))
		if len(u.RebootFor) > 0 {
			f.fact("Asked for by " + phrase.List(pick.AtMost(u.RebootFor, limit.NamesInShortList)))
		}
		found = append(found, f.since(stamp.OrZero(u.RebootAskedAt)))
	}
	for _, b := range u.Backups {
		if f := backupFinding(g, b); f != nil {
			found = append(found, f)
		}
	}
	return found
}

func backupFinding(g *topology.Graph, b gen.Backup) *Finding {
	verdict := classify.JudgeBackup(b, g.Now, g.Thresholds)
	if verdict.Kind == "" {
		return nil
	}
	summary := "The backup " + b.Path + " " + *verdict.Problem + "."
	return newFinding(verdict.Kind, warning, subject(gen.SubjectTypeFile, b.Path), summary, next.Tool(gen.HostJobsName)).since(verdict.Since)
}

// corePackages are those that take effect only after a reboot, as dnf's needs-restarting has them.
var corePackages = strings.Fields("kernel kernel-core kernel-rt glibc linux-firmware systemd dbus dbus-broker dbus-daemon microcode_ctl")

// coreUpgrades returns the changes to the core packages since the boot.
func coreUpgrades(g *topology.Graph) []gen.Event {
	if g.Host.UptimeSeconds == nil {
		return nil
	}
	boot := g.Now.Add(-time.Duration(*g.Host.UptimeSeconds * float64(time.Second)))
	return pick.Where(g.Upkeep.RpmChanges, func(e gen.Event) bool {
		return slices.Contains(corePackages, e.Subject) && e.Time.After(boot)
	})
}
