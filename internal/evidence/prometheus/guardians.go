package prometheus

import (
	"cmp"
	"context"
	"math"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
)

const lastPoll = "guardian_last_poll_timestamp_seconds"

type guardianSeries struct {
	gen.ScrapedHostGuardian
	polledLately bool
}

// readGuardians reads the verdict, the findings and the time of the last poll of each target that is a Guardian.
func (r *reading) readGuardians(ctx context.Context) error {
	kept := []string{"__name__"}
	for _, name := range []string{"status", "kind", "severity", "subject_type", "subject", "caused_by", "what"} {
		kept = append(kept, name, "exported_"+name)
	}
	query := "max" + r.by(kept...) + "(" + r.selector("", `__name__=~"guardian_(status|finding|unchecked)|`+lastPoll+`"`) + " > 0)"
	err := r.query(ctx, query, func(l labels, value float64) {
		// Prometheus renames a series' own label when the target has one of that name.
		own := func(name string) string { return r.safe(cmp.Or(l["exported_"+name], l[name])) }
		t := r.target(l)
		t.via = gen.FleetViaGuardian
		if t.guardian == nil {
			t.guardian = &guardianSeries{}
		}
		g := t.guardian
		switch name := l["__name__"]; {
		case name == lastPoll:
			g.polledLately = math.Abs(r.at-value) <= r.MaxAge.Seconds()
		case name == "guardian_status" && g.Status == "":
			g.Status = own("status")
		case name == "guardian_status":
			g.Conflicting = true
		case name == "guardian_finding" && len(g.Findings) < limit.PrometheusFindingsPerHost:
			g.Findings = append(g.Findings, gen.ScrapedHostGuardianFindings{
				Kind: own("kind"), Severity: own("severity"), SubjectType: own("subject_type"), Subject: own("subject"), CausedBy: own("caused_by"),
			})
		case name == "guardian_unchecked" && len(g.Unchecked) < limit.PrometheusFindingsPerHost:
			g.Unchecked = append(g.Unchecked, own("what"))
		}
	})
	for _, t := range r.targets { // a vector has no order
		if g := t.guardian; g != nil {
			slices.Sort(g.Unchecked)
			slices.SortFunc(g.Findings, func(a, b gen.ScrapedHostGuardianFindings) int {
				return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Kind, b.Kind))
			})
		}
	}
	return err
}
