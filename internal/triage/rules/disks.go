package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/measure"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

func mountHangs(m gen.Mount) bool {
	return pick.OrZero(m.Gap) == gen.GapTimedOut || pick.OrZero(m.Gap) == gen.GapUnreadable
}

// isFUSE reports whether a mount is of FUSE, which admits only the user who mounted it.
func isFUSE(m gen.Mount) bool { return strings.HasPrefix(m.Type, "fuse") }

// disks finds the mounts that hang, are read-only, or are short of space or inodes.
func disks(g *topology.Graph) (found []*Finding) {
	for _, m := range g.Disks.Mounts {
		of := topology.MountSubject(m.Path)
		switch {
		case m.SameAs == nil && mountHangs(m):
			summary := fmt.Sprintf("The %s mount %s %s.", m.Type, m.Path, m.Gap.Meaning())
			step := next.Command("findmnt --nocanonicalize --mountpoint", m.Path)
			found = append(found, newFinding(gen.FindingKindMountHung, critical, of, summary, step))
		case m.Gap != nil:
		case m.ReadOnly || m.TurnedReadOnly:
			found = append(found, readOnly(m))
		case m.SameAs == nil:
			found = append(found, inodeFindings(g, m)...)
			found = append(found, spaceFindings(g, m)...)
		}
	}
	return found
}

// readOnly returns the finding of a read-only mount. One that is meant to be so is reported only if something fails to write to it.
func readOnly(m gen.Mount) *Finding {
	step := next.Tool(gen.SystemdBootLogName) // for disk errors, which a remount would make worse
	f := newFinding(gen.FindingKindMountReadOnly, critical, topology.MountSubject(m.Path), m.Path+" is mounted read-only.", step)
	if !m.TurnedReadOnly || m.SameAs != nil {
		f.Role = IfCause
		return f
	}
	return f.fact("It was mounted, or is listed in /etc/fstab, as writable")
}

func searchDisk(m gen.Mount) gen.NextStep {
	return next.Call(gen.HostDisksName, gen.NextStepArguments{Largest: &m.Path})
}

// inodeFindings returns the finding of a mount that is short of inodes, if it is.
func inodeFindings(g *topology.Graph, m gen.Mount) []*Finding {
	used := classify.InodesUsed(m)
	if !measure.Over(used, g.Thresholds.InodesUsedPercent) {
		return nil
	}
	f := newFinding(gen.FindingKindInodesFull, classify.CriticalIf(measure.Over(used, g.Thresholds.DiskFullPercent) || m.FreeInodes == 0),
		topology.MountSubject(m.Path), fmt.Sprintf("%s has %d of its %d inodes left.", m.Path, m.FreeInodes, m.Inodes), searchDisk(m))
	holdsMost := func(d gen.SizedPath) bool { return 2*pick.OrZero(d.Files) > m.Inodes }
	if dir := deepest(pick.OrZero(m.Largest).Directories, holdsMost); dir.Path != "" {
		f.fact(fmt.Sprintf("%s holds %d files", dir.Path, *dir.Files))
	}
	return []*Finding{f}
}

// deepest returns the directory with the longest path among those that fit.
func deepest(dirs []gen.SizedPath, fits func(gen.SizedPath) bool) (dir gen.SizedPath) {
	for _, other := range pick.Where(dirs, fits) {
		if len(other.Path) > len(dir.Path) {
			dir = other
		}
	}
	return dir
}

