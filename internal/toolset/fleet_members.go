package toolset

import (
	"cmp"
	"context"
	"sync"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/catalog"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/crash"
	"guardian/internal/guard"
	"guardian/internal/target"
)

// ask triages the members, a few at a time. It returns an entry for each, in their order, by the time that its context ends.
func (f *Fleet) ask(ctx context.Context, members []Member) []gen.FleetHost {
	var (
		hosts   = make([]gen.FleetHost, len(members))
		slots   = make(chan struct{}, max(1, f.Parallel))
		running sync.WaitGroup
		mu      sync.Mutex
		done    int
	)
	for i, m := range members {
		slots <- struct{}{}
		running.Go(crash.Logged("the report of progress", func() {
			defer func() { <-slots }()
			h := m.triageWithin(ctx, f.allowance(ctx, (len(members)-i-1)/cap(slots)+1))
			h.Name, h.Groups, h.Via = m.Name, m.Groups, cmp.Or(m.Via, h.Via, gen.FleetViaSSH)
			mu.Lock()
			defer mu.Unlock()
			hosts[i] = h
			done++
			catalog.Progress(ctx, done, len(members))
		}))
	}
	running.Wait()
	return hosts
}

// allowance returns the time that one host gets. While more rounds of hosts wait it is only a share of what is left, so that hosts
// that hang cannot use up the others' turn. The share stays large enough for a slow host, since most answer long before it ends.
func (f *Fleet) allowance(ctx context.Context, rounds int) time.Duration {
	if deadline, bounded := ctx.Deadline(); bounded {
		return min(f.HostTimeout, time.Until(deadline)/time.Duration(min(rounds, limit.FleetDeadlineShares)))
	}
	return f.HostTimeout
}

// triageWithin triages a member, and stops waiting for it when its time is up.
func (m Member) triageWithin(ctx context.Context, allowed time.Duration) gen.FleetHost {
	if ctx.Err() != nil || allowed <= 0 {
		return classify.UnjudgedHost("The call ended before its turn. Ask for one group, or raise fleet.parallel.")
	}
	ctx, cancel := context.WithTimeout(ctx, allowed)
	defer cancel()
	answer := make(chan gen.FleetHost, 1)
	go func() {
		// Its own deadline comes a little earlier, so that a host with one hung source can still say which.
		ctx, cancel := context.WithTimeout(ctx, percentOf(allowed, limit.FleetHostPercent))
		defer cancel()
		crashed := crash.Run("the triage of "+m.Name, func() { answer <- m.Triage(ctx) })
		if crashed != nil {
			answer <- classify.UnjudgedHost("Its triage failed because of a bug in Guardian, whose standard error has the details.")
		}
	}()
	select {
	case h := <-answer:
		return h
	case <-ctx.Done():
		return classify.UnreachableHost(gen.FleetIdentity{}, gen.FleetUnreachableTimeout)
	}
}

// member returns a configured host as a member of the fleet.
func (s Sources) member(name string, h config.Host) Member {
	m := Member{Name: name, Groups: h.Groups, Via: gen.FleetViaLocal}
	if h.Remote() {
		m.Via = gen.FleetViaSSH
	}
	m.Triage = func(ctx context.Context) gen.FleetHost {
		on, err := s.On(h.Key())
		if err != nil {
			return classify.UnjudgedHost("Its settings cannot be used: `guardian doctor` says why.")
		}
		return on.triageForFleet(ctx)
	}
	return m
}

// triageForFleet triages the host as host_triage does, less the fixes.
func (s Sources) triageForFleet(ctx context.Context) gen.FleetHost {
	if why := s.unreachable(target.WaitForConnection(ctx)); why != nil {
		return classify.UnreachableHost(s.identity(), *why)
	}
	ctx, cancel := context.WithTimeout(ctx, s.Guards.Deadline(guard.Query))
	defer cancel()
	result := s.hostTools().triage(ctx, s.settings.Triage.Quiet)
	if !s.settings.Policy.Read {
		result = classify.VerdictOnly(result)
	}
	for i, root := range result.Findings {
		result.Findings[i] = classify.WithStepsOnHost(root, s.HostArgument(), s.identity())
	}
	return classify.TriagedHost(s.identity(), result)
}
