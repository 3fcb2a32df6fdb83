package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/pick"
)

// Watch holds the settings for the polls of guardian serve.
type Watch struct {
	Name                                                   string // empty for the host's own
	Interval, Triage, Patience, Recovery, FlapWindow, Keep time.Duration
}

func watchSettings(s gen.WatchSettings) Watch {
	return Watch{
		Name:       pick.OrZero(s.Name),
		Interval:   ParseDuration(s.Interval),
		Triage:     ParseDuration(s.Triage),
		Patience:   ParseDuration(s.Patience),
		Recovery:   ParseDuration(s.Recovery),
		FlapWindow: ParseDuration(s.FlapWindow),
		Keep:       ParseDuration(s.Keep),
	}
}

func (l *loader) serve(s gen.ServeSettings) gen.ServeSettings {
	if s.TLS != nil {
		tls := *s.TLS // the stored one is shared by all hosts
		tls.Certificate = l.path("", "", &tls.Certificate)
		tls.Key = l.path("", "", &tls.Key)
		s.TLS = &tls
	}
	return s
}

// EndpointName returns the name that an endpoint's outbox is kept under: its own, or else its format.
func EndpointName(e gen.AlertSettingsEndpoints) string {
	return *cmp.Or(e.Name, new(string(e.Format)))
}

// HeartbeatName is what the heartbeat is shown under.
const HeartbeatName = "heartbeat"

// checkWatch checks what the schema cannot state about the settings of watch, serve, supervision and alerts.
func checkWatch(doc *document.Document, stored gen.Config) error {
	const oneAddress = "needs either url or urlEnv"
	w := watchSettings(stored.Watch)
	if w.Interval < limit.ConfigShortestWatchInterval || w.Interval > limit.ConfigLongestWatchInterval {
		return doc.Errorf("/watch/interval", "must be from %gs to %gh",
			limit.ConfigShortestWatchInterval.Seconds(), limit.ConfigLongestWatchInterval.Hours())
	}
	if w.Keep < limit.ConfigShortestWatchKeep {
		return doc.Errorf("/watch/keep", "must be at least %gd", limit.ConfigShortestWatchKeep.Hours()/24)
	}
	if _, err := url.Parse(*cmp.Or(stored.Serve.URL, new(""))); err != nil {
		return doc.Errorf("/serve/url", "is not a URL")
	}
	for i, rule := range stored.Supervision.Tools {
		if j := slices.IndexFunc(rule.Limits, func(l gen.ToolRuleLimits) bool { return l.Max == nil && len(l.Like) == 0 }); j >= 0 {
			return doc.Errorf(jsontext.Pointer(fmt.Sprint("/supervision/tools/", i, "/limits/", j)), "needs max or like")
		}
	}
	names := []string{HeartbeatName}
	for i, e := range stored.Alerts.Endpoints {
		at := jsontext.Pointer(fmt.Sprint("/alerts/endpoints/", i))
		if !exactlyOne(e.URL, e.URLEnv) {
			return doc.Errorf(at, oneAddress)
		}
		if slices.Contains(names, EndpointName(e)) {
			return doc.Errorf(at, "needs a name of its own: %q is taken", EndpointName(e))
		}
		names = append(names, EndpointName(e))
	}
	switch h := stored.Alerts.Heartbeat; {
	case h == nil:
	case !exactlyOne(h.URL, h.URLEnv):
		return doc.Errorf("/alerts/heartbeat", oneAddress)
	case ParseDuration(h.Interval) < limit.ConfigShortestHeartbeat:
		return doc.Errorf("/alerts/heartbeat/interval", "must be at least %gs", limit.ConfigShortestHeartbeat.Seconds())
	}
	return nil
}
