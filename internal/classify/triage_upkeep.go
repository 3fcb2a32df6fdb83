package classify

import (
	"time"

	"guardian/gen"
)

func (t *triage) judgeUpkeep(u gen.Upkeep) {
	const settlingSeconds = 600
	if u.ClockInSync != nil && !*u.ClockInSync && orZero(t.host.UptimeSeconds) > settlingSeconds {
		t.add(gen.FindingKindClockUnsynced, warning, hostSubject, "No time service keeps the clock in sync.", command("sudo timedatectl set-ntp true"))
	}
	if u.RebootAskedAt != nil {
		f := t.add(gen.FindingKindRebootPending, warning, hostSubject, "An upgrade is waiting for a reboot.", callPlain(gen.HostChangesName))
		if f.since(parseTime(u.RebootAskedAt)); len(u.RebootFor) > 0 {
			f.fact("Asked for by " + inWords(capped(u.RebootFor, 5)))
		}
	}
	for _, b := range u.Backups {
		written, allowed := parseTime(b.WrittenAt), time.Duration(b.MaxAgeSeconds*float64(time.Second))
		stale := func(what string) *finding {
			return t.add(gen.FindingKindBackupStale, warning, subject(gen.SubjectTypeFile, b.Path), "The backup "+b.Path+" "+what+".", callPlain(gen.SystemdTimersName))
		}
		switch {
		case orZero(b.Gap) == gen.GapMissing:
			stale("is missing or empty")
		case b.Gap != nil:
			t.missed("backup "+b.Path, unread(*b.Gap), true)
		case t.now.Sub(written) > allowed:
			stale("is " + Elapsed(t.now.Sub(written)) + " old, and may be " + Elapsed(allowed)).since(written.Add(allowed))
		}
	}
}
