package collect

import (
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/pick"
	"guardian/internal/topology"
)

// A memory is what a process keeps from one triage to the next. Nothing of it is stored.
type memory struct {
	mu       sync.Mutex
	probes   notes[string, gen.Probe]
	refused  notes[gen.Subject, struct{}] // the databases that turned the latest login down
	answered notes[string, struct{}]      // by URL
	listened notes[gen.Subject, []gen.Address]
	searches notes[string, *gen.Largest] // by mount point
}

// notes are values with the moment at which each was seen.
type notes[K comparable, V any] map[K]note[V]

type note[V any] struct {
	value V
	at    time.Time
}

func (n *notes[K, V]) put(key K, value V, at time.Time) {
	if *n == nil {
		*n = notes[K, V]{}
	}
	(*n)[key] = note[V]{value, at}
}

// forget drops the notes that are too old, and those that a clock which was set back has put in the future.
func (n *notes[K, V]) forget(now time.Time, lasts time.Duration) {
	maps.DeleteFunc(*n, func(_ K, old note[V]) bool { return now.Sub(old.at).Abs() >= lasts })
}

// noteRefusal keeps whether a database has turned a login down, so that triage does not fill its log with more of them.
func (m *memory) noteRefusal(server gen.Subject, refused bool, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.refused, server)
	if refused {
		m.refused.put(server, struct{}{}, now)
	}
}

func (m *memory) wasRefused(server gen.Subject, now time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refused.forget(now, limit.RefusedLoginPause)
	_, found := m.refused[server]
	return found
}

func (m *memory) noteProbe(key string, p gen.Probe) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.probes.put(key, p, p.StartedAt.Time)
}

func (m *memory) recentProbe(key string, now time.Time) (_ gen.Probe, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	earlier, found := m.probes[key]
	return earlier.value, found && now.Sub(earlier.at) < limit.ProbeReuseTime
}

// noteMap remembers which pages answered well, and where each workload of a stack listens.
func (m *memory) noteMap(g *topology.Graph) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range g.Stack.Probes {
		if p.Status >= http.StatusOK && p.Status < http.StatusMultipleChoices && !topology.Failed(p.Reply) {
			m.answered.put(p.URL, struct{}{}, g.Now)
		}
	}
	for _, w := range g.Workloads {
		if len(w.Listeners) > 0 && (w.Own() || w.Engine != "") {
			m.listened.put(w.Subject, pick.Each(w.Listeners, func(l *topology.Listener) gen.Address {
				return gen.Address{Port: l.Port, Socket: l.Socket}
			}), g.Now)
		}
	}
}

// recall returns what noteMap has remembered and is not too old.
func (m *memory) recall(now time.Time) (answered []string, listened []gen.StackListenedBefore) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.probes.forget(now, limit.ProbeReuseTime)
	m.answered.forget(now, limit.MapMemoryTime)
	m.listened.forget(now, limit.MapMemoryTime)
	for of, addresses := range m.listened {
		for _, address := range addresses.value {
			listened = append(listened, gen.StackListenedBefore{Of: of, Address: address})
		}
	}
	return slices.Collect(maps.Keys(m.answered)), listened
}

func (m *memory) noteSearch(mountPoint string, largest *gen.Largest, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.searches.put(mountPoint, largest, now)
}

func (m *memory) recentSearch(mountPoint string, now time.Time) (_ *gen.Largest, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.searches.forget(now, limit.DiskSearchReuseTime)
	earlier, found := m.searches[mountPoint]
	return earlier.value, found
}
