package store

import (
	"database/sql"
	"time"

	"guardian/gen"
)

// Slots cuts the time from a moment until now into at most so many slots, each a whole number of one tier's buckets. The last
// holds the present. It returns the start of the first, their length and number, and that tier's step, all in seconds.
func Slots(from, now time.Time, most int64) (first, seconds, count, step int64) {
	period := now.Sub(from)
	for _, t := range tiers {
		step = t.step
		if period <= t.serves+time.Second {
			break
		}
	}
	roundUp := func(n, by int64) int64 { return max(1, (n+by-1)/by) }
	seconds = roundUp(int64(period.Seconds()), most*step) * step
	count = roundUp(int64(period.Seconds()), seconds)
	return (now.Unix()/seconds - count + 1) * seconds, seconds, count, step
}

// SiteMeans returns the mean of each of the sites' series in each slot, by the slot's start. It reads the tier of one step.
func (l Tx) SiteMeans(host string, first, seconds, step int64) (map[gen.Measure]map[int64]float64, error) {
	means := map[gen.Measure]map[int64]float64{}
	err := l.each(func(rows *sql.Rows) error {
		var (
			m     gen.Measure
			start int64
			mean  float64
		)
		err := rows.Scan(&m.Metric, &m.Subject, &start, &mean)
		if means[m] == nil {
			means[m] = map[int64]float64{}
		}
		means[m][start] = mean
		return err
	}, `SELECT metric, subject, at / ?4 * ?4, sum(total) / sum(count) FROM points p CROSS JOIN series s ON s.id = series
		WHERE p.host = ?1 AND step = ?2 AND at >= ?3 AND metric IN (?5, ?6) GROUP BY series, 3`,
		host, step, first, seconds, gen.MetricSiteUpPercent, gen.MetricSiteResponseMS)
	return means, err
}
