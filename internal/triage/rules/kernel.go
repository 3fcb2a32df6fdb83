package rules

import (
	"fmt"
	"regexp"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/measure"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// Faults in what the kernel provides to every workload: its disks, its tables and its forwarding.

func kernelGaps(g *topology.Graph) (gaps []Gap) {
	if gap := g.Kernel.Gap; gap != nil && g.Host.Gap == nil {
		gaps = append(gaps, gapIn(gen.UncheckedAreaHost, "the kernel's tables", classify.WhyUnread(*gap)).neededIf(readFailed(*gap)))
	}
	if gap := g.Kernel.LogGap; gap != nil {
		gaps = append(gaps, gapIn(gen.UncheckedAreaLogs, "the kernel's log", classify.WhyUnread(*gap)).neededIf(readFailed(*gap)))
	}
	return gaps
}

// workloadsThatLog returns the workloads that have a complaint which fits.
func workloadsThatLog(g *topology.Graph, fits func(*topology.Complaint) bool) []gen.Subject {
	all := pick.Where(g.Workloads, func(w *topology.Workload) bool { return slices.ContainsFunc(w.Complaints, fits) })
	return pick.Each(all, func(w *topology.Workload) gen.Subject { return w.Subject })
}

func kernelSetting(name string) gen.Subject { return subject(gen.SubjectTypeKernel, name) }

// A tableWords is how a table is spoken of, and what a program logs when it is full.
type tableWords struct{ entries, loss, symptom string }

var kernelTables = map[gen.KernelTableName]tableWords{
	gen.KernelTableNameConntrack: {"tracked connections (conntrack)", "new connections are dropped", `timed? ?out|not permitted`},
	gen.KernelTableNamePids:      {"process ids", "no process or thread can start", `fork|thread|temporarily unavailable`},
	gen.KernelTableNameThreads:   {"threads", "no process or thread can start", `fork|thread|temporarily unavailable`},
	gen.KernelTableNameFiles:     {"open files", "no file can be opened", `open files|enfile`},
	gen.KernelTableNamePorts: {
		"local ports", "no new connection can be made to it", `assign requested address|address not available|eaddrnotavail`,
	},
}

// kernelLimits finds the kernel's tables that are full or nearly so.
func kernelLimits(g *topology.Graph) (found []*Finding) {
	for _, table := range g.Kernel.Tables {
		used := measure.Percent(table.Used, table.Limit)
		words := kernelTables[table.Name]
		refusing := g.Recent(stamp.OrZero(table.RefusedAt)) && measure.Over(used, limit.KernelTableRefusingPercent)
		if !refusing && !measure.Over(used, g.Thresholds.LimitUsedPercent) {
			continue
		}
		summary := fmt.Sprintf("The kernel has %d of its %d %s in use", table.Used, table.Limit, words.entries)
		if table.Name == gen.KernelTableNamePorts {
			summary += " for " + g.Kernel.BusiestAddress
		}
		severity := classify.CriticalIf(refusing || measure.Over(used, limit.KernelTableFullPercent))
		f := newFinding(gen.FindingKindKernelLimit, severity, kernelSetting(table.Name.Meaning()),
			summary+". At that limit, "+words.loss+".", next.Command("sysctl", table.Name.Meaning()))
		if refusing {
			f.fact("The kernel has logged that the table is full")
		}
		if table.Name == gen.KernelTableNamePids || table.Name == gen.KernelTableNameThreads {
			f.fact(mostTasks(g))
		}
		symptom := lazy.Regexp("(?i)" + words.symptom)
		f.Users = workloadsThatLog(g, func(c *topology.Complaint) bool { return symptom().MatchString(c.Text()) })
		if table.Name == gen.KernelTableNameConntrack {
			f.Users = append(f.Users, timedOutSubjects(g)...)
		}
		found = append(found, f)
	}
	return found
}

// mostTasks returns a fact that names the workload with the most processes and threads, or "".
func mostTasks(g *topology.Graph) string {
	counts := map[string]int64{}
	for _, tasks := range g.Processes.Tasks {
		counts[topology.OwnerSubject(tasks.Owner).Name] += tasks.Current
	}
	if name, count := highestCount(counts); count > 0 {
		return fmt.Sprintf("%s has %d of them", name, count)
	}
	return ""
}

// timedOutSubjects returns the sites, and the workloads behind them, that gave a request no answer in time.
func timedOutSubjects(g *topology.Graph) (silent []gen.Subject) {
	const gatewayTimeout = 504
	for _, w := range g.Workloads {
		if w.Reply().Outcome == gen.ReplyOutcomeSilent {
			silent = append(silent, w.Subject)
		}
		for _, v := range w.Failing {
			if v.Probe.Outcome == gen.ReplyOutcomeSilent || v.Probe.Status == gatewayTimeout {
				silent = append(silent, w.Subject, v.Route.Site.Subject)
			}
		}
	}
	return pick.Distinct(silent)
}

// inotify reports its limit of watches as a full disk, and that of instances as too many open files.
var (
	outOfWatches = lazy.Regexp(`(?i)file watchers reached|inotify watch(es)? (limit )?reached|` +
		`inotify.*(no space left|enospc)|enospc.*\bwatch\b`)
	outOfInstances = lazy.Regexp(`(?i)inotify instances? (limit|has been)|(inotify|fsnotify|directory watch).*(too many open files|emfile)`)
)

// inotifyLimits finds the limits of inotify that a workload has met. It goes by the logs, since the kernel has no count of its own.
func inotifyLimits(g *topology.Graph) (found []*Finding) {
	for _, quota := range []struct {
		setting, what string
		most          int64
		met           func() *regexp.Regexp
	}{
		{"fs.inotify.max_user_watches", "watches", g.Kernel.InotifyWatches, outOfWatches},
		{"fs.inotify.max_user_instances", "instances", g.Kernel.InotifyInstances, outOfInstances},
	} {
		users := pick.Where(g.Workloads, func(w *topology.Workload) bool {
			return quota.most > 0 && (w.Complaints != nil || w.Crashed) &&
				slices.ContainsFunc(g.LatestRun(w), func(e gen.JournalEntry) bool { return quota.met().MatchString(e.Message) })
		})
		if users == nil {
			continue
		}
		f := newFinding(gen.FindingKindKernelLimit, warning, kernelSetting(quota.setting),
			fmt.Sprintf("%s has met the kernel's limit of %d inotify %s for each user.", named(users[0].Subject), quota.most, quota.what),
			next.Command("sysctl", quota.setting))
		f.Role = IfCause
		f.Users = pick.Each(users, func(w *topology.Workload) gen.Subject { return w.Subject })
		found = append(found, f)
	}
	return found
}
