package store_test

import (
	"context"
	"fmt"
	"math"
	"time"

	"pgregory.net/rapid"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("The history", func() {
	const day, year = 24 * time.Hour, 400 * 24 * time.Hour
	start := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	inNewStore := func(work func(store.Tx)) {
		h := store.NewHistory(Tree(nil) + "/guardian.db")
		defer h.Close()
		Expect(h.Write(context.Background(), func(l store.Tx) error { work(l); return nil })).To(Succeed())
	}
	sample := func(metric gen.Metric, subject string, value float64) []gen.Sample {
		return []gen.Sample{{Measure: gen.Measure{Metric: metric, Subject: subject}, Value: value}}
	}
	add := func(l store.Tx, at time.Time, samples []gen.Sample) {
		Expect(l.AddPoll("local", time.Time{}, at, 4*time.Second, samples)).To(Succeed())
	}

	It("keeps every sample's count, sum and extremes through roll-ups, however seldom it is tidied", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			inNewStore(func(l store.Tx) {
				now, want := start, gen.BucketsBuckets{Min: math.Inf(1)}
				for range rapid.IntRange(1, 12).Draw(t, "polls") {
					now = now.Add(rapid.SampledFrom([]time.Duration{0, 4 * time.Second, 70 * time.Second, 50 * time.Minute, 20 * time.Hour,
						20 * day}).Draw(t, "pause"))
					value := float64(rapid.IntRange(0, 100).Draw(t, "value"))
					add(l, now, sample(gen.MetricCPUPercent, "", value))
					want = gen.BucketsBuckets{Count: want.Count + 1, Total: want.Total + value, Min: min(want.Min, value), Max: max(want.Max, value)}
					if rapid.Bool().Draw(t, "tidy") {
						Expect(l.Tidy("local", now, year)).To(Succeed())
					}
				}
				Expect(l.Tidy("local", now, year)).To(Succeed())
				got := gen.BucketsBuckets{Min: math.Inf(1)}
				for _, b := range Must(l.Buckets("local", gen.MetricCPUPercent, nil, start, now, now)).Buckets {
					got = gen.BucketsBuckets{Count: got.Count + b.Count, Total: got.Total + b.Total, Min: min(got.Min, b.Min), Max: max(got.Max, b.Max)}
				}
				if got != want {
					t.Fatalf("got %v, want %v", got, want)
				}
			})
		})
	})

	It("rolls up every sample after the clock has been set back", func() {
		inNewStore(func(l store.Tx) {
			for _, at := range []time.Duration{2 * time.Hour, 0, 30 * time.Second, time.Minute} {
				add(l, start.Add(at), sample(gen.MetricCPUPercent, "", at.Seconds()))
				if at != 30*time.Second {
					Expect(l.Tidy("local", start.Add(at), year)).To(Succeed())
				}
			}
			Expect(Must(l.Buckets("local", gen.MetricCPUPercent, nil, start, start.Add(time.Second), start.Add(day))).Buckets).
				To(HaveExactElements(HaveField("Max", 30.0)))
		})
	})

	It("reads a period at the finest step that it still has, and forgets what is past keeping", func() {
		inNewStore(func(l store.Tx) {
			for _, ago := range []time.Duration{500 * day, 300 * day, 30 * day, 5 * day, 5 * time.Hour, time.Minute} {
				add(l, start.Add(-ago), sample(gen.MetricCPUPercent, "", 1))
			}
			Expect(l.Tidy("local", start, year)).To(Succeed())
			for _, c := range []struct {
				from, length time.Duration
				step, count  int
			}{{time.Hour, time.Hour, 1, 1}, {5 * time.Hour, time.Minute, 60, 1}, {day, day, 300, 2}, {7 * day, 7 * day, 3600, 3},
				{301 * day, 2 * day, 3600, 1}, {600 * day, 600 * day, 86400, 4}} {
				b := Must(l.Buckets("local", gen.MetricCPUPercent, nil, start.Add(-c.from), start.Add(c.length-c.from), start))
				Expect([]int{int(b.StepSeconds), len(b.Buckets)}).To(Equal([]int{c.step, c.count}), "from %v ago", c.from)
			}
		})
	})

	It("takes the subject that peaked highest, and admits only so many a day", func() {
		inNewStore(func(l store.Tx) {
			for i := range limit.StoredSeriesPerDay + 5 {
				add(l, start, sample(gen.MetricServiceMemoryBytes, fmt.Sprint("job", i), float64(i)))
			}
			add(l, start, sample(gen.MetricCPUPercent, "", 1))
			Expect(l.Buckets("local", gen.MetricServiceMemoryBytes, nil, start, start, start)).
				To(HaveField("Subject", fmt.Sprint("job", limit.StoredSeriesPerDay-1)))
			Expect(l.Buckets("local", gen.MetricServiceMemoryBytes, []string{"other", "job3"}, start, start, start)).To(HaveField("Subject", "job3"))
			Expect(l.Latest("local", gen.MetricCPUPercent, start, 4)).To(Equal([]float64{1}))
		})
	})

	It("counts as watched neither a restart nor a long silence", func() {
		inNewStore(func(l store.Tx) {
			at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
			for _, poll := range [][2]time.Time{{{}, at(0)}, {at(0), at(4)}, {{}, at(9)}, {at(9), at(600)}, {at(600), at(604)}} {
				Expect(l.AddPoll("local", poll[0], poll[1], 4*time.Second, nil)).To(Succeed())
			}
			var spans [][2]float64
			for _, w := range Must(l.Watches("local", start, at(700))) {
				spans = append(spans, [2]float64{w.From.Sub(start).Seconds(), w.To.Sub(start).Seconds()})
			}
			Expect(spans).To(Equal([][2]float64{{0, 4}, {9, 9}, {600, 604}}))
		})
	})

	It("forgets warnings before outages, and never an incident that is open", func() {
		inNewStore(func(l store.Tx) {
			save := func(id, opened string, severity gen.Status, state gen.IncidentState) {
				Expect(l.SaveIncident("local", gen.Tracked{Incident: gen.Incident{ID: id, OpenedAt: newYear(opened),
					EndedAt: new(newYear(opened)), Severity: severity, State: state}})).To(Succeed())
			}
			save("open", "2020", gen.StatusWarning, gen.IncidentStateOpen)
			save("ancient", "2020", gen.StatusCritical, gen.IncidentStateClosed)
			save("outage", "2025", gen.StatusCritical, gen.IncidentStateClosed)
			for i := range limit.StoredIncidents {
				save(fmt.Sprint(i), "2026", gen.StatusWarning, gen.IncidentStateClosed)
			}
			Expect(l.ForgetIncidents("local", newYear("2024"))).To(Succeed())
			kept := Must(store.Incidents[gen.Incident](l, "local", newYear("2000"), newYear("9000")))
			Expect(kept).To(HaveLen(limit.StoredIncidents + 1))
			Expect([]string{kept[len(kept)-2].ID, kept[len(kept)-1].ID}).To(Equal([]string{"outage", "open"}))
		})
	})

	It("has one watcher at a time", func() {
		path := Tree(nil) + "/guardian.db"
		first := Must(store.Lock(path))
		Expect(store.Lock(path)).Error().To(MatchError(store.ErrWatched))
		Expect(first.Close()).To(Succeed())
		Expect(Must(store.Lock(path)).Close()).To(Succeed())
	})
})

func newYear(year string) stamp.Time { return TimeAt(year + "-01-01T00:00:00.000Z") }
