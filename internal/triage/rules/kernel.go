package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/lazy"
	"guardian/internal/measure"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// Faults in what the kernel provides to every workload: its disks, its tables and its forwarding.

func kernelGaps(g *topology.Graph) (gaps []Gap) {
	if gap := g.Kernel.Gap; gap != nil && g.Host.Gap == nil {
		gaps = append(gaps, gapIn(gen.UncheckedAreaHost, "the kernel's tables", classify.Unread(*gap)).neededIf(failed(*gap)))
	}
	if gap := g.Kernel.LogGap; gap != nil {
		gaps = append(gaps, gapIn(gen.UncheckedAreaLogs, "the kernel's log", classify.Unread(*gap)).neededIf(failed(*gap)))
	}
	return gaps
}

func diskErrors(g *topology.Graph) (found []*Finding) {
	for _, m := range pick.Where(g.Disks.Mounts, func(m gen.Mount) bool { return m.SameAs == nil && m.Device != "" }) {
		logged := pick.Where(g.Kernel.DiskErrors, func(e gen.KernelDiskErrors) bool { return isPartOf(m.Device, e.Device) })
		if logged == nil && m.Errors == 0 {
			continue
		}
		latest := pick.Last(logged)
		f := newFinding(gen.FindingKindDiskErrors, classify.CriticalIf(g.Recent(latest.Time.Time)), topology.MountSubject(m.Path),
			"The kernel reports errors on "+m.Device+", which holds "+m.Path+".", next.Tool(gen.SystemdBootLogName))
		if m.TurnedReadOnly {
			f.Summary += " The file system is now read-only."
		}
		if m.Errors > 0 {
			f.fact("ext4 has recorded " + phrase.Count(m.Errors, "error", "errors") + ", so it needs fsck")
		}
		if logged != nil {
			f.quote(gen.Subject{}, gen.JournalEntry{Identifier: "kernel", Message: logged[0].Message}).since(logged[0].Time.Time)
		}
		f.Users = loggers(g, func(c *topology.Complaint) bool { return c.Category == gen.LogCategoryIOError && len(c.Mounts) == 0 })
		found = append(found, f.since(stamp.OrZero(m.LastErrorAt)))
	}
	return found
}

// isPartOf tells whether a device is a disk, or one of its partitions: sda1 of sda, or nvme0n1p2 of nvme0n1.
func isPartOf(device, disk string) bool {
	number, isBelow := strings.CutPrefix(device, disk)
	if !isBelow || number == "" {
		return isBelow
	}
	if strings.ContainsAny(disk[max(0, len(disk)-1):], digits) {
		number, isBelow = strings.CutPrefix(number, "p")
	}
	return isBelow && strings.Trim(number, digits) == ""
}

const digits = "0123456789"

// loggers are the workloads that have a complaint of some kind.
func loggers(g *topology.Graph, fits func(*topology.Complaint) bool) []gen.Subject {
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
	gen.KernelTableNamePorts:     {"local ports", "no new connection can be made to it", `assign requested address|address not available|eaddrnotavail`},
}

func kernelLimits(g *topology.Graph) (found []*Finding) {
	const halfFull, full = 50, 98 // percent
	for _, table := range g.Kernel.Tables {
		used, words := measure.Percent(table.Used, table.Limit), kernelTables[table.Name]
		refusing := g.Recent(stamp.OrZero(table.RefusedAt)) && measure.Over(used, halfFull)
		if !refusing && !measure.Over(used, g.Thresholds.LimitUsedPercent) {
			continue
		}
		summary := fmt.Sprintf("The kernel has %d of its %d %s in use", table.Used, table.Limit, words.entries)
		if table.Name == gen.KernelTableNamePorts {
			summary += " for " + g.Kernel.BusiestAddress
		}
		f := newFinding(gen.FindingKindKernelLimit, classify.CriticalIf(refusing || measure.Over(used, full)), kernelSetting(table.Name.Meaning()),
			summary+". At that limit, "+words.loss+".", next.Command("sysctl", table.Name.Meaning()))
		if refusing {
			f.fact("The kernel has logged that the table is full")
		}
		if table.Name == gen.KernelTableNamePids || table.Name == gen.KernelTableNameThreads {
			f.fact(mostTasks(g))
		}
		symptom := lazy.Regexp("(?i)" + words.symptom)
		f.Users = loggers(g, func(c *topology.Complaint) bool { return symptom().MatchString(c.Text()) })
		if table.Name == gen.KernelTableNameConntrack {
			f.Users = append(f.Users, silentOnes(g)...)
		}
		found = append(found, f)
	}
	return found
}

