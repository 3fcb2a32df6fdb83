package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/phrase"
	"guardian/internal/pick"
)

// HostUnreachable is the one kind of finding that only a fleet has.
const HostUnreachable = "HOST_UNREACHABLE"

const unknownSeverity = gen.FleetTriageFindingsSeverityUnknown

// FleetTriage groups the hosts' findings, and keeps as many as fit in a small answer.
func FleetTriage(fleet gen.Fleet, in gen.FleetTriageInput) gen.FleetTriageResult {
	var hosts []*gen.FleetHost
	for i, h := range fleet.Hosts {
		if in.Group == nil || slices.Contains(h.Groups, *in.Group) {
			hosts = append(hosts, &fleet.Hosts[i])
		}
	}
	slices.SortFunc(hosts, func(a, b *gen.FleetHost) int { return cmp.Compare(a.Name, b.Name) })

	r, gaps := gen.NewFleetTriageResult(), prometheusGaps(fleet)
	r.Hosts = countHosts(hosts)
	r.Findings = groupFindings(hosts)
	r.NotChecked = slices.Concat(gaps, groupUnchecked(hosts))
	r.Status, r.Summary = fleetVerdict(r, gaps)
	if slices.ContainsFunc(hosts, func(h *gen.FleetHost) bool { return h.Via == gen.FleetViaGuardian || h.Via == gen.FleetViaNodeExporter }) {
		r.Limitations = append(r.Limitations, gen.FleetTriageCaveatLabels)
	}
	return fitFleet(r)
}

// hostVerdict returns a host's status. It is never better than the host's findings, and is HEALTHY only for a host that was reached
// and says so.
func hostVerdict(h *gen.FleetHost) gen.Status {
	isCritical := func(f gen.Root) bool { return f.Severity == gen.FindingSeverityCritical }
	switch {
	case h.Status == gen.StatusCritical || slices.ContainsFunc(h.Findings, isCritical):
		return gen.StatusCritical
	case h.Status == gen.StatusWarning || len(h.Findings) > 0:
		return gen.StatusWarning
	case h.Status == gen.StatusHealthy && h.Unreachable == nil:
		return gen.StatusHealthy
	}
	return gen.StatusUnknown
}

func countHosts(hosts []*gen.FleetHost) gen.FleetTriageHosts {
	n := map[gen.Status]int64{}
	for _, h := range hosts {
		n[hostVerdict(h)]++
	}
	return gen.FleetTriageHosts{
		Total: int64(len(hosts)), Critical: n[gen.StatusCritical], Warning: n[gen.StatusWarning],
		Unknown: n[gen.StatusUnknown], Healthy: n[gen.StatusHealthy],
	}
}

// prometheusGaps returns the entry for notChecked if Prometheus gave no whole answer.
func prometheusGaps(fleet gen.Fleet) []gen.FleetTriageNotChecked {
	var why string
	switch gap := pick.OrZero(fleet.Gap); {
	case gap == gen.GapDenied:
		why = "Prometheus refused the credentials. "
	case gap == gen.GapNotConfigured:
		why = "A variable that fleet.prometheus names is not set, or holds no URL. "
	case gap == gen.GapInvalid:
		why = "Prometheus refused the query, or its answer is not valid. "
	case gap == gen.GapTooLarge:
		why = "The answer of Prometheus is over the size limit. Narrow fleet.prometheus.match. "
	case gap != "":
		why = "Prometheus " + gap.Meaning() + ". "
	case fleet.Partial:
		why = "Prometheus gave a warning or only part of an answer, so hosts or findings may be missing. "
	default:
		return nil
	}
	return []gen.FleetTriageNotChecked{{Unchecked: gen.Unchecked{What: "Prometheus", Why: why + SeeDoctor}}}
}

func fleetVerdict(r gen.FleetTriageResult, gaps []gen.FleetTriageNotChecked) (status gen.Status, summary string) {
	n := r.Hosts
	switch {
	case n.Total == 0 && gaps != nil:
		return gen.StatusUnavailable, gaps[0].Why
	case n.Total == 0:
		return gen.StatusUnavailable, "There are no hosts. Name them under ssh in the config, " +
			"or set fleet.prometheus to a Prometheus that scrapes Guardians or node_exporters."
	}
	var parts []string
	for _, part := range []struct {
		status gen.Status
		count  int64
	}{{gen.StatusCritical, n.Critical}, {gen.StatusWarning, n.Warning}, {gen.StatusUnknown, n.Unknown}, {gen.StatusHealthy, n.Healthy}} {
		if part.count > 0 {
			status = cmp.Or(status, part.status)
			parts = append(parts, fmt.Sprint(part.count, " ", strings.ToLower(string(part.status))))
		}
	}
	summary = phrase.Count(n.Total, "host", "hosts") + ": " + strings.Join(parts, ", ") + "."
	if len(r.Findings) > 0 {
		first, more := r.Findings[0], ""
		if first.Count > 1 {
			more = fmt.Sprintf(" and %d more", first.Count-1)
		}
		summary += " On " + first.Hosts[0] + more + ": " + shortened(first.Summary, limit.FleetQuotedSummaryLength)
	}
	if gaps != nil {
		summary += " Prometheus gave no full answer, so there may be more."
		if status == gen.StatusHealthy {
			status = gen.StatusUnknown
		}
	} else if status == gen.StatusHealthy && len(r.NotChecked) > 0 {
		summary += " Some things were not checked."
	}
	return status, summary
}
