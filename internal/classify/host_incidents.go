package classify

import (
	"cmp"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/stamp"
)

// HostIncidents sums up a period, and leads with its worst incident.
func HostIncidents(c gen.Coverage, all gen.Incidents, in gen.HostIncidentsInput) gen.HostIncidentsResult {
	r := gen.NewHostIncidentsResult()
	r.Span = c.Period
	if c.Gap != nil {
		r.Status, r.Summary = gen.StatusUnavailable, noHistory(*c.Gap)
		return r
	}
	if in.ID != nil && len(all.Incidents) == 0 {
		r.Status, r.Summary = gen.StatusUnknown, "No incident has that id. Call without one to list them."
		return r
	}
	r.Evidence = all.Evidence
	if r.Evidence != nil {
		r.Limitations = append(r.Limitations, gen.HostIncidentsCaveatHostText)
	}
	var gapsInWords string
	r.Unwatched, gapsInWords = longestUnwatched(c)
	if len(all.Incidents) == 0 {
		r.Status, r.Summary = gen.StatusQuiet, "No incident was recorded."+gapsInWords
		if len(r.Unwatched) > 0 {
			r.Status = gen.StatusUnknown
		}
		return r
	}
	r.Incidents = MeasureOpenIncidents(c, all.Incidents)
	slices.SortStableFunc(r.Incidents, func(a, b gen.Incident) int {
		return cmp.Or(trueFirst(isOngoing(a), isOngoing(b)), trueFirst(a.Severity == gen.StatusCritical, b.Severity == gen.StatusCritical))
	})
	worst := r.Incidents[0]
	r.Omitted = capList(&r.Incidents, int(in.Limit))
	slices.SortStableFunc(r.Incidents, func(a, b gen.Incident) int { return stamp.Compare(b.OpenedAt, a.OpenedAt) })

	count := phrase.Count(len(all.Incidents), "incident", "incidents")
	r.Status, r.Summary = gen.StatusEnded, count+", none still open."
	if open := len(pick.Where(all.Incidents, isOngoing)); open > 0 {
		r.Status, r.Summary = gen.StatusOngoing, fmt.Sprintf("%s, %d not over.", count, open)
		if !c.Watching {
			r.Limitations = append(r.Limitations, gen.HostIncidentsCaveatStopped)
		}
	}
	r.Summary += " " + incidentInWords(worst) + gapsInWords
	return r
}

func isOngoing(i gen.Incident) bool { return i.State != gen.IncidentStateClosed }

// incidentInWords says when an incident began, how long it lasted, what it was, and how it ended if that was unusual.
func incidentInWords(i gen.Incident) string {
	words := "From " + unixTime(i.OpenedAt.Unix()).String()
	if lasted := DowntimeInWords(i); lasted != "" {
		words += " for " + lasted
	}
	words += ": " + i.Summary
	if ending := pick.OrZero(i.Ending); ending != "" && ending != gen.EndingRecovered && ending != gen.EndingRestarted {
		words += " " + ending.Meaning()
	}
	return words
}

// WithSilences adds to a list of incidents what is muted now, and the words about that. An incident keeps its own mark only
// while its silence is in force.
func WithSilences(r gen.HostIncidentsResult, muting gen.Muting, mutedInWords string) gen.HostIncidentsResult {
	if muting.Unreadable {
		r.Summary += " What is muted now is not known, since the audit log cannot be read."
		return r
	}
	r.Muted = muting.Silences
	r.Summary += mutedInWords
	for i, incident := range r.Incidents {
		if !slices.ContainsFunc(r.Muted, func(s gen.Silence) bool { return s.ID == pick.OrZero(incident.Muted).ID }) {
			r.Incidents[i].Muted = nil
		}
	}
	return r
}