// spaceFindings returns the finding of a mount that is full, nearly full or filling up, if it is.
func spaceFindings(g *topology.Graph, m gen.Mount) []*Finding {
	used := classify.SpaceUsed(m)
	full := topology.Full(m, g.Thresholds)
	of := topology.MountSubject(m.Path)
	ahead, growth := diskForecast(g, m)
	if !full && !measure.Over(used, g.Thresholds.DiskUsedPercent) {
		if ahead == nil {
			return nil
		}
		f := newFinding(gen.FindingKindDiskFilling, warning, of, m.Path+" "+growth+".", searchDisk(m))
		return []*Finding{f.fact(fmt.Sprintf("It is %.0f%% full, with %s left", *used, phrase.Bytes(m.FreeBytes))).since(g.Now.Add(-ahead.began))}
	}
	size := phrase.Bytes(m.UsedBytes + m.FreeBytes)
	state := fmt.Sprintf("%s is %.0f%% full, with %s of %s left", m.Path, *used, phrase.Bytes(m.FreeBytes), size)
	deleted := pick.Where(g.Disks.Deleted, func(d gen.DeletedFile) bool { return d.Mount == m.Path })
	held := int64(0)
	for _, d := range deleted {
		held += d.Bytes
	}
	f := newFinding(gen.FindingKindDiskNearlyFull, classify.CriticalIf(full), of, state+".", searchDisk(m))
	switch {
	case measure.Over(measure.Percent(held, m.UsedBytes), g.Thresholds.DeletedPercent):
		f.Kind = gen.FindingKindDeletedFileHeld
		f.Culprit = topology.OwnerSubject(deleted[0].Owner)
		holder := ownerInWords(deleted[0].Owner)
		f.Summary = fmt.Sprintf("%s. Deleted files take %s, and %s holds the largest open.", state, phrase.Bytes(held), holder)
		f.Next = restart(f.Culprit, g.Owner(deleted[0].Owner).Container)
		f.fact(deleted[0].Path + " takes " + phrase.Bytes(deleted[0].Bytes))
	case full:
		f.Kind = gen.FindingKindDiskFull
		return []*Finding{f.Add(largestUseFacts(g, m)...)}
	}
	f.Add(largestUseFacts(g, m)...)
	if ahead != nil {
		f.fact("It " + growth)
	}
	return []*Finding{f}
}

// largestUseFacts returns facts that name the one file which takes much of a full disk, or else the one directory.
func largestUseFacts(g *topology.Graph, m gen.Mount) (facts []Fact) {
	largest := pick.OrZero(m.Largest)
	culprit := pick.First(largest.Files, func(file gen.SizedPath) bool { return 100*file.Bytes > limit.DiskFillerFilePercent*m.UsedBytes })
	if culprit.Path == "" {
		culprit = deepest(largest.Directories, func(dir gen.SizedPath) bool { return limit.DiskFillerDirectories*dir.Bytes > m.UsedBytes })
	}
	if culprit.Path == "" {
		return nil
	}
	size := culprit.Path + " takes " + phrase.Bytes(culprit.Bytes)
	for _, c := range g.Containers.Containers {
		if c.ID != "" && strings.HasPrefix(path.Base(culprit.Path), c.ID) {
			size = "Container " + c.Name + " has " + phrase.Bytes(culprit.Bytes) + " of log, which Docker's max-size option would bound"
		}
	}
	facts = append(facts, Fact{Text: size})
	for _, w := range g.Workloads {
		if e := archiveFailure(w); e.Message != "" && strings.Contains(culprit.Path, "pg_wal") {
			facts = append(facts, Fact{Text: w.Name + " keeps its WAL, since it logs: " + e.Message, From: w.Subject})
		}
	}
	return facts
}

func unmountedVolumes(g *topology.Graph) (found []*Finding) {
	for _, mountPoint := range g.Disks.Unmounted {
		f := newFinding(gen.FindingKindVolumeNotMounted, warning, topology.MountSubject(mountPoint),
			"Nothing is mounted at "+mountPoint+", though /etc/fstab lists it.", next.Command("findmnt --fstab", mountPoint))
		for _, w := range g.Workloads {
			if slices.ContainsFunc(w.DataOnHost(), func(name string) bool { return topology.IsUnder(name, mountPoint) }) {
				f.fact(w.Name + " keeps files under it")
			}
		}
		found = append(found, f)
	}
	return found
}
