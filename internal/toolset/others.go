package toolset

import (
	"sync"

	"guardian/internal/gate"
)

// others are the sources of the hosts whose requests were approved through this one's gate.
type others struct {
	mu     sync.Mutex
	byName map[string]Sources
}

func (s Sources) gateFor(host string) (*gate.Gate, error) {
	s.others.mu.Lock()
	defer s.others.mu.Unlock()
	if _, open := s.others.byName[host]; !open {
		settings, err := s.settings.ForRecorded(host)
		if err != nil {
			return nil, err
		}
		s.others.byName[host] = NewSources(settings, false, s.here)
	}
	return s.others.byName[host].Gate, nil
}

func (o *others) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, sources := range o.byName {
		sources.Close()
	}
}
