package config

import (
	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
)

// checkFleet checks what the schema cannot state about the fleet's settings.
func checkFleet(doc *document.Document, fleet gen.FleetSettings) error {
	p := fleet.Prometheus
	switch {
	case ParseDuration(fleet.HostTimeout) < limit.ConfigShortestHostTimeout:
		return doc.Errorf("/fleet/hostTimeout", "must be at least %gs", limit.ConfigShortestHostTimeout.Seconds())
	case p == nil:
	case !exactlyOne(p.URL, p.URLEnv):
		return doc.Errorf("/fleet/prometheus", "needs either url or urlEnv")
	case ParseDuration(p.MaxAge) < limit.ConfigShortestPrometheusAge:
		return doc.Errorf("/fleet/prometheus/maxAge", "must be at least %gs", limit.ConfigShortestPrometheusAge.Seconds())
	}
	return nil
}
