package config

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// Watch is how guardian serve polls.
type Watch struct {
	Name                                                   string // empty for the host's own
	Interval, Triage, Patience, Recovery, FlapWindow, Keep time.Duration
}

func watch(s gen.WatchSettings) Watch {
	return Watch{
		Name: *cmp.Or(s.Name, new("")), Interval: ParseDuration(s.Interval), Triage: ParseDuration(s.Triage), Patience: ParseDuration(s.Patience),
		Recovery: ParseDuration(s.Recovery), FlapWindow: ParseDuration(s.FlapWindow), Keep: ParseDuration(s.Keep),
	}
}

func (l *loader) serve(s gen.ServeSettings) gen.ServeSettings {
	if s.TLS != nil {
		tls := *s.TLS // the stored one is shared by all hosts
		tls.Certificate, tls.Key = l.path("", "", &tls.Certificate), l.path("", "", &tls.Key)
		s.TLS = &tls
	}
	return s
}

// EndpointName is what an endpoint's outbox is kept under.
func EndpointName(e gen.AlertSettingsEndpoints) string {
	return *cmp.Or(e.Name, new(string(e.Format)))
}

// HeartbeatName is what the heartbeat is shown under.
const HeartbeatName = "heartbeat"

// Address reads a destination's variables. Only guardian serve does, so that the other commands can share its config.
// Its errors do not hold the URL, which is often a secret.
func Address(d gen.Destination, getenv func(string) string) (address *url.URL, token string, _ error) {
	for _, variable := range []*string{d.URLEnv, d.TokenEnv} {
		if variable != nil && strings.TrimSpace(getenv(*variable)) == "" {
			return nil, "", fmt.Errorf("%s is not set", *variable)
		}
	}
	if d.URLEnv != nil {
		d.URL = new(strings.TrimSpace(getenv(*d.URLEnv)))
	}
	if d.TokenEnv != nil {
		token = strings.TrimSpace(getenv(*d.TokenEnv))
	}
	address, err := url.Parse(*d.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, "", fmt.Errorf("%s is not an http or https URL", *cmp.Or(d.URLEnv, new("its url")))
	}
	return address, token, nil
}

// checkWatch has the rules that the schema cannot state.
func checkWatch(doc *document.Document, stored gen.Config) error {
	const oneAddress = "needs either url or urlEnv"
	if w := watch(stored.Watch); w.Interval < 10*time.Millisecond || w.Interval > time.Hour {
		return doc.Errorf("/watch/interval", "must be from 0.01s to 1h")
	} else if w.Keep < 24*time.Hour {
		return doc.Errorf("/watch/keep", "must be at least 1d")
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
		if at := jsontext.Pointer(fmt.Sprint("/alerts/endpoints/", i)); !exactlyOne(e.URL, e.URLEnv) {
			return doc.Errorf(at, oneAddress)
		} else if slices.Contains(names, EndpointName(e)) {
			return doc.Errorf(at, "needs a name of its own: %q is taken", EndpointName(e))
		}
		names = append(names, EndpointName(e))
	}
	switch h := stored.Alerts.Heartbeat; {
	case h == nil:
	case !exactlyOne(h.URL, h.URLEnv):
		return doc.Errorf("/alerts/heartbeat", oneAddress)
	case ParseDuration(h.Interval) < 100*time.Millisecond:
		return doc.Errorf("/alerts/heartbeat/interval", "must be at least 0.1s")
	}
	return nil
}

// ModelKey reads the variable that the config names. Failing that it reads the provider's usual one, but only for the
// provider's own server: a key that is there for another program must not go to whatever URL is configured.
func ModelKey(named, address *string, usual string, getenv func(string) string) string {
	if named == nil && address != nil {
		return ""
	}
	return strings.TrimSpace(getenv(*cmp.Or(named, &usual)))
}
