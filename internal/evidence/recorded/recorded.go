// Package recorded reads what guardian serve has put in the store: history and incidents.
package recorded

import (
	"context"
	"io/fs"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/target"
)

// A Source is one host's part of the store.
type Source struct {
	History *store.History
	Host    string
	Now     func() time.Time

	lane target.Lane // the store may be on a dead mount
}

// read calls use with the store. If there is no store yet, it returns fs.ErrNotExist.
func read[T any](ctx context.Context, s *Source, use func(store.Tx) (T, error)) (T, error) {
	return target.Within(ctx, &s.lane, func() (value T, _ error) {
		useErr := fs.ErrNotExist
		if err := s.History.Read(ctx, func(l store.Tx) error {
			value, useErr = use(l)
			return nil
		}); err != nil {
			return value, err
		}
		return value, useErr
	})
}

// watching reports whether serve is still polling, given its latest period of watching.
func (s *Source) watching(last store.Watch) bool {
	return s.Now().Sub(last.To).Abs() < store.LongestPollGap(last.Interval)
}

// covered reads something of a period together with how much of it was watched.
func covered[T any](ctx context.Context, s *Source, from, to time.Time, use func(store.Tx) (T, error)) (gen.Coverage, T) {
	type both struct {
		gen.Coverage
		value T
	}
	got, err := read(ctx, s, func(l store.Tx) (b both, _ error) {
		last, err := l.LastWatch(s.Host)
		if err == nil && last.To.IsZero() {
			err = fs.ErrNotExist
		}
		if err != nil {
			return b, err
		}
		watches, err := l.Watches(s.Host, from.Add(-store.LongestPollGap(last.Interval)), to)
		b.Watching = s.watching(last)
		for _, w := range watches {
			if w == last && b.Watching { // its next poll is not yet due
				w.To = s.Now()
			}
			b.Watched = append(b.Watched, span(w.From, w.To))
		}
		if err == nil {
			b.value, err = use(l)
		}
		return b, err
	})
	got.Gap = evidence.GapIf(err)
	got.Period = span(from, to)
	return got.Coverage, got.value
}

func span(from, to time.Time) gen.Span {
	return gen.Span{From: stamp.At(from), To: stamp.At(to)}
}

// Buckets reads one series. Of the subjects, it takes the first that the metric has.
func (s *Source) Buckets(ctx context.Context, metric gen.Metric, subjects []string, from, to time.Time) (gen.Coverage, gen.Buckets) {
	return covered(ctx, s, from, to, func(l store.Tx) (gen.Buckets, error) {
		return l.Buckets(s.Host, metric, subjects, from, to, s.Now())
	})
}

// Incidents reads those that overlap a period.
func (s *Source) Incidents(ctx context.Context, from, to time.Time) (gen.Coverage, gen.Incidents) {
	return covered(ctx, s, from, to, func(l store.Tx) (all gen.Incidents, err error) {
		all.Incidents, err = store.Incidents[gen.Incident](l, s.Host, stamp.At(from), stamp.At(to))
		return all, err
	})
}

// Trends returns the recent history that a triage uses. It returns nil unless guardian serve is polling and the store answers
// in time.
func (s *Source) Trends(ctx context.Context, window time.Duration) *gen.Trends {
	ctx, cancel := context.WithTimeout(ctx, limit.PathReadTimeout)
	defer cancel()
	if ever, _ := target.Within(ctx, &s.lane, func() (bool, error) { return s.History.EverWatched(), nil }); !ever {
		return nil
	}
	trends, _ := read(ctx, s, func(l store.Tx) (*gen.Trends, error) {
		last, err := l.LastWatch(s.Host)
		if err != nil || !s.watching(last) {
			return nil, err
		}
		t := &gen.Trends{}
		since := s.Now().Add(-limit.TrendCPUIntervals * max(time.Second, last.Interval))
		t.CPUPercent, err = l.Latest(s.Host, gen.MetricCPUPercent, since, limit.TrendCPUPolls)
		if err == nil {
			t.Series, err = l.MinimumUse(s.Host, s.Now(), window)
		}
		return t, err
	})
	return trends
}
