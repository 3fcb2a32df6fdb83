package topology

import (
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/lazy"
	"guardian/internal/pick"
)

// A streak misses a page that fails for only some of its requests, and one that has another id in its path each time.

// A burst is the latest requests for the paths that fold to one name.
type burst struct {
	page                      // its streak is the failures among them
	latest []gen.JournalEntry // pages and server errors, oldest first
}

// ordinaryPath matches a path without the quotes and escapes by which a scanner makes an application throw.
var ordinaryPath = lazy.Regexp(`^[\w/.~@:,+-]*$`)

func hasFailed(e gen.JournalEntry) bool {
	return Failed(gen.Reply{Outcome: gen.ReplyOutcomeAnswered, Status: e.Request.Status})
}

// note adds a line of the access log, given its place in that log.
func (b *burst) note(e gen.JournalEntry, place int) {
	switch status := e.Request.Status; {
	case e.Request.Own:
		return
	case status >= statusOK && status < statusBadRequest:
		b.workedAt = timeOf(e)
	case hasFailed(e) && ordinaryPath().MatchString(e.Request.Path):
		b.failedAt = place
	default:
		return
	}
	b.latest = append(b.latest, e)
	b.latest = b.latest[max(0, len(b.latest)-limit.BurstRequests):]
}

// judgeBurst returns the page of a burst that is going on, or nil.
func (g *Graph) judgeBurst(b *burst, pages []*page) *page {
	sinceFirst := b.latest[max(0, slices.IndexFunc(b.latest, hasFailed)):]
	b.streak = pick.Where(sinceFirst, hasFailed)
	b.among = len(sinceFirst)
	if len(b.streak) < limit.BurstFailures || 100*len(b.streak) < limit.BurstFailedPercent*b.among || b.failures() == nil {
		return nil
	}
	if len(b.streak) == b.among { // all have failed, as they do in a wider outage
		b.among = 0
		if !g.stillFails(&b.page, pages) {
			return nil
		}
		return &b.page
	}
	// A page that fails now and then has worked between failures more than once. It has mended when it works for longer than that.
	var pauses []int
	worked := 0
	for _, e := range sinceFirst {
		if !hasFailed(e) {
			worked++
		} else if worked > 0 {
			pauses = append(pauses, worked)
			worked = 0
		}
	}
	if len(pauses) < 2 || worked > slices.Max(pauses)+1 || !g.Recent(timeOf(pick.Last(b.streak))) {
		return nil
	}
	return &b.page
}
