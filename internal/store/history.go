package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
)

// A History is the store for what is written too often to wait for the disk, or to take from the reserve. A killed process
// loses none of it, and a power cut perhaps the last seconds.
type History struct{ file *Audit }

// NewHistory returns the history at a path. The file is opened when it is first used.
func NewHistory(path string) *History { return &History{&Audit{Path: path, noSync: true}} }

// InMemory returns both sides of a store that lasts as long as the process.
func InMemory() (*Audit, *History) {
	a := &Audit{inMemory: true}
	return a, &History{a}
}

// Write runs work in a transaction.
func (h *History) Write(ctx context.Context, work func(Tx) error) error {
	return h.file.Write(ctx, reservePieces, work)
}

// Read runs work in a read-only transaction. Where there has been no store, it makes none and does not call work.
func (h *History) Read(ctx context.Context, work func(Tx) error) error {
	return h.file.Read(ctx, work)
}

// Close lets go of the file.
func (h *History) Close() { h.file.Close() }

const day = 24 * time.Hour

// tiers are the resolutions at which history is kept. Each tier's buckets are made from those of the tier before it. Rows are
// ordered by time and not by series, so that a poll writes to one page however many series there are.
var tiers = []struct {
	step   int64         // in seconds
	keep   time.Duration // how long its buckets are kept
	serves time.Duration // the longest period that is read from it
}{
	{1, limit.StoredSamplesKept, limit.StoredSamplesPeriod},
	{60, limit.StoredMinutesKept, limit.StoredMinutesPeriod},
	{300, limit.StoredFiveMinutesKept, limit.StoredFiveMinutesPeriod},
	{3600, limit.StoredHoursKept, limit.StoredHoursPeriod},
	{86400, 36500 * day, 36500 * day},
}

func (l Tx) exec(query string, args ...any) error {
	_, err := l.tx.ExecContext(l.ctx, query, args...)
	return err
}

func (l Tx) each(scan func(*sql.Rows) error, query string, args ...any) error {
	return each(l.ctx, l.tx, scan, query, args...)
}

// LongestPollGap returns how long after a poll a watcher still counts as watching. A poll takes long when sources hang.
func LongestPollGap(interval time.Duration) time.Duration {
	return 2*interval + limit.StoredWatchGapTime
}

// AddPoll records samples, and that the host has been watched since a time: that of the run's poll before this one.
func (l Tx) AddPoll(host string, since, at time.Time, interval time.Duration, samples []gen.Sample) error {
	extended, err := l.tx.ExecContext(l.ctx, `UPDATE watches SET to_ms = ?2
		WHERE id = (SELECT max(id) FROM watches WHERE host = ?1) AND to_ms = ?3 AND ?2 - to_ms BETWEEN 0 AND ?4`,
		host, at.UnixMilli(), since.UnixMilli(), LongestPollGap(interval).Milliseconds())
	if err != nil {
		return err
	}
	if n, _ := extended.RowsAffected(); n == 0 {
		err = l.exec("INSERT INTO watches (host, from_ms, to_ms, interval_ms) VALUES (?1, ?2, ?2, ?3)",
			host, at.UnixMilli(), interval.Milliseconds())
	}
	if err != nil {
		return err
	}
	ids, err := l.seriesFor(host, at, samples)
	var values []any
	for _, s := range samples {
		if id, admitted := ids[s.Measure]; admitted {
			values = append(values, host, at.Unix(), id, s.Value, s.Value, s.Value)
		}
	}
	if err != nil || values == nil {
		return err
	}
	return l.exec("INSERT INTO points VALUES "+strings.Repeat(", (?, 1, ?, ?, 1, ?, ?, ?)", len(values)/6)[1:]+` ON CONFLICT DO UPDATE SET
		count = count + 1, total = total + excluded.total, least = min(least, excluded.least), most = max(most, excluded.most)`, values...)
}

// seriesLag is how many seconds a series' last_s may be behind, which spares a write at each poll.
const seriesLag = 600

// seriesFor returns the ids of the samples' series, and makes those that are missing. A new subject gets none once the host has
// limit.StoredSeriesPerDay.
func (l Tx) seriesFor(host string, at time.Time, samples []gen.Sample) (map[gen.Measure]int64, error) {
	ids := map[gen.Measure]int64{}
	last := map[gen.Measure]int64{}
	err := l.each(func(rows *sql.Rows) error {
		var m gen.Measure
		var id, written int64
		err := rows.Scan(&id, &m.Metric, &m.Subject, &written)
		ids[m] = id
		last[m] = written
		return err
	}, "SELECT id, metric, subject, last_s FROM series WHERE host = ? AND last_s > ?", host, at.Add(-day).Unix())
	for _, s := range samples {
		id, known := ids[s.Measure]
		lag := at.Unix() - last[s.Measure]
		admitted := known || s.Subject == "" || len(ids) < limit.StoredSeriesPerDay
		if err == nil && max(lag, -lag) >= seriesLag && admitted {
			err = l.tx.QueryRowContext(l.ctx, `INSERT INTO series (host, metric, subject, first_s, last_s) VALUES (?1, ?2, ?3, ?4, ?4)
				ON CONFLICT DO UPDATE SET last_s = ?4, first_s = min(first_s, ?4) RETURNING id`, host, s.Metric, s.Subject, at.Unix()).Scan(&id)
			ids[s.Measure] = id
		}
	}
	return ids, err
}

// Tidy brings the roll-ups up to date, and then forgets what is too old. It can be run at any time and any number of times.
func (l Tx) Tidy(host string, now time.Time, keep time.Duration) error {
	for i, t := range tiers[1:] {
		if err := l.exec(`REPLACE INTO points SELECT host, ?2, at / ?2 * ?2, series, sum(count), sum(total), min(least), max(most) FROM points
			WHERE host = ?1 AND step = ?3 AND at BETWEEN coalesce((SELECT max(at) FROM points WHERE host = ?1 AND step = ?2 AND at <= ?4), 0) AND ?4
			GROUP BY 3, 4`, host, t.step, tiers[i].step, now.Unix()); err != nil {
			return err
		}
	}
	for _, t := range tiers {
		oldest := now.Add(-min(t.keep, keep)).Unix() - t.step
		if err := l.exec("DELETE FROM points WHERE host = ? AND step = ? AND at < ?", host, t.step, oldest); err != nil {
			return err
		}
	}
	oldest := now.Add(-keep)
	if err := l.exec("DELETE FROM series WHERE host = ? AND last_s < ?", host, oldest.Unix()-seriesLag); err != nil {
		return err
	}
	if err := l.exec("DELETE FROM watches WHERE host = ? AND to_ms < ?", host, oldest.UnixMilli()); err != nil {
		return err
	}
	return l.exec("UPDATE watches SET from_ms = ?2 WHERE host = ?1 AND from_ms < ?2", host, oldest.UnixMilli())
}
