package classify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HostChanges makes a timeline in which what belongs together is one change.
func HostChanges(records gen.Events, in gen.HostChangesInput) gen.HostChangesResult {
	const sameRun = 5 * time.Minute
	r := gen.NewHostChangesResult()
	events := slices.SortedStableFunc(slices.Values(records.Events), func(a, b gen.Event) int { return stamp.Compare(a.Time, b.Time) })
	if in.Path != nil {
		events = pick.Where(events, func(e gen.Event) bool { return e.Subject == *in.Path || UnitFileDirectory+e.Subject == *in.Path })
	}
	boots := pick.Where(events, func(e gen.Event) bool { return e.Kind == gen.EventKindReboot })

	var runs [][]gen.Event
	open := map[string]int{} // the latest run of the package manager, and of each unit
	for _, e := range events {
		at, key := e.Time.Time, string(e.Kind)
		if e.Kind == gen.EventKindUnit {
			// A boot is logged when it has finished, after the shutdown's stops and its own starts.
			if key += e.Subject; e.What != "failed" && slices.ContainsFunc(boots, func(boot gen.Event) bool { return !boot.Time.Before(e.Time.Time) && boot.Time.Time.Sub(at) < sameRun }) {
				continue
			}
		}
		if e.Kind == gen.EventKindReload {
			key += e.Subject + e.What
		}
		joins := e.Kind == gen.EventKindUnit || e.Kind == gen.EventKindPackage || e.Kind == gen.EventKindReload
		if i, known := open[key]; known && joins && at.Sub(stamp.OrZero(new(pick.Last(runs[i]).Time))) < sameRun {
			runs[i] = append(runs[i], e)
		} else {
			open[key], runs = len(runs), append(runs, []gen.Event{e})
		}
	}
	for _, run := range runs {
		r.Changes = append(r.Changes, oneChange(run))
	}
	slices.SortStableFunc(r.Changes, func(a, b gen.Event) int { return stamp.Compare(b.Time, a.Time) })
	for _, missed := range records.Gaps {
		r.NotChecked = append(r.NotChecked, uncheckedIf(missed.What, &missed.Gap)...)
	}
	r.Summary = changesSummary(r)
	r.Omitted = leftOff(&r.Changes, int(in.Limit))
	if in.Path == nil {
		shortenDiffs(r.Changes, 600, 1500)
	} else {
		shortenDiffs(r.Changes, 20_000, 40_000)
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
		summary = phrase.Count(len(r.Changes), "change was", "changes were") + " found. The latest is to " + latest.Subject + ", at " + latest.Time.String() + "."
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

// oneChange is dated by the end of its run.
func oneChange(run []gen.Event) gen.Event {
	const mostPackages = 12
	change := pick.Last(run)
	count := func(what string) int { return len(pick.Where(run, func(e gen.Event) bool { return e.What == what })) }
	switch {
	case len(run) == 1, change.What == "failed" && count("failed") == 1:
	case change.Kind == gen.EventKindPackage:
		var each []string
		for _, e := range pick.AtMost(run, mostPackages) {
			each = append(each, e.Subject+" "+e.What)
		}
		if change.Subject, change.What = fmt.Sprint(len(run), " packages"), strings.Join(each, "; "); len(run) > mostPackages {
			change.What += fmt.Sprintf("; and %d more", len(run)-mostPackages)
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
