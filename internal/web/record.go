package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/hint"
	"guardian/internal/pick"
	"guardian/internal/postmortem"
)

// This file has the routes for what is recorded of a host: its map, its sites' uptime and its incidents.

// Map serves the map of the latest triage. It reads nothing from the host.
func (s *Server) Map(w http.ResponseWriter, r *http.Request) error {
	host, _, err := s.latest(r)
	if err != nil {
		return err
	}
	return answer(w, host.Map(), nil)
}

// storeRefusal returns the refusal for a store that cannot be read, or nil. One in which nothing has been recorded yet counts as
// empty.
func storeRefusal(gap *gen.Gap) error {
	if gap == nil || *gap == gen.GapMissing {
		return nil
	}
	return refuse(http.StatusServiceUnavailable, "the store %s; %s says why", gap.Meaning(), hint.Quoted("doctor"))
}

// period parses the bounds of a period. Without a start it covers all that is kept, and it ends no later than now.
func period(since, until *string, now time.Time) (from, to time.Time, err error) {
	from = time.Unix(0, 0)
	to = now
	if since != nil {
		if from, err = config.ParseMoment(*since, now); err != nil {
			return from, to, refuse(http.StatusBadRequest, "since: %v", err)
		}
	}
	if until != nil {
		if to, err = config.ParseMoment(*until, now); err != nil {
			return from, to, refuse(http.StatusBadRequest, "until: %v", err)
		}
	}
	if to.After(now) {
		to = now
	}
	if from.After(to) {
		return from, to, refuse(http.StatusBadRequest, "since: must be before until, and in the past")
	}
	return from, to, nil
}

// fromStore answers a query about one host's part of the store.
func fromStore[Query, Result any](s *Server, route *gen.Route, w http.ResponseWriter, r *http.Request,
	read func(context.Context, *WatchedHost, Query) (Result, error),
) error {
	query, err := input[Query](s, route, r)
	if err != nil {
		return err
	}
	host, err := s.host(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), limit.ServeStoreTimeout)
	defer cancel()
	result, err := read(ctx, host, query)
	return answer(w, result, err)
}

// Uptime serves the uptime of each site, in slots of time.
func (s *Server) Uptime(w http.ResponseWriter, r *http.Request) error {
	return fromStore(s, &gen.UptimeRoute, w, r, func(ctx context.Context, host *WatchedHost, q gen.UptimeQuery) (gen.Uptime, error) {
		from, now, err := period(&q.Since, nil, host.Recorded.Now())
		if err != nil {
			return gen.Uptime{}, err
		}
		checks, gap := host.Recorded.SiteChecks(ctx, from, now, q.Slots)
		return classify.Uptime(checks.Slots, checks.Incidents), storeRefusal(gap)
	})
}

// Incidents serves one page of a host's incidents.
func (s *Server) Incidents(w http.ResponseWriter, r *http.Request) error {
	return fromStore(s, &gen.IncidentsRoute, w, r,
		func(ctx context.Context, host *WatchedHost, q gen.IncidentQuery) (gen.IncidentPage, error) {
			from, to, err := period(q.Since, q.Until, host.Recorded.Now())
			if err != nil {
				return gen.IncidentPage{}, err
			}
			coverage, all := host.Recorded.Incidents(ctx, from, to)
			return classify.IncidentPage(coverage, all.Incidents, q), storeRefusal(coverage.Gap)
		})
}

// findIncident returns the incident that the path names. It looks on every host, since no two incidents have the same id.
func (s *Server) findIncident(r *http.Request) (*gen.IncidentRecord, error) {
	ctx, cancel := context.WithTimeout(r.Context(), limit.ServeStoreTimeout)
	defer cancel()
	for _, host := range s.Hosts {
		coverage, found := host.Recorded.Incident(ctx, r.PathValue("id"))
		if record := classify.IncidentRecord(host.Recorded.Host, coverage, found); record != nil {
			return record, nil
		}
		if err := storeRefusal(coverage.Gap); err != nil {
			return nil, err
		}
	}
	return nil, refuse(http.StatusNotFound, "no incident has the id %.64q; it may be too old to be kept", r.PathValue("id"))
}

// Incident serves one incident with its evidence.
func (s *Server) Incident(w http.ResponseWriter, r *http.Request) error {
	record, err := s.findIncident(r)
	return answer(w, pick.OrZero(record), err)
}

// PostMortem serves one incident as a Markdown file to save.
func (s *Server) PostMortem(w http.ResponseWriter, r *http.Request) error {
	record, err := s.findIncident(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", "incident-"+record.Incident.ID+".md"))
	fmt.Fprint(w, postmortem.Markdown(*record))
	return nil
}

// TestAlert sends a test alert, and answers when every endpoint has answered or has run out of time.
func (s *Server) TestAlert(w http.ResponseWriter, r *http.Request) error {
	host, err := s.chosenHost(&gen.TestAlertRoute, r)
	if err != nil {
		return err
	}
	return answer(w, host.TestAlert(r.Context(), callerName(r)), nil)
}
