package topology

import (
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/lazy"
)

var onlyWarning = lazy.Regexp(`(?i)^\W*warn|deprecat`)

// AdjacentErrors returns the errors that were logged right before and right after a complaint's own. A program often gives the reason in
// one line and its verdict in the next, and no rule can always tell which is which.
func (w *Workload) AdjacentErrors(c *Complaint) (before, after gen.JournalEntry) {
	at := slices.IndexFunc(w.Log, func(e gen.JournalEntry) bool { return e.Time == c.Entry.Time && e.Message == c.Entry.Message })
	if at < 0 || !c.Current() || c.Entry.Request != nil {
		return before, after
	}
	said := []string{classify.WithoutDigits(c.Entry.Message)}
	nearest := func(step int) gen.JournalEntry {
		for i := at + step; i >= 0 && i < len(w.Log) && (i-at)*step <= limit.AdjacentErrorRecords; i += step {
			e := w.Log[i]
			sameBurst := e.Time.Sub(c.Time()).Abs() <= limit.AdjacentErrorWindow && e.File == c.Entry.File
			repeats := slices.Contains(said, classify.WithoutDigits(e.Message))
			if !sameBurst || repeats || classify.BySystemd(e) || e.Request != nil || onlyWarning().MatchString(e.Message) {
				continue
			}
			// Where a rule knows the cause, or a trace gives it, only another error adds to it.
			leadsUp := step < 0 && strings.HasPrefix(e.Message, "PHP Warning")
			weight := classify.ReadClue(e).Weight
			if weight == classify.Certain || leadsUp || (weight == classify.Doubtful && !c.Stated && !c.Entry.Trace) {
				said = append(said, classify.WithoutDigits(e.Message))
				return e
			}
		}
		return gen.JournalEntry{}
	}
	before = nearest(-1)
	return before, nearest(1)
}
