package web

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"guardian/gen"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// An exposition is Prometheus's text format. Its client library would cost every start of Guardian 2.7 MiB.
type exposition struct {
	bytes.Buffer
	written map[string]bool
}

// family gives the function that adds a series, whose labels come in pairs. A series that is there already is left as it is.
func (e *exposition) family(name, help string) func(value float64, labels ...string) {
	kind := "gauge"
	if name = "guardian_" + name; strings.HasSuffix(name, "_total") {
		kind = "counter"
	}
	fmt.Fprintf(e, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return func(value float64, labels ...string) {
		series, pairs := name, []string{}
		for pair := range slices.Chunk(labels, 2) {
			pairs = append(pairs, pair[0]+`="`+escape.Replace(strings.ToValidUTF8(pair[1], "\ufffd"))+`"`)
		}
		if len(pairs) > 0 {
			series += "{" + strings.Join(pairs, ",") + "}"
		}
		if !e.written[series] {
			e.written[series] = true
			fmt.Fprintln(e, series, strconv.FormatFloat(value, 'f', -1, 64))
		}
	}
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func seconds(at stamp.Time) float64 { return float64(at.UnixMilli()) / 1000 }

// Metrics reads nothing from the host.
func (s *Server) Metrics(w http.ResponseWriter, r *http.Request) error {
	host, o, err := s.latest(r)
	if err != nil {
		return err
	}
	if !host.Alive() { // an old verdict must not be stored as a new one
		return refuse(http.StatusServiceUnavailable, "no poll has ended since %s", o.PolledAt)
	}
	e := &exposition{written: map[string]bool{}}
	e.verdicts(o)
	e.samples(o)
	e.sites(o)
	e.own(o, s.Version)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.WriteTo(w)
	return nil
}

func (e *exposition) verdicts(o *gen.Overview) {
	add := e.family("status", "1 for the verdict of triage, and 0 for the other three.")
	for _, status := range []gen.Status{gen.StatusHealthy, gen.StatusWarning, gen.StatusCritical, gen.StatusUnknown} {
		add(flag(o.Status == status), "status", string(status))
	}
	add = e.family("verdict", "1 for the present verdict of each tool.")
	for _, v := range o.Verdicts {
		add(1, "tool", v.Tool, "status", v.Status)
	}
	add = e.family("finding", "1 for each finding. A root cause has an empty caused_by.")
	finding := func(f gen.Finding, cause string) {
		add(1, "kind", string(f.Kind), "severity", string(f.Severity), "subject_type", string(f.Subject.Type), "subject", f.Subject.Name, "caused_by", cause)
	}
	for _, root := range o.Findings {
		finding(root.Finding, "")
		for _, effect := range root.Effects {
			finding(effect.Finding, effect.CausedBy)
		}
	}
	add = e.family("findings", "The number of findings, effects included.")
	for _, severity := range gen.FindingSeverityValues {
		add(float64(len(slices.DeleteFunc(triage.Flatten(o.Findings), func(f gen.Finding) bool { return f.Severity != severity }))), "severity", string(severity))
	}
	add = e.family("unchecked", "1 for each thing that triage could not check.")
	for _, u := range o.NotChecked {
		add(1, "what", u.What)
	}
	open := slices.DeleteFunc(slices.Clone(o.Incidents), func(i gen.Incident) bool { return i.State == gen.IncidentStateClosed })
	e.family("incidents_open", "Incidents that are not closed.")(float64(len(open)))
	e.family("approvals_pending", "Requests that wait for a person.")(float64(len(o.Pending)))
}

func (e *exposition) samples(o *gen.Overview) {
	for _, m := range []struct {
		metric     gen.Metric
		name, help string
		divisor    float64
	}{
		{gen.MetricCPUPercent, "cpu_used_ratio", "The use of all CPUs between the last two polls.", 100},
		{gen.MetricMemoryUsedPercent, "memory_used_ratio", "Memory in use.", 100},
		{gen.MetricLoadPerCPU, "load_per_cpu", "The 1-minute load for each CPU.", 1},
		{gen.MetricDiskUsedPercent, "disk_used_ratio", "Space in use.", 100},
		{gen.MetricCacheBytes, "cache_bytes", "The size of the directory of the fix clear_cache.", 1},
	} {
		add := e.family(m.name, m.help)
		for _, s := range o.Samples {
			if s.Metric == m.metric && s.Subject != "" {
				add(s.Value/m.divisor, "mount", s.Subject)
			} else if s.Metric == m.metric {
				add(s.Value / m.divisor)
			}
		}
	}
}

// sites has no series for a value that is not known, so that a site which was not asked is neither up nor down.
func (e *exposition) sites(o *gen.Overview) {
	add := e.family("site_up", "1 if the site answers, and 0 if it is down.")
	for _, s := range o.Sites {
		if s.State != gen.SiteStateUnknown && s.State != gen.SiteStateStopped {
			add(flag(s.State != gen.SiteStateDown), "site", s.Name)
		}
	}
	add = e.family("site_state", "1 for the present state of each site.")
	for _, s := range o.Sites {
		add(1, "site", s.Name, "state", string(s.State))
	}
	add = e.family("site_response_seconds", "How long the site's latest answer took.")
	for _, s := range o.Sites {
		if s.ResponseMS != nil {
			add(float64(*s.ResponseMS)/1000, "site", s.Name)
		}
	}
	add = e.family("site_certificate_expiry_timestamp_seconds", "When the certificate that the site serves expires.")
	for _, s := range o.Sites {
		if s.Certificate != nil {
			add(seconds(s.Certificate.NotAfter), "site", s.Name)
		}
	}
}

func (e *exposition) own(o *gen.Overview, version string) {
	e.family("build_info", "1, with Guardian's version and the server's name.")(1, "version", version, "host", o.Host)
	e.family("polls_total", "Polls since the start.")(float64(o.Polls))
	e.family("last_poll_timestamp_seconds", "When the latest poll ended.")(seconds(o.PolledAt))
	e.family("last_triage_timestamp_seconds", "When the latest full triage ended.")(seconds(o.TriagedAt))
	e.family("problems", "Guardian's own problems, such as a store that cannot be written.")(float64(len(o.Problems)))
	each := func(name, help string, value func(gen.Delivery) float64) {
		add := e.family(name, help)
		for _, d := range o.Deliveries {
			add(value(d), "endpoint", d.Name)
		}
	}
	each("alert_endpoint_failing", "1 if the latest attempt failed.", func(d gen.Delivery) float64 { return flag(d.Error != nil) })
	each("alerts_waiting", "Alerts in the outbox.", func(d gen.Delivery) float64 { return float64(d.Waiting) })
	each("alerts_dropped_total", "Alerts that were given up.", func(d gen.Delivery) float64 { return float64(d.Dropped) })
}
