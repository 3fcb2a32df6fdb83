package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
	"guardian/internal/store"
)

// aYearOfHistory fills a store to its bounds through the code that guardian serve writes with. Polls are as far apart as
// the finest tier that is still kept at their age allows, which leaves the same rows as one every 4 seconds.
func aYearOfHistory() {
	const day, keep = 24 * time.Hour, 400 * 24 * time.Hour
	dir := must(os.MkdirTemp("", "bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	path := dir + "/guardian/guardian.db"
	history := store.NewHistory(path)
	now := time.Now()
	random := rand.New(rand.NewPCG(1, 2))
	samples := []gen.Sample{{Measure: gen.Measure{Metric: gen.MetricCPUPercent}}}
	for i := range limit.StoredSeriesPerDay - 1 {
		samples = append(samples, gen.Sample{Measure: gen.Measure{Metric: gen.MetricServiceMemoryBytes, Subject: fmt.Sprint("service-", i)}})
	}
	at := now.Add(-keep - day)
	stretches := []struct{ until, apart time.Duration }{
		{14 * day, time.Hour}, {2 * day, 5 * time.Minute}, {3 * time.Hour, time.Minute}, {0, interval},
	}
	for _, stretch := range stretches {
		must(0, history.Write(context.Background(), func(l store.Tx) (err error) {
			for tidied := at; at.Before(now.Add(-stretch.until)) && err == nil; at = at.Add(stretch.apart) {
				for i := range samples {
					samples[i].Value = random.Float64() * 100
				}
				err = l.AddPoll("local", at.Add(-stretch.apart), at, stretch.apart, samples)
				if at.Sub(tidied) >= 12*stretch.apart {
					tidied = at
					err = errors.Join(err, l.Tidy("local", at, keep))
				}
			}
			return err
		}))
	}
	must(0, history.Write(context.Background(), func(l store.Tx) (err error) {
		for i := range limit.StoredIncidents {
			opened := stamp.At(now.Add(-time.Duration(i) * time.Hour))
			t := gen.Tracked{Incident: gen.Incident{ID: fmt.Sprint(i), OpenedAt: opened, EndedAt: &opened, State: gen.IncidentStateClosed}}
			t.Summary = strings.Repeat("x", 4000) // about three times the size of a usual one
			err = errors.Join(err, l.SaveIncident("local", t))
		}
		return err
	}))
	history.Close()
	megabytes := float64(must(os.Stat(path)).Size()) / 1e6

	must(0, os.Setenv("XDG_STATE_HOME", dir))
	chart := func(since string) float64 {
		r := must(measure(server{
			tool: gen.HostHistoryName, arguments: `{"metric":"cpuPercent","points":120,"since":"` + since + `"}`,
			command: []string{"bin/guardian", "mcp", "--config", os.DevNull},
			want:    `"RECORDED"`,
		}, 100))
		return summarise([]run{r}).call
	}
	aDay, aYear := chart("24h"), chart("365d")
	fmt.Printf("\n400 days of %d series and %d incidents take %.0f MB. A chart of a day takes %.1f ms, and one of a year %.1f ms.\n",
		limit.StoredSeriesPerDay, limit.StoredIncidents, megabytes, aDay, aYear)
	fmt.Println("\n| Target | Ratio | |\n|---|--:|---|")
	target("Under 200 MB", megabytes/200, megabytes < 200)
	target("A year's chart within 3 times a day's", aYear/aDay, aYear <= 3*aDay)
}
