package config

import (
	"time"

	"guardian/gen"
	"guardian/internal/document"
)

// checkFleet has the rules that the schema cannot state.
func checkFleet(doc *document.Document, fleet gen.FleetSettings) error {
	switch p := fleet.Prometheus; {
	case ParseDuration(fleet.HostTimeout) < 100*time.Millisecond:
		return doc.Errorf("/fleet/hostTimeout", "must be at least 0.1s")
	case p == nil:
	case !exactlyOne(p.URL, p.URLEnv):
		return doc.Errorf("/fleet/prometheus", "needs either url or urlEnv")
	case ParseDuration(p.MaxAge) < time.Second:
		return doc.Errorf("/fleet/prometheus/maxAge", "must be at least 1s")
	}
	return nil
}
