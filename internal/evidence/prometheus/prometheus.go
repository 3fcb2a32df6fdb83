// Package prometheus reads a fleet from the HTTP API of a Prometheus that scrapes Guardians or node_exporters. It makes
// at most six requests, however many hosts there are.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
	"guardian/internal/evidence"
)

// A Source is one Prometheus. It opens nothing until it is read.
type Source struct {
	// Address is asked on every read, so that a variable that is not set costs only this source.
	Address               func() (base *url.URL, token string, _ error)
	Match                 []string // label matchers, already checked
	HostLabel, GroupLabel string
	MaxAge, Remember      time.Duration
}

// A Reading is the fleet at one moment of Prometheus's clock.
type Reading struct {
	Hosts []gen.ScrapedHost
	Gap   *gen.Gap
	// Warnings say why the hosts may not be all. Like the error of Read, they are for the operator and not for a result.
	Warnings []string
}

// Read returns the fleet. It has no hosts if any query fails, since half of a host's series could pass for a healthy host.
func (s *Source) Read(ctx context.Context) (Reading, error) {
	base, token, err := s.Address()
	if err != nil {
		return Reading{Gap: new(gen.GapNotConfigured)}, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	defer transport.CloseIdleConnections()
	// A redirect would take the credentials to an address that nobody configured.
	noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client := &http.Client{Transport: transport, CheckRedirect: noRedirect}
	r := &reading{Source: s, api: api{client: client, base: base, token: token}, targets: map[targetKey]*target{}}
	for _, read := range []func(context.Context) error{r.readTargets, r.readGuardians, r.readNodes, r.readMounts} {
		err := read(ctx)
		if err == nil && r.overflowed {
			err = fmt.Errorf("more than %d targets: %w", limit.PrometheusTargets, document.ErrTooLarge)
		}
		if errors.Is(err, errInvalid) || errors.Is(err, errRefused) {
			return Reading{Gap: new(gen.GapInvalid)}, err
		}
		if err != nil {
			return Reading{Gap: evidence.GapIf(err)}, err
		}
	}
	if err := r.identify(ctx); err != nil {
		r.warn("which targets are hosts is not known, so all that are down count: " + err.Error())
	}
	return Reading{Hosts: r.hosts(), Warnings: r.warnings}, nil
}
