package socket

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen/limit"
	"guardian/internal/classify"
	"guardian/internal/evidence"
	"guardian/internal/target"
)

// traffic is the connections to one TCP port. Each is named by its client and by how much of its data is unread.
type traffic struct {
	established, all              int64
	unaccepted, unread, abandoned []string
}

// add counts a connection. closed means that its client has closed it, and queued is how many bytes the server has not read.
func (t *traffic) add(closed, accepted bool, queued uint64, name func() string) {
	t.all++
	if !closed {
		t.established++
	} else if queued > 0 {
		queued-- // the FIN counts as a byte
	}
	switch {
	case !accepted:
		t.unaccepted = append(t.unaccepted, name())
	case queued > 0:
		t.unread = append(t.unread, name())
	case closed:
		t.abandoned = append(t.abandoned, name())
	}
}

func (t *traffic) backedUp() bool {
	return classify.BackedUp(classify.PortConnections{
		All: int(t.all), Unaccepted: len(t.unaccepted), Unread: len(t.unread), Abandoned: len(t.abandoned),
	})
}

// Stalled reads the backed-up ports of the first table again, a few times, and reports those whose connections have not moved.
func (s *Source) Stalled(ctx context.Context, first *Table) map[int64]bool {
	suspects := map[int64]*traffic{}
	stalled := map[int64]bool{}
	for port, t := range first.ports {
		if t.backedUp() {
			suspects[port] = t
		}
	}
	for pause := limit.BacklogFirstPause; len(suspects) > 0 && pause < limit.BacklogLongestPause; pause *= limit.BacklogPauseGrowth {
		if err := evidence.Sleep(ctx, pause); err != nil {
			return nil
		}
		now := s.Read(target.Unbatched(ctx))
		for port, before := range suspects {
			after := cmp.Or(now.ports[port], &traffic{})
			suspects[port] = &traffic{
				all: after.all, unaccepted: intersection(before.unaccepted, after.unaccepted),
				unread: intersection(before.unread, after.unread), abandoned: intersection(before.abandoned, after.abandoned),
			}
			stalled[port] = suspects[port].backedUp()
			if !stalled[port] {
				delete(suspects, port)
			}
		}
	}
	return stalled
}

// intersection returns the names that are in both lists. It sorts b.
func intersection(a, b []string) (common []string) {
	slices.Sort(b)
	for _, name := range a {
		if _, found := slices.BinarySearch(b, name); found {
			common = append(common, name)
		}
	}
	return common
}
