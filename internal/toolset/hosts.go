package toolset

import (
	"context"
	"errors"
	"sync"
	"time"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/crash"
	"guardian/internal/gate"
	"guardian/internal/guard"
	"guardian/internal/store"
	"guardian/internal/supervise"
	"guardian/internal/target"
)

// hosts is what the sources of all hosts in one process share: the store's connections, the supervisor, and each other.
type hosts struct {
	audit   *store.Audit
	history *store.History
	desk    *supervise.Controls

	mu     sync.Mutex
	byName map[string]Sources
}

// On gives the sources of a configured host, or of one that an audit record names. It connects to nothing.
func (s Sources) On(host string) (Sources, error) {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	if _, open := s.hosts.byName[host]; !open {
		settings, err := s.settings.ForRecorded(host)
		if err != nil {
			return Sources{}, err
		}
		s.hosts.byName[host] = s.hosts.open(settings, s.Live == nil, s.here)
	}
	return s.hosts.byName[host], nil
}

func (s Sources) gateFor(host string) (*gate.Gate, error) {
	other, err := s.On(host)
	return other.Gate, err
}

// Close saves what is left to save, and ends the connections of every host.
func (s Sources) Close() {
	s.hosts.mu.Lock()
	var closing sync.WaitGroup
	for _, each := range s.hosts.byName {
		closing.Go(crash.Logged("closing a host", func() {
			each.Guards.Close()
			if remote, is := each.target.(*target.SSH); is {
				remote.Close()
			}
		}))
	}
	s.hosts.mu.Unlock()
	if closing.Wait(); s.Live != nil {
		s.hosts.desk.Close()
		s.hosts.audit.Close()
		s.hosts.history.Close()
	}
}

// unreachable connects, and is nil if that works.
func (s Sources) unreachable(ctx context.Context) *gen.FleetUnreachable {
	err := s.Reach(ctx)
	if failure := new(target.Unreachable); errors.As(err, &failure) && ctx.Err() == nil {
		return new(gen.FleetUnreachable(failure.Reason))
	} else if err != nil {
		return new(gen.FleetUnreachableTimeout)
	}
	return nil
}

// advise leaves each finding only a fix that the gate would not refuse, and steps that are taken on this host.
func (m machine) advise(ctx context.Context, findings []gen.Root, tried *gate.Tried) {
	soon, giveUp := context.WithCancel(ctx) // the findings stand without fixes, and unlike a deadline this counts against no source
	defer giveUp()
	defer time.AfterFunc(m.Guards.Deadline(guard.Query)/2, giveUp).Stop()
	for i, f := range findings {
		if f.Fix = m.Gate.RemedyWith(soon, m, f, tried); f.Fix != nil && f.Next.Tool != nil {
			f.Next.Command = nil // nobody has to do it by hand
		}
		findings[i] = classify.Placed(f, m.Named(), m.identity())
	}
}

func (s Sources) identity() gen.FleetIdentity {
	return gen.FleetIdentity{Address: s.settings.Host.Address, SSHConfig: s.settings.SSHConfig}
}

// Named is the host's name if tools take one, which they do when there are several.
func (s Sources) Named() *string {
	if len(s.settings.Hosts) > 1 {
		return new(s.settings.Host.Key())
	}
	return nil
}
