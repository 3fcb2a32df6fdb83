package store

import (
	"cmp"
	"database/sql"
	"errors"
	"slices"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// A Watch is one unbroken stretch of polling.
type Watch struct {
	From, To time.Time
	Interval time.Duration
}

func (l Tx) watches(condition string, args ...any) (watches []Watch, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		var from, to, interval int64
		err := rows.Scan(&from, &to, &interval)
		watches = append(watches, Watch{time.UnixMilli(from), time.UnixMilli(to), time.Duration(interval) * time.Millisecond})
		return err
	}, "SELECT from_ms, to_ms, interval_ms FROM watches WHERE host = ? "+condition, args...)
	return watches, err
}

// Watches returns the stretches of polling that overlap a period, oldest first.
func (l Tx) Watches(host string, from, to time.Time) ([]Watch, error) {
	return l.watches("AND to_ms >= ? AND from_ms <= ? ORDER BY from_ms", host, from.UnixMilli(), to.UnixMilli())
}

// LastWatch returns the latest stretch of polling, or the zero Watch if the host has never been polled.
func (l Tx) LastWatch(host string) (Watch, error) {
	watches, err := l.watches("ORDER BY id DESC LIMIT 1", host)
	if len(watches) == 0 {
		return Watch{}, err
	}
	return watches[0], err
}

// Buckets reads a series from the finest tier that still has the whole period and serves one of its length, so it reads
// at most about a thousand buckets. Of the subjects, the first that the metric has is taken; with none, the one that peaked highest.
func (l Tx) Buckets(host string, metric gen.Metric, subjects []string, from, to, now time.Time) (b gen.Buckets, _ error) {
	ids := map[string]int64{}
	first := to.Unix()
	err := l.each(func(rows *sql.Rows) error {
		var subject string
		var id, began int64
		err := rows.Scan(&id, &subject, &began)
		b.Subjects = append(b.Subjects, subject)
		ids[subject] = id
		first = min(first, began)
		return err
	}, `SELECT id, subject, first_s FROM series WHERE host = ? AND metric = ? AND last_s >= ? AND first_s <= ?
		ORDER BY last_s / 3600 DESC, subject`,
		host, metric, from.Unix()-seriesLag, to.Unix())
	if from.Unix() < first {
		from = time.Unix(first, 0)
	}
	for _, t := range tiers {
		b.StepSeconds = t.step
		if now.Sub(from) <= t.keep && to.Sub(from) <= t.serves {
			break
		}
	}
	within := []any{host, b.StepSeconds, from.Unix() / b.StepSeconds * b.StepSeconds, to.Unix()}
	const period = " p.host = ?1 AND step = ?2 AND at BETWEEN ?3 AND ?4 "
	switch {
	case subjects != nil:
		i := slices.IndexFunc(subjects, func(s string) bool { return ids[s] != 0 })
		b.Subject = subjects[max(0, i)]
	case len(ids) > 1:
		const highestPeak = "SELECT subject FROM points p CROSS JOIN series s ON s.id = series WHERE" + period +
			"AND metric = ?5 ORDER BY most DESC LIMIT 1"
		peakErr := l.tx.QueryRowContext(l.ctx, highestPeak, append(within, metric)...).Scan(&b.Subject)
		if !errors.Is(peakErr, sql.ErrNoRows) {
			err = cmp.Or(err, peakErr)
		}
	case len(ids) == 1:
		b.Subject = b.Subjects[0]
	}
	b.Subjects = b.Subjects[:min(len(b.Subjects), limit.StoredSubjectsListed)]
	err = cmp.Or(err, l.each(func(rows *sql.Rows) error {
		var next gen.BucketsBuckets
		err := rows.Scan(&next.At, &next.Count, &next.Total, &next.Min, &next.Max)
		b.Buckets = append(b.Buckets, next)
		return err
	}, "SELECT at, count, total, least, most FROM points p WHERE"+period+"AND series = ?5 ORDER BY at", append(within, ids[b.Subject])...))
	return b, err
}

// MinimumUse reads the least values of disk and memory use: the most recent by the minute, and those before by five minutes.
func (l Tx) MinimumUse(host string, now time.Time, window time.Duration) (all []gen.TrendsSeries, _ error) {
	measures := map[int64]gen.Measure{}
	floors := map[int64][]gen.TrendsSeriesFloors{}
	err := l.each(func(rows *sql.Rows) error {
		var m gen.Measure
		var id int64
		err := rows.Scan(&id, &m.Metric, &m.Subject)
		measures[id] = m
		return err
	}, "SELECT id, metric, subject FROM series WHERE host = ? AND last_s >= ? AND metric IN (?, ?, ?)",
		host, now.Unix()-2*seriesLag, gen.MetricDiskUsedPercent, gen.MetricMemoryUsedPercent, gen.MetricServiceMemoryBytes)
	recent := now.Add(-limit.StoredTrendDetailTime).Unix() / 300 * 300
	err = cmp.Or(err, l.each(func(rows *sql.Rows) error {
		var id, at int64
		var least float64
		err := rows.Scan(&id, &at, &least)
		floors[id] = append(floors[id], gen.TrendsSeriesFloors{Ago: float64(now.Unix() - at), Value: least})
		return err
	}, `SELECT series, at, least FROM points WHERE host = ?1 AND step = 300 AND at >= ?2 AND at < ?3
		UNION ALL SELECT series, at, least FROM points WHERE host = ?1 AND step = 60 AND at BETWEEN ?3 AND ?4 ORDER BY at`,
		host, now.Add(-window).Unix(), recent, now.Unix()))
	for id, m := range measures {
		all = append(all, gen.TrendsSeries{Measure: m, Floors: floors[id]})
	}
	return all, err
}

// Latest returns a host metric's last samples since a time, oldest first.
func (l Tx) Latest(host string, metric gen.Metric, since time.Time, n int) (values []float64, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		values = slices.Insert(values, 0, 0)
		return rows.Scan(&values[0])
	}, `SELECT total / count FROM points WHERE host = ?1 AND step = 1 AND at >= ?3
		AND series = (SELECT id FROM series WHERE host = ?1 AND metric = ?2 AND subject = '') ORDER BY at DESC LIMIT ?4`,
		host, metric, since.Unix(), n)
	return values, err
}
