package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
)

func spaceUsed(m gen.Mount) *float64  { return percent(m.UsedBytes, m.UsedBytes+m.FreeBytes) }
func inodesUsed(m gen.Mount) *float64 { return percent(m.Inodes-m.FreeInodes, m.Inodes) }

func mountSubject(path string) gen.Subject { return subject(gen.SubjectTypeMount, path) }

func (t *triage) judgeDisks() {
	for _, m := range t.disks.Mounts {
		switch gap := orZero(m.Gap); {
		case m.SameAs != nil:
		case gap == gen.GapTimedOut || gap == gen.GapUnreadable:
			t.add(gen.FindingKindMountHung, critical, mountSubject(m.Path), fmt.Sprintf("The %s mount %s %s.", m.Type, m.Path, gap.Meaning()), command("findmnt --nocanonicalize --mountpoint", m.Path))
		case m.Gap != nil:
			if gap != gen.GapMissing && !strings.HasPrefix(m.Type, "fuse") { // FUSE admits only the user who mounted it
				t.missed("mount "+m.Path, unread(gap), false)
			}
		case m.TurnedReadOnly:
			t.readOnly(m).fact("It was mounted, or is listed in /etc/fstab, as writable")
		case !m.ReadOnly:
			t.judgeSpace(m)
		}
	}
}

func (t *triage) readOnly(m gen.Mount) *finding {
	next := callPlain(gen.SystemdBootLogName) // for disk errors, which a remount would make worse
	return t.add(gen.FindingKindMountReadOnly, critical, mountSubject(m.Path), m.Path+" is mounted read-only.", next)
}

func (t *triage) judgeSpace(m gen.Mount) {
	const roomy = 1 << 30
	of, search := mountSubject(m.Path), call(gen.HostDisksName, gen.NextStepArguments{Largest: &m.Path})
	if used := inodesUsed(m); over(used, t.InodesUsedPercent) {
		t.add(gen.FindingKindInodesFull, criticalIf(over(used, t.DiskFullPercent) || m.FreeInodes == 0), of,
			fmt.Sprintf("%s has %d of its %d inodes left.", m.Path, m.FreeInodes, m.Inodes), search)
	}
	used := spaceUsed(m)
	full := used != nil && (*used > t.DiskFullPercent && m.FreeBytes < roomy || m.FreeBytes == 0)
	if !full && !over(used, t.DiskUsedPercent) {
		return
	}
	state := fmt.Sprintf("%s is %.0f%% full, with %s of %s left", m.Path, *used, humanBytes(m.FreeBytes), humanBytes(m.UsedBytes+m.FreeBytes))
	deleted, held := filter(t.disks.Deleted, func(d gen.DeletedFile) bool { return d.Mount == m.Path }), int64(0)
	for _, d := range deleted {
		held += d.Bytes
	}
	switch {
	case over(percent(held, m.UsedBytes), t.DeletedPercent):
		holder := deleted[0].Owner
		t.add(gen.FindingKindDeletedFileHeld, criticalIf(full), of,
			fmt.Sprintf("%s. Deleted files take %s, and %s holds the largest open.", state, humanBytes(held), ownerInWords(holder)), restart(ownerSubject(holder))).
			fact(deleted[0].Path + " takes " + humanBytes(deleted[0].Bytes)).culprit = ownerSubject(holder)
	case full:
		t.add(gen.FindingKindDiskFull, critical, of, state+".", search)
	default:
		t.add(gen.FindingKindDiskNearlyFull, warning, of, state+".", search)
	}
}

// mountsOf gives the mounts that hold the paths, the deepest first: every program has something on the root.
func (t *triage) mountsOf(paths []string) []gen.Mount {
	holds := func(m gen.Mount, path string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(m.Path, "/")+"/")
	}
	deepestFirst := slices.SortedStableFunc(slices.Values(t.disks.Mounts), func(a, b gen.Mount) int { return len(b.Path) - len(a.Path) })
	return filter(deepestFirst, func(m gen.Mount) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			return path != "" && firstOf(deepestFirst, func(m gen.Mount) bool { return holds(m, path) }).Path == m.Path
		})
	})
}

// diskBehind finds the mount that a write failed on: by the path in the log line or, if it has none, by the writer's own.
func (t *triage) diskBehind(c clue, writer gen.Subject, w gen.Workload) *finding {
	paths := pathsIn(c.entry.Message)
	stated := len(paths) > 0
	if !stated {
		paths = slices.Clone(w.Paths)
		for _, p := range t.processes.Processes {
			if ownerSubject(p.Owner) == writer && writer.Type != gen.SubjectTypeContainer {
				paths = append(paths, p.Directory)
			}
		}
	} else if writer.Type == gen.SubjectTypeContainer { // the path is the container's own
		paths = w.Paths
	}
	noSpace := []gen.FindingKind{gen.FindingKindDeletedFileHeld, gen.FindingKindDiskFull, gen.FindingKindInodesFull, gen.FindingKindDiskNearlyFull}
	for _, m := range t.mountsOf(paths) {
		if c.kind == gen.FindingKindMountReadOnly && m.ReadOnly {
			return t.readOnly(m)
		} else if f := t.find(mountSubject(*cmp.Or(m.SameAs, &m.Path)), noSpace...); c.kind == gen.FindingKindDiskFull && f != nil {
			return f
		}
	}
	if stated {
		return nil
	}
	return t.only(func(f *finding) bool {
		return f.Severity == critical && f.Subject.Type == gen.SubjectTypeMount && (f.Kind == c.kind || c.kind == gen.FindingKindDiskFull && slices.Contains(noSpace, f.Kind))
	})
}
