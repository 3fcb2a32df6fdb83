package rules

import (
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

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
		f.Users = workloadsThatLog(g, func(c *topology.Complaint) bool { return c.Category == gen.LogCategoryIOError && len(c.Mounts) == 0 })
		found = append(found, f.since(stamp.OrZero(m.LastErrorAt)))
	}
	return found
}

// isPartOf reports whether a device is a disk, or one of its partitions: sda1 of sda, or nvme0n1p2 of nvme0n1.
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
