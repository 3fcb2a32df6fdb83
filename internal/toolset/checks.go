package toolset

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"

	"guardian/gen"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/evidence/probe"
	"guardian/internal/redact"
	"guardian/internal/share"
	"guardian/internal/stamp"
	"guardian/internal/unitname"
)

// checks shares one run of the configured checks among the calls that arrive together.
func (s Sources) checks(ctx context.Context) gen.Checks {
	return share.Value(ctx, s.shared, "checks", s.runChecks)
}

// standInChecks runs the checks that take the place of a release-state file. There are none when such a file is set.
func (s Sources) standInChecks(ctx context.Context) gen.Checks {
	if s.settings.Release.Path != "" {
		return gen.Checks{}
	}
	return s.checks(ctx)
}

func (s Sources) runChecks(ctx context.Context) gen.Checks {
	checks, _ := s.RunChecks(ctx)
	return checks
}

// RunChecks runs the configured checks, unless Guardian is sealed. The errors behind those that got no answer are for a person to read.
func (s Sources) RunChecks(ctx context.Context) (gen.Checks, error) {
	if s.Live == nil || len(s.settings.Checks) == 0 {
		return gen.Checks{}, nil
	}
	type outcome struct {
		check gen.Check
		err   error
	}
	outcomes, err := evidence.Each(ctx, s.settings.Checks, len(s.settings.Checks), func(ctx context.Context, c config.Check) (outcome, error) {
		check, err := s.Live.check(ctx, c)
		check.Gap = evidence.GapIf(err)
		if c.Name != nil {
			check.Name = *c.Name
		}
		return outcome{check, err}, nil
	})
	checks := gen.Checks{ApplicationID: s.settings.Application, ObservedAt: stamp.At(s.Now())}
	for _, o := range outcomes {
		checks.Results = append(checks.Results, o.check)
		err = errors.Join(err, o.err)
	}
	return checks, err
}

// check runs one configured check, and returns what it saw.
func (l *Live) check(ctx context.Context, c config.Check) (seen gen.Check, err error) {
	_ = l.target.Reach(ctx) // outside the check's own time; the check fails in the same way
	soon, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	switch {
	case c.HTTP != nil:
		address, _ := url.Parse(*c.HTTP) // the config has parsed it
		name := redact.Text(address.Scheme + "://" + address.Host + address.Path)
		seen = gen.Check{Kind: gen.CheckKindHTTP, Name: name, Endpoint: endpoint(address), WantStatus: c.Status, HTTPStatus: new(int64)}
		*seen.HTTPStatus, err = probe.HTTP(soon, l.target, *c.HTTP)
	case c.TCP != nil:
		seen = gen.Check{Kind: gen.CheckKindTCP, Name: *c.TCP, Endpoint: *c.TCP}
		err = probe.TCP(soon, l.target, *c.TCP)
	case c.Unit != nil:
		seen = gen.Check{Kind: gen.CheckKindUnit, Name: unitname.Full(*c.Unit), Target: unitname.Full(*c.Unit), Unit: &gen.Unit{}}
		*seen.Unit, err = l.System.Unit(ctx, seen.Name, true)
	default:
		seen = gen.Check{Kind: gen.CheckKindContainer, Name: *c.Container, Target: *c.Container}
		seen.Container, err = l.Runtime.Container(ctx, *c.Container)
	}
	return seen, err
}

// endpoint returns a URL's host and port.
func endpoint(address *url.URL) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]))
}
