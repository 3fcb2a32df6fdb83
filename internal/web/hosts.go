package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence/recorded"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// A WatchedHost is a host that the server watches, with what its routes need.
type WatchedHost struct {
	Name   string
	Groups []string
	// VerdictsOnly is set where permissions.read is off.
	VerdictsOnly bool
	Watcher
	Hub      *Hub
	Recorded *recorded.Source
}

// host returns the host that the query's parameter `host` names, or the first.
func (s *Server) host(r *http.Request) (*WatchedHost, error) {
	return s.hostNamed(cmp.Or(r.URL.Query().Get(hostParameter), s.Hosts[0].Name))
}

func (s *Server) hostNamed(name string) (*WatchedHost, error) {
	var known []string
	for i, h := range s.Hosts {
		known = append(known, h.Name)
		if h.Name == name {
			return &s.Hosts[i], nil
		}
	}
	return nil, refuse(http.StatusNotFound, "the host %.80q is not watched; %s", name, document.Suggest(name, known))
}

// nudge has every watcher read the audit log now. Call it after anything that may have added to the log.
func (s *Server) nudge() {
	for _, h := range s.Hosts {
		h.Nudge()
	}
}

// Fleet lists the hosts, worst first, from their latest polls. It reads nothing from them, and waits for none.
func (s *Server) Fleet(w http.ResponseWriter, _ *http.Request) error {
	fleet := gen.WatchedFleet{Default: s.Hosts[0].Name}
	for _, h := range s.Hosts {
		row := gen.WatchedFleetHosts{Name: h.Name, Groups: h.Groups, Status: gen.StatusUnknown, Summary: "Its first poll has not ended."}
		if o := h.Overview(); o != nil && h.Alive() {
			row.Status = o.Status
			row.Summary = o.Summary
			row.Findings = int64(len(o.Findings))
			row.Pending = int64(len(o.Pending))
			row.Samples = o.Samples
			row.Unreachable = o.Unreachable
			row.Cautions = pick.Where(o.Cautions, func(c gen.Caution) bool { return c.Kind == gen.CautionKindAlerts })
		} else if o != nil {
			row.Summary = "No poll has ended since " + o.PolledAt.String() + "."
		}
		fleet.Hosts = append(fleet.Hosts, row)
	}
	worstFirst := []gen.Status{gen.StatusCritical, gen.StatusWarning, gen.StatusUnknown, gen.StatusHealthy}
	slices.SortStableFunc(fleet.Hosts, func(a, b gen.WatchedFleetHosts) int {
		return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
	})
	fleet.Status, fleet.Summary = fleetVerdict(fleet.Hosts)
	return answer(w, fleet, nil)
}

// fleetVerdict returns the status and the summary of hosts that are sorted worst first. It is HEALTHY only if each host is, and each
// can send its alerts.
func fleetVerdict(hosts []gen.WatchedFleetHosts) (gen.Status, string) {
	status := hosts[0].Status
	sentences := []string{}
	say := func(one, many string, fits func(gen.WatchedFleetHosts) bool) (some bool) {
		names := pick.Each(pick.Where(hosts, fits), func(h gen.WatchedFleetHosts) string { return h.Name })
		if names != nil {
			sentences = append(sentences,
				phrase.Count(len(names), one, many)+": "+strings.Join(pick.AtMost(names, limit.FleetSummaryHosts), ", ")+".")
		}
		return names != nil
	}
	say("host is critical", "hosts are critical", func(h gen.WatchedFleetHosts) bool { return h.Status == gen.StatusCritical })
	say("host cannot be reached", "hosts cannot be reached", func(h gen.WatchedFleetHosts) bool { return h.Unreachable })
	say("host has warnings", "hosts have warnings", func(h gen.WatchedFleetHosts) bool { return h.Status == gen.StatusWarning })
	say("host has no verdict", "hosts have no verdict", func(h gen.WatchedFleetHosts) bool {
		return h.Status == gen.StatusUnknown && !h.Unreachable
	})
	mute := say("host cannot send its alerts", "hosts cannot send their alerts", func(h gen.WatchedFleetHosts) bool {
		return len(h.Cautions) > 0
	})
	if mute && status == gen.StatusHealthy {
		status = gen.StatusWarning
	}
	return status, cmp.Or(strings.Join(sentences, " "), phrase.Count(len(hosts), "host is", "hosts are")+" healthy.")
}
