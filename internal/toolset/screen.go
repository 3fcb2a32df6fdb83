package toolset

import (
	"context"
	"errors"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/collect"
	"guardian/internal/evidence/journal"
	"guardian/internal/evidence/systemd"
	"guardian/internal/guard"
	"guardian/internal/topology"
	"guardian/internal/unitname"
)

var errDenied = errors.New("the unit is on the deny list")

// A screen decides, for one call, which units' text may be shown and which of their values must be hidden in it.
type screen struct {
	user    bool
	aliases unitname.Aliases
	err     error // without the aliases, nothing may be shown
	deny    unitname.DenyList

	mu         sync.Mutex
	denied     map[string]bool
	secrets    map[string][]string
	getSecrets func(unit string) []string
	gaveUp     func() bool // on a unit's secrets

	began       time.Time                               // by the host's clock
	hostSecrets func(logged time.Time) *collect.Secrets // of all workloads, as they were at or after that moment
}

// screen returns the screen for one call about the units of a service manager.
func (u *systemdTools) screen(ctx context.Context, m *systemd.Source) *screen {
	s := &screen{user: m.Source == gen.SourceSystemdUser, deny: u.denyList(), denied: map[string]bool{}, secrets: map[string][]string{}}
	s.aliases, s.err = m.Aliases(ctx)
	// The bus is asked for each unit's secrets, but a bus that hangs must not take the journal with it. So the wait is
	// short, is made once, and ends by cancelling, which does not count against the bus.
	lookups, giveUp := context.WithCancel(ctx)
	s.gaveUp = func() bool { return lookups.Err() != nil }
	s.getSecrets = func(unit string) []string {
		defer time.AfterFunc(percentOf(u.Guards.Deadline(guard.Status), limit.UnitSecretsPercent), giveUp).Stop()
		return m.Secrets(lookups, unit)
	}
	s.began = u.Now()
	s.hostSecrets = func(logged time.Time) *collect.Secrets { return u.hostSecrets(ctx, logged, s.began) }
	return s
}

// hostSecrets returns the secrets of all workloads, for text that was logged at one moment and asked for at another.
func (u *systemdTools) hostSecrets(ctx context.Context, logged, asked time.Time) *collect.Secrets {
	patience := percentOf(min(u.Guards.Deadline(guard.Status), u.Guards.Deadline(guard.Query)), limit.HostSecretsPercent)
	return u.Live.collector.Secrets(ctx, collect.SecretsQuery{Logged: logged, Asked: asked, Timeout: patience})
}

// ownSecrets returns the secrets in a unit's settings. They are known of any unit, even one that is no workload on the map.
func (s *screen) ownSecrets(unit string) []string {
	return cached(&s.mu, s.secrets, unit, s.getSecrets)
}

// secretsIn gives all that is to be hidden in a unit's text.
func (s *screen) secretsIn(unit string, logged time.Time) (secrets []string, partial bool) {
	all := s.hostSecrets(logged)
	secrets = append(all.In(topology.UnitSubject(unit)), s.ownSecrets(unit)...)
	return secrets, all.Partial || s.gaveUp()
}

// allow returns nil if a unit's text may be shown. It takes all the names of that one unit.
func (s *screen) allow(names ...string) error {
	if s.err == nil && s.deny.Covers(s.aliases, names...) {
		return errDenied
	}
	return s.err
}

func (s *screen) forJournal() journal.Screen {
	return journal.Screen{
		Denied: func(unit string) bool {
			return unit != "" && cached(&s.mu, s.denied, unit, func(unit string) bool { return s.allow(unit) != nil })
		},
		Secrets: s.secretsIn,
	}
}

// cached returns the value of a key, and finds it only the first time.
func cached[T any](mu *sync.Mutex, known map[string]T, key string, find func(string) T) T {
	mu.Lock()
	defer mu.Unlock()
	if _, found := known[key]; !found {
		known[key] = find(key)
	}
	return known[key]
}

func (s Sources) denyList() unitname.DenyList {
	if s.settings.Policy.Bypass {
		return nil
	}
	return s.settings.Policy.Blacklist
}
