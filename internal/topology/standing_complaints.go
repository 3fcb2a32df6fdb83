package topology

import (
	"slices"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/pick"
)

// addStandingComplaints records the latest of each known fault in the last records of a workload that runs.
func (g *Graph) addStandingComplaints(w *Workload) {
	// Whether a probed site fails is for the probe to say, and what it made a hop log is no fault of the hop's.
	probed := w.Answering || w.Failing != nil
	records := pick.Where(w.logSince(w.StartedAt), func(e gen.JournalEntry) bool {
		r := e.Request
		cutOff := e.Trace && w.Engine == gen.EngineNginx // the rest of a backend's trace, whose start is before the lines that were read
		return !classify.BySystemd(e) && !cutOff && (r == nil || (!r.Own && !probed && r.Status == 0))
	})
	clues := make([]classify.Clue, min(len(records), limit.StandingErrorRecords))
	for i, e := range records[len(records)-len(clues):] {
		clues[i].Entry = e
		if mayBeFault(e) {
			clues[i] = classify.ReadClue(e)
		}
	}
	for i, clue := range slices.Backward(clues) {
		judged := slices.ContainsFunc(w.Complaints, func(c *Complaint) bool { return sameFault(c.Clue, clue) })
		if !clue.Known() || judged {
			continue
		}
		c := &Complaint{Clue: clue}
		c.First, c.Recurs = g.recurs(clues, clue)
		c.Latest = g.Recent(clue.Time()) && !slices.ContainsFunc(clues[i+1:], func(later classify.Clue) bool { return !later.Known() })
		w.Complaints = append(w.Complaints, c)
	}
}

func sameFault(a, b classify.Clue) bool { return a.Kind == b.Kind && a.Category == b.Category }

var faultWords = strings.Fields(`err fail cannot can't couldn unable refus denied many space time exhaust not bad only limit
	unknown max fatal eno emf eai eac full reach no out unavail invalid crash corrupt`)

// mayBeFault reports whether a record is worth matching against the log rules. It is a cheap test that spares most records of a workload
// that works those hundreds of patterns.
func mayBeFault(e gen.JournalEntry) bool {
	message := strings.ToLower(e.Message)
	if strings.Contains(message, "level=info") || strings.Contains(message, "level=debug") {
		return false
	}
	if e.Level == gen.JournalEntryLevelInfo && !e.OwnFile { // PostgreSQL logs some of its errors at the level LOG
		return false
	}
	return slices.ContainsFunc(faultWords, func(word string) bool { return strings.Contains(message, word) })
}

// recurs reports whether a fault has a rhythm that has not been broken: it was logged on two occasions or more, little else
// was logged between them, no more has followed the last, and the next is not overdue. first is when it began.
func (g *Graph) recurs(clues []classify.Clue, fault classify.Clue) (first time.Time, _ bool) {
	var (
		latest, previous        time.Time
		longest                 time.Duration
		lines, occasions, usual int // of other things: since the latest fault, and the most lines between two
	)
	for _, c := range clues {
		at := c.Time()
		switch {
		case !sameFault(c, fault):
			lines++
			if at.Sub(previous) > limit.SameLogOccasion {
				occasions++
			}
		case latest.IsZero() || occasions > limit.RecurringErrorInterruptions || at.Sub(latest) > limit.RecurringErrorGap: // a new series
			first, latest = at, at
			longest = 0
			lines, occasions, usual = 0, 0, 0
		default:
			longest = max(longest, at.Sub(latest))
			usual = max(usual, lines)
			latest = at
			lines, occasions = 0, 0
		}
		previous = at
	}
	return first, longest > limit.SameLogOccasion && lines <= usual && g.Now.Sub(latest) <= 2*longest+time.Second
}
