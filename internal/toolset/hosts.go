package toolset

import (
	"context"
	"errors"
	"sync"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/gate"
	"guardian/internal/store"
	"guardian/internal/supervise"
	"guardian/internal/target"
)

// hosts is what the sources of all hosts in one process share: the store's connections, the supervisor, and each other.
type hosts struct {
	audit    *store.Audit
	history  *store.History
	controls *supervise.Controls

	mu     sync.Mutex
	byName map[string]Sources
}

// On returns the sources of a configured host, or of one that an audit record names. It connects to nothing.
func (s Sources) On(host string) (Sources, error) {
	s.hosts.mu.Lock()
	defer s.hosts.mu.Unlock()
	if _, open := s.hosts.byName[host]; !open {
		settings, err := s.settings.ForRecorded(host)
		if err != nil {
			return Sources{}, err
		}
		s.hosts.byName[host] = s.hosts.open(settings, s.Live == nil, s.localNow)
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
	closing.Wait()
	if s.Live != nil {
		s.hosts.controls.Close()
		s.hosts.audit.Close()
		s.hosts.history.Close()
	}
}

// unreachable connects to the host, and returns why that failed, or nil.
func (s Sources) unreachable(ctx context.Context) *gen.FleetUnreachable {
	err := s.Reach(ctx)
	if err == nil {
		return nil
	}
	var failure *target.Unreachable
	if errors.As(err, &failure) && ctx.Err() == nil {
		return new(gen.FleetUnreachable(failure.Reason))
	}
	return new(gen.FleetUnreachableTimeout)
}

func (s Sources) identity() gen.FleetIdentity {
	return gen.FleetIdentity{Address: s.settings.Host.Address, SSHConfig: s.settings.SSHConfig}
}

// HostArgument returns the host's name if tools take one, which they do when there are several hosts. Otherwise it returns nil.
func (s Sources) HostArgument() *string {
	if len(s.settings.Hosts) > 1 {
		return new(s.settings.Host.Key())
	}
	return nil
}
