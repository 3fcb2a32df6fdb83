package classify

import (
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HostChanges makes a timeline in which what belongs together is one change.
func HostChanges(records gen.Events, in gen.HostChangesInput) gen.HostChangesResult {
	r := gen.NewHostChangesResult()
	events := slices.SortedStableFunc(slices.Values(records.Events), func(a, b gen.Event) int { return stamp.Compare(a.Time, b.Time) })
	if in.Path != nil {
		events = pick.Where(events, func(e gen.Event) bool { return e.Subject == *in.Path || UnitFileDirectory+e.Subject == *in.Path })
	}
	r.Changes = pick.Each(groupEvents(withoutBootStarts(events)), oneChange)
	slices.SortStableFunc(r.Changes, func(a, b gen.Event) int { return stamp.Compare(b.Time, a.Time) })
	for _, missed := range records.Gaps {
		r.NotChecked = append(r.NotChecked, uncheckedIf(missed.What, &missed.Gap)...)
	}
	r.Summary = changesSummary(r)
	r.Omitted = capList(&r.Changes, int(in.Limit))
	if in.Path == nil {
		shortenDiffs(r.Changes, limit.ChangeDiffBytes, limit.ChangeDiffsBytes)
	} else {
		shortenDiffs(r.Changes, limit.PathDiffBytes, limit.PathDiffsBytes)
	}
	if slices.ContainsFunc(r.Changes, func(e gen.Event) bool { return e.Diff != nil }) {
		r.Limitations = append(r.Limitations, gen.HostChangesCaveatDiffText)
	}
	return r
}

// UnitFileDirectory is what the subject of a unit file's change leaves out.
const UnitFileDirectory = "/etc/systemd/system/"

func changesSummary(r gen.HostChangesResult) string {
	summary := "No change was found in that period."
	if len(r.Changes) > 0 {
		latest := r.Changes[0]
		summary = phrase.Count(len(r.Changes), "change was", "changes were") + " found. " +
			"The latest is to " + latest.Subject + ", at " + latest.Time.String() + "."
	}
	if len(r.NotChecked) > 0 {
		summary += " Some records could not be read: see notChecked."
	}
	return summary
}

// shortenDiffs cuts each diff to whole lines within some bytes, and spends the bytes for all of them on the first ones.
func shortenDiffs(changes []gen.Event, each, all int) {
	for i, change := range changes {
		diff, room := pick.OrZero(change.Diff), min(each, all)
		if len(diff) > room {
			kept := diff[:strings.LastIndexByte(diff[:room], '\n')+1]
			rest := phrase.Count(strings.Count(diff[len(kept):], "\n")+1, "more line", "more lines")
			changes[i].Diff = new(kept + "[" + rest + ": ask with this file as path, and for a shorter period]")
			diff = kept
		}
		all -= len(diff)
	}
}

// oneChange sums up a run of events as one, which is dated by the end of the run.
func oneChange(run []gen.Event) gen.Event {
	change := pick.Last(run)
	count := func(what string) int { return len(pick.Where(run, func(e gen.Event) bool { return e.What == what })) }
	switch {
	case len(run) == 1, change.What == "failed" && count("failed") == 1:
	case change.Kind == gen.EventKindPackage:
		var each []string
		for _, e := range pick.AtMost(run, limit.PackagesInChange) {
			each = append(each, e.Subject+" "+e.What)
		}
		change.Subject, change.What = fmt.Sprint(len(run), " packages"), strings.Join(each, "; ")
		if len(run) > limit.PackagesInChange {
			change.What += fmt.Sprintf("; and %d more", len(run)-limit.PackagesInChange)
		}
	case change.Kind == gen.EventKindReload:
		change.What += fmt.Sprintf(" %d times", len(run))
	case count("failed") > 0:
		end := "stayed down"
		if change.What == "started" {
			end = "started"
		}
		change.What = "failed " + phrase.Count(int64(count("failed")), "time", "times") + ", then " + end
	case change.What == "started" && count("stopped") == 1:
		change.What = "restarted"
	case change.What == "started" && count("stopped") > 1:
		change.What = fmt.Sprintf("restarted %d times", count("stopped"))
	}
	return change
}

// withoutBootStarts leaves out the stops and starts of units that a reboot explains. A boot is logged when it has finished, after
// the shutdown's stops and its own starts.
func withoutBootStarts(events []gen.Event) []gen.Event {
	boots := pick.Where(events, func(e gen.Event) bool { return e.Kind == gen.EventKindReboot })
	return pick.Where(events, func(e gen.Event) bool {
		follows := func(boot gen.Event) bool {
			return !boot.Time.Before(e.Time.Time) && boot.Time.Sub(e.Time.Time) < limit.ChangesJoinedWithin
		}
		return e.Kind != gen.EventKindUnit || e.What == "failed" || !slices.ContainsFunc(boots, follows)
	})
}

// groupEvents puts events, which must be in order of time, into runs that are one change each: those of the package manager, of
// one unit, or the reloads of one subject, that follow each other closely.
func groupEvents(events []gen.Event) (runs [][]gen.Event) {
	latest := map[string]int{} // the index of the latest run of each key
	for _, e := range events {
		key := string(e.Kind)
		switch e.Kind {
		case gen.EventKindPackage:
		case gen.EventKindUnit:
			key += e.Subject
		case gen.EventKindReload:
			key += e.Subject + e.What
		default:
			runs = append(runs, []gen.Event{e})
			continue
		}
		i, known := latest[key]
		if known && e.Time.Sub(pick.Last(runs[i]).Time.Time) < limit.ChangesJoinedWithin {
			runs[i] = append(runs[i], e)
			continue
		}
		latest[key] = len(runs)
		runs = append(runs, []gen.Event{e})
	}
	return runs
}
