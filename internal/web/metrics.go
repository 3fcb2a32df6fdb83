package web

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"guardian/gen"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/triage"
)

// Metrics writes the latest poll's results in Prometheus's text format. It reads nothing from the host.
func (s *Server) Metrics(w http.ResponseWriter, r *http.Request) error {
	host, o, err := s.latest(r)
	if err != nil {
		return err
	}
	if !host.Alive() { // an old verdict must not be stored as a new one
		return refuse(http.StatusServiceUnavailable, "no poll has ended since %s", o.PolledAt)
	}
	text, err := metricsOf(o, s.Version).text()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	_, _ = w.Write(text)
	return nil
}

// MetricNames returns the name of every metric that Metrics can write.
func MetricNames() []string {
	return pick.Each(metricsOf(&gen.Overview{}, "").families, (*metricFamily).GetName)
}

// A metricSet is the metrics of one scrape, in the order in which they are written.
type metricSet struct{ families []*metricFamily }

func metricsOf(o *gen.Overview, version string) *metricSet {
	m := new(metricSet)
	m.addVerdicts(o)
	m.addSamples(o)
	m.addSites(o)
	m.addOwn(o, version)
	return m
}

// family starts a metric. It is a counter if its name ends in _total, and otherwise a gauge.
func (m *metricSet) family(name, help string) *metricFamily {
	kind := dto.MetricType_GAUGE
	if strings.HasSuffix(name, "_total") {
		kind = dto.MetricType_COUNTER
	}
	f := &metricFamily{MetricFamily: &dto.MetricFamily{Name: new("guardian_" + name), Help: &help, Type: &kind}, added: map[string]bool{}}
	m.families = append(m.families, f)
	return f
}

// text encodes the metrics that have a series.
func (m *metricSet) text() ([]byte, error) {
	var text bytes.Buffer
	for _, f := range m.families {
		if len(f.Metric) == 0 {
			continue
		}
		if _, err := expfmt.MetricFamilyToText(&text, f.MetricFamily); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// A metricFamily is one metric and its series.
type metricFamily struct {
	*dto.MetricFamily
	added map[string]bool // by the series' labels
}

// add adds a series, whose labels come as pairs of name and value. A series that is there already is left as it is.
func (f *metricFamily) add(value float64, labels ...string) {
	series := new(dto.Metric)
	var key string
	for pair := range slices.Chunk(labels, 2) {
		label := strings.ToValidUTF8(pair[1], "\ufffd")
		series.Label = append(series.Label, &dto.LabelPair{Name: &pair[0], Value: &label})
		key += label + "\xff" // a byte that valid UTF-8 never holds
	}
	if f.added[key] {
		return
	}
	f.added[key] = true
	if f.GetType() == dto.MetricType_COUNTER {
		series.Counter = &dto.Counter{Value: &value}
	} else {
		series.Gauge = &dto.Gauge{Value: &value}
	}
	f.Metric = append(f.Metric, series)
}

func oneIf(set bool) float64 {
	if set {
		return 1
	}
	return 0
}

func unixSeconds(at stamp.Time) float64 { return float64(at.UnixMilli()) / 1000 }

func (m *metricSet) addVerdicts(o *gen.Overview) {
	statuses := m.family("status", "1 for the verdict of triage, and 0 for the other three.")
	for _, status := range []gen.Status{gen.StatusHealthy, gen.StatusWarning, gen.StatusCritical, gen.StatusUnknown} {
		statuses.add(oneIf(o.Status == status), "status", string(status))
	}
	verdicts := m.family("verdict", "1 for the present verdict of each tool.")
	for _, v := range o.Verdicts {
		verdicts.add(1, "tool", v.Tool, "status", v.Status)
	}
	findings := m.family("finding", "1 for each finding. A root cause has an empty caused_by.")
	addFinding := func(f gen.Finding, cause string) {
		findings.add(1, "kind", string(f.Kind), "severity", string(f.Severity),
			"subject_type", string(f.Subject.Type), "subject", f.Subject.Name, "caused_by", cause)
	}
	for _, root := range o.Findings {
		addFinding(root.Finding, "")
		for _, effect := range root.Effects {
			addFinding(effect.Finding, effect.CausedBy)
		}
	}
	counts := m.family("findings", "The number of findings, effects included.")
	for _, severity := range gen.FindingSeverityValues {
		matching := pick.Where(triage.Flatten(o.Findings), func(f gen.Finding) bool { return f.Severity == severity })
		counts.add(float64(len(matching)), "severity", string(severity))
	}
	unchecked := m.family("unchecked", "1 for each thing that triage could not check.")
	for _, u := range o.NotChecked {
		unchecked.add(1, "what", u.What)
	}
	open := pick.Where(o.Incidents, func(i gen.Incident) bool { return i.State != gen.IncidentStateClosed })
	m.family("incidents_open", "Incidents that are not closed.").add(float64(len(open)))
	m.family("approvals_pending", "Requests that wait for a person.").add(float64(len(o.Pending)))
}

func (m *metricSet) addSamples(o *gen.Overview) {
	for _, exported := range []struct {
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
		family := m.family(exported.name, exported.help)
		for _, s := range o.Samples {
			switch {
			case s.Metric != exported.metric:
			case s.Subject != "":
				family.add(s.Value/exported.divisor, "mount", s.Subject)
			default:
				family.add(s.Value / exported.divisor)
			}
		}
	}
}

// addSites adds no series for a value that is not known, so that a site which was not asked is neither up nor down.
func (m *metricSet) addSites(o *gen.Overview) {
	up := m.family("site_up", "1 if the site answers, and 0 if it is down.")
	states := m.family("site_state", "1 for the present state of each site.")
	responses := m.family("site_response_seconds", "How long the site's latest answer took.")
	expiries := m.family("site_certificate_expiry_timestamp_seconds", "When the certificate that the site serves expires.")
	for _, s := range o.Sites {
		if s.State != gen.SiteStateUnknown && s.State != gen.SiteStateStopped {
			up.add(oneIf(s.State != gen.SiteStateDown), "site", s.Name)
		}
		states.add(1, "site", s.Name, "state", string(s.State))
		if s.ResponseMS != nil {
			responses.add(float64(*s.ResponseMS)/1000, "site", s.Name)
		}
		if s.Certificate != nil {
			expiries.add(unixSeconds(s.Certificate.NotAfter), "site", s.Name)
		}
	}
}

// addOwn adds the metrics about Guardian itself.
func (m *metricSet) addOwn(o *gen.Overview, version string) {
	m.family("build_info", "1, with Guardian's version and the server's name.").add(1, "version", version, "host", o.Host)
	m.family("polls_total", "Polls since the start.").add(float64(o.Polls))
	m.family("last_poll_timestamp_seconds", "When the latest poll ended.").add(unixSeconds(o.PolledAt))
	m.family("last_triage_timestamp_seconds", "When the latest full triage ended.").add(unixSeconds(o.TriagedAt))
	m.family("problems", "Guardian's own problems, such as a store that cannot be written.").add(float64(len(o.Problems)))
	failing := m.family("alert_endpoint_failing", "1 if the latest attempt failed.")
	waiting := m.family("alerts_waiting", "Alerts in the outbox.")
	dropped := m.family("alerts_dropped_total", "Alerts that were given up.")
	for _, d := range o.Deliveries {
		failing.add(oneIf(d.Error != nil), "endpoint", d.Name)
		waiting.add(float64(d.Waiting), "endpoint", d.Name)
		dropped.add(float64(d.Dropped), "endpoint", d.Name)
	}
}