func mostTasks(g *topology.Graph) string {
	counts := map[string]int64{}
	for _, tasks := range g.Processes.Tasks {
		counts[topology.OwnerSubject(tasks.Owner).Name] += tasks.Current
	}
	if name, count := most(counts); count > 0 {
		return fmt.Sprintf("%s has %d of them", name, count)
	}
	return ""
}

// silentOnes are the sites, and the workloads behind them, that gave a request no answer in time.
func silentOnes(g *topology.Graph) (silent []gen.Subject) {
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
	outOfWatches   = lazy.Regexp(`(?i)file watchers reached|inotify watch(es)? (limit )?reached|inotify.*(no space left|enospc)|enospc.*\bwatch\b`)
	outOfInstances = lazy.Regexp(`(?i)inotify instances? (limit|has been)|(inotify|fsnotify|directory watch).*(too many open files|emfile)`)
)

// inotifyLimits goes by the workloads' logs, since the kernel has no count of its own.
func inotifyLimits(g *topology.Graph) (found []*Finding) {
	for _, limit := range []struct {
		setting, what string
		most          int64
		met           func() *regexp.Regexp
	}{
		{"fs.inotify.max_user_watches", "watches", g.Kernel.InotifyWatches, outOfWatches},
		{"fs.inotify.max_user_instances", "instances", g.Kernel.InotifyInstances, outOfInstances},
	} {
		users := pick.Where(g.Workloads, func(w *topology.Workload) bool {
			return limit.most > 0 && (w.Complaints != nil || w.Crashed) &&
				slices.ContainsFunc(g.LatestRun(w), func(e gen.JournalEntry) bool { return limit.met().MatchString(e.Message) })
		})
		if users == nil {
			continue
		}
		f := newFinding(gen.FindingKindKernelLimit, warning, kernelSetting(limit.setting),
			fmt.Sprintf("%s has met the kernel's limit of %d inotify %s for each user.", named(users[0].Subject), limit.most, limit.what),
			next.Command("sysctl", limit.setting))
		f.Role, f.Users = IfCause, pick.Each(users, func(w *topology.Workload) gen.Subject { return w.Subject })
		found = append(found, f)
	}
	return found
}

// bridged are the running containers whose packets to and from other machines pass through the host's own network.
func bridged(g *topology.Graph) []*topology.Workload {
	return pick.Where(g.Workloads, func(w *topology.Workload) bool { return w.Container != nil && w.Running && g.Bridged(w) })
}

// cutOff are those of some containers that log a failure to reach something that is not on this host.
func cutOff(containers []*topology.Workload) (subjects []gen.Subject) {
	for _, w := range containers {
		if slices.ContainsFunc(w.Complaints, func(c *topology.Complaint) bool {
			outward := c.Kind == gen.FindingKindDNSFailure || c.Category == gen.LogCategoryTimeout || c.Kind == gen.FindingKindUpstreamDown
			return outward && len(c.Servers()) == 0
		}) {
			subjects = append(subjects, w.Subject)
		}
	}
	return subjects
}

func forwardingOff(g *topology.Graph) []*Finding {
	const setting = "net.ipv4.ip_forward"
	containers := bridged(g)
	if g.Kernel.Forwards == nil || *g.Kernel.Forwards || containers == nil {
		return nil
	}
	public := pick.Where(containers, func(w *topology.Workload) bool { return slices.ContainsFunc(w.Container.Bindings, topology.IsPublic) })
	f := newFinding(gen.FindingKindForwardingOff, classify.CriticalIf(public != nil), kernelSetting(setting),
		"IP forwarding is off, so no container on a bridge can reach another machine or be reached from one.",
		next.Command("sudo sysctl -w", setting+"=1"))
	f.Users = cutOff(containers)
	return []*Finding{f.fact("It cuts off " + someOf(pick.Each(containers, func(w *topology.Workload) string { return w.Name })))}
}
