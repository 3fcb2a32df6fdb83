package rules

import (
	"cmp"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A Gap is evidence that is missing.
type Gap struct {
	gen.Unchecked
	Needed bool       // without it the verdict cannot be HEALTHY
	Source gen.Source // that did not give it, if that is a source with findings of its own
}

func gapIn(area gen.UncheckedArea, what, why string) Gap {
	return Gap{Unchecked: gen.Unchecked{What: what, Why: why, Area: &area}}
}

// gapAbout returns a gap in what is known of one thing, such as "mount /srv".
func gapAbout(what, name, why string) Gap {
	gap := gapIn(gen.UncheckedAreaSubject, what+" "+name, why)
	gap.Subject = &name
	return gap
}

func (gap Gap) neededIf(needed bool) Gap {
	gap.Needed = needed
	return gap
}

// detailIf marks a gap that is always there. It hides no finding that was seen before, and so must hold no incident open.
func (gap Gap) detailIf(always bool) Gap {
	if always {
		gap.Area = nil
	}
	return gap
}

// isPermanent reports whether a gap comes from how the host is set up, and not from a moment's trouble.
func isPermanent(gap gen.Gap) bool {
	return slices.Contains([]gen.Gap{gen.GapNotConfigured, gen.GapUnsupported, gen.GapTooLarge, gen.GapMissing}, gap)
}

// neverEnded reports whether a gap is of a read that was begun and never ended.
func neverEnded(gap gen.Gap) bool {
	return hangs(gap) || gap == gen.GapCancelled || gap == gen.GapUnreachable
}

// readFailed reports whether a gap is of a read that stalled or ended in an error. What it would have shown may be the fault.
func readFailed(gap gen.Gap) bool { return neverEnded(gap) || gap == gen.GapUnreadable }

// Gaps lists all that was not checked.
func Gaps(g *topology.Graph) []Gap {
	return slices.Concat(MapGaps(g), fileGaps(g), kernelGaps(g), firewallGaps(g), probeGaps(g), protocolProbeGaps(g), applicationGaps(g))
}

// MapGaps lists what the map could not be made from.
func MapGaps(g *topology.Graph) (gaps []Gap) {
	if missing := classify.MissingFigures(g.Host); len(missing) > 0 {
		gaps = append(gaps, gapIn(gen.UncheckedAreaHost, "host", classify.HostUnknown(g.Host, missing)).neededIf(true))
	}
	source := func(area gen.UncheckedArea, source gen.Source, gap *gen.Gap, needed bool) {
		if gap != nil {
			gaps = append(gaps, Gap{gapIn(area, string(area), sourceGap(source, *gap)).Unchecked, needed, source})
		}
	}
	isThere := func(gap *gen.Gap) bool { return gap != nil && *gap != gen.GapMissing && *gap != gen.GapDenied }
	source(gen.UncheckedAreaUnits, gen.SourceSystemd, g.Services.Gap, isThere(g.Services.Gap))
	source(gen.UncheckedAreaLogs, gen.SourceJournal, g.Services.JournalGap, isThere(g.Services.JournalGap))
	runtime := pick.OrZero(g.Containers.Gap) // one that hangs has a finding of its own
	source(gen.UncheckedAreaContainers, gen.SourceDocker, g.Containers.Gap, g.Containers.Named || (readFailed(runtime) && !hangs(runtime)))
	gaps = append(gaps, unread(gen.UncheckedAreaDisks, g.Disks.Gap)...)
	for _, gap := range classify.ProcessGaps(g.Processes) {
		gaps = append(gaps, gapIn(gen.UncheckedAreaProcesses, gap.What, gap.Why).neededIf(readFailed(pick.OrZero(g.Processes.Gap))))
	}
	gaps = append(gaps, unread(gen.UncheckedAreaPorts, g.Ports.Gap)...)
	if n := g.Services.Omitted; n > 0 {
		what := phrase.Count(n, "more unit", "more units")
		gaps = append(gaps, gapIn(gen.UncheckedAreaUnits, what, "Too many are in trouble. systemd_list_units shows them all.").neededIf(true))
	}
	isUp := func(name string) bool { return new(pick.OrZero(g.Workload(topology.ContainerSubject(name)))).Up() }
	if names := pick.Where(g.Stack.UnreadNetworks, isUp); len(names) > 0 {
		what := "ports inside " + phrase.FirstFew(names)
		gaps = append(gaps, gapIn(gen.UncheckedAreaSites, what, "Their processes are not in this host's procfs."))
	}
	return slices.Concat(gaps, unlistedContainers(g), omissionGaps(g))
}

// unlistedContainers returns a gap for each runtime that failed, or else one for the containers that only the process table shows.
func unlistedContainers(g *topology.Graph) []Gap {
	if len(g.Containers.Unread) > 0 {
		return pick.Each(g.Containers.Unread, func(u gen.ContainersUnread) Gap {
			return gapIn(gen.UncheckedAreaContainers, "containers of "+u.Runtime, classify.WhyUnread(u.Gap)).neededIf(true)
		})
	}
	if gap := g.Containers.Gap; g.Containers.Named || (gap != nil && *gap != gen.GapMissing) {
		return nil
	}
	var ids []string
	around := pick.OrZero(g.Process(1).Container) // the container that this host itself is
	for _, p := range g.Processes.Processes {
		name := cmp.Or(pick.OrZero(p.Container), around)
		settled := p.AgeSeconds > limit.UnlistedContainerAge.Seconds() // a younger one may have started after the list was made
		if name != around && settled && pick.OrZero(g.Workload(topology.ContainerSubject(name))).Container == nil {
			ids = append(ids, name)
		}
	}
	if ids == nil {
		return nil
	}
	const why = "No runtime that this user can read has them. Run Guardian as root, or as the user whose Podman or Docker it is."
	return []Gap{gapIn(gen.UncheckedAreaContainers, "containers "+phrase.FirstFew(pick.Distinct(ids)), why).detailIf(true)}
}

// unread returns the gap of a whole area that could not be read, if it could not.
func unread(area gen.UncheckedArea, gap *gen.Gap) []Gap {
	if gap == nil {
		return nil
	}
	return []Gap{gapIn(area, string(area), classify.WhyUnread(*gap)).neededIf(readFailed(*gap))}
}

// sourceGap says why a source gave nothing. It has no advice about a source that the host simply does not have.
func sourceGap(source gen.Source, gap gen.Gap) string {
	if gap == gen.GapMissing {
		return classify.SourceFailure(source, gap).Error
	}
	return classify.SourceProblem(source, gap)
}

// omissionGaps returns one gap for the files of a workload that were not read for the same reason.
func omissionGaps(g *topology.Graph) (gaps []Gap) {
	type reason struct {
		of   string
		kind gen.StackOmissionsKind
		gap  gen.Gap
	}
	var reasons []reason
	files := map[reason][]string{}
	for _, o := range g.Stack.Omissions {
		r := reason{o.Of, o.Kind, o.Gap}
		reasons = append(reasons, r)
		files[r] = append(files[r], o.What)
	}
	for _, r := range pick.Distinct(reasons) {
		why := phrase.FirstFew(pick.Distinct(files[r])) + " " + r.gap.Meaning() + "."
		switch r.kind {
		case gen.StackOmissionsKindConfig:
			gaps = append(gaps, gapIn(gen.UncheckedAreaSites, "config of "+r.of, why).neededIf(neverEnded(r.gap)).detailIf(isPermanent(r.gap)))
		case gen.StackOmissionsKindNamedLog:
			gaps = append(gaps, gapAbout("log file of", r.of, why+" triage.logs names it.").neededIf(true))
		default:
			if r.gap == gen.GapDenied {
				why += " On Debian, the adm group may."
			}
			gaps = append(gaps, gapAbout("log file of", r.of, why).neededIf(neverEnded(r.gap)).detailIf(isPermanent(r.gap)))
		}
	}
	return gaps
}

func fileGaps(g *topology.Graph) (gaps []Gap) {
	for _, m := range g.Disks.Mounts {
		gap := pick.OrZero(m.Gap)
		if m.SameAs == nil && m.Gap != nil && !mountHangs(m) && gap != gen.GapMissing && (!isFUSE(m) || neverEnded(gap)) {
			gaps = append(gaps, gapAbout("mount", m.Path, classify.WhyUnread(gap)).neededIf(neverEnded(gap)))
		}
	}
	for _, c := range g.Certificates.Certificates {
		if c.Gap != nil {
			needed := c.Origin == gen.CertificateOriginConfig || neverEnded(*c.Gap)
			gaps = append(gaps, gapAbout("certificate", c.Source, classify.WhyUnread(*c.Gap)).neededIf(needed))
		}
	}
	if gap := g.Upkeep.RpmGap; gap != nil {
		gaps = append(gaps, gapIn(gen.UncheckedAreaHost, "dnf's log", classify.WhyUnread(*gap)).detailIf(!neverEnded(*gap)))
	}
	for _, b := range g.Upkeep.Backups {
		if b.Gap != nil && *b.Gap != gen.GapMissing {
			gaps = append(gaps, gapAbout("backup", b.Path, classify.WhyUnread(*b.Gap)).neededIf(true))
		}
	}
	return gaps
}

func applicationGaps(g *topology.Graph) (gaps []Gap) {
	for _, c := range AllChecks(g.Scene) {
		if status, detail := classify.JudgeCheck(c, g.Thresholds); status == gen.StatusUnknown {
			gaps = append(gaps, gapAbout("check", c.Name, detail).neededIf(true))
		}
	}
	if classify.Configured(g.Release.Gap) {
		health := classify.AppHealth(g.Release, gen.Checks{}, g.Thresholds)
		if health.Status != gen.StatusDegraded && health.Status != gen.StatusHealthy {
			gaps = append(gaps, gapIn(gen.UncheckedAreaApplication, "application", health.Summary).neededIf(true))
		}
	}
	if gap := g.Trends.Gap; gap != nil { // the past is Guardian's own record, and the present is known without it
		gaps = append(gaps, gapIn(gen.UncheckedAreaHistory, string(gen.UncheckedAreaHistory), classify.WhyUnread(*gap)))
	}
	if gap := g.Environment.CacheGap; gap != nil && *gap != gen.GapMissing {
		gaps = append(gaps, gapAbout("size of the", "cache", classify.WhyUnread(*gap)))
	}
	return gaps
}
