package classify

import (
	"slices"

	"guardian/gen"
)

// judgeSources lists each source that gave nothing. One that hangs is a finding as well.
func (t *triage) judgeSources() {
	hangs := func(gap gen.Gap) bool { return gap == gen.GapTimedOut || gap == gen.GapCircuitOpen }
	for _, s := range []struct {
		what   string
		source gen.Source
		gap    *gen.Gap
	}{{"units", gen.SourceSystemd, t.services.Gap}, {"logs", gen.SourceJournal, t.services.JournalGap}} {
		if s.gap == nil {
			continue
		}
		t.missed(s.what, sourceGap(s.source, *s.gap), *s.gap != gen.GapMissing && *s.gap != gen.GapDenied)
		if hangs(*s.gap) || *s.gap == gen.GapRefused {
			t.add(gen.FindingKindSourceHung, criticalIf(s.source == gen.SourceSystemd), subject(gen.SubjectTypeSource, string(s.source)),
				SourceFailure(s.source, *s.gap).Error, callPlain(gen.SystemdHealthName))
		}
	}
	if gap := t.containers.Gap; gap != nil {
		t.missed("containers", sourceGap(gen.SourceDocker, *gap), t.containers.Named)
		t.judgeRuntime(*gap, hangs(*gap))
	}
	t.unchecked = slices.Concat(t.unchecked, uncheckedIf("disks", t.disks.Gap), processGaps(t.processes), uncheckedIf("ports", t.ports.Gap))
	for _, unit := range t.services.UnreadLogs {
		t.missed("log file of "+unit, "It could not be read. On Debian, the adm group may.", false)
	}
	if n := t.services.Omitted; n > 0 {
		t.missed(counted(n, "more unit", "more units"), "Too many are in trouble. systemd_list_units shows them all.", true)
	}
}

// sourceGap gives no advice about a source that the host simply does not have.
func sourceGap(source gen.Source, gap gen.Gap) string {
	if gap == gen.GapMissing {
		return SourceFailure(source, gap).Error
	}
	return SourceProblem(source, gap)
}

func processGaps(p gen.Processes) []gen.Unchecked {
	if p.Partial {
		return []gen.Unchecked{{What: "open files", Why: "Only root sees the ports and files of other users' processes."}}
	}
	return uncheckedIf("processes", p.Gap)
}

// missingEvidence has a finding for each thing that makes a verdict UNKNOWN, but for a source that has one already.
func (t *triage) missingEvidence(quiet gen.Quiet) (roots []gen.Root) {
	sources, own := map[string]gen.Source{"units": gen.SourceSystemd, "logs": gen.SourceJournal}, &triage{now: t.now}
	for _, u := range t.needed {
		if t.find(subject(gen.SubjectTypeSource, string(sources[u.What]))) == nil {
			own.add(gen.FindingKindEvidenceMissing, warning, subject(gen.SubjectTypeSource, u.What), "Not checked: "+u.What+". "+u.Why, command("guardian doctor"))
		}
	}
	shown, _, _ := own.hush(quiet)
	for _, f := range shown {
		roots = append(roots, gen.Root{Finding: f.Finding})
	}
	return roots
}
