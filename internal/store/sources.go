package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"guardian/gen/limit"
)

// A Key is one source on one host.
type Key struct{ Host, Source string }

// A Breaker is the state of a circuit breaker. Times are in Unix milliseconds.
type Breaker struct {
	OpenedAt  int64 // 0 while it is closed
	Successes int64 // since it was last open
	Failures  []int64
}

// Breaker returns a source's breaker as it was last saved, or a closed one.
func (s *Store) Breaker(ctx context.Context, key Key) (b Breaker, err error) {
	var failures []byte
	err = s.db.QueryRowContext(ctx, "SELECT opened_at_ms, successes, failures_ms FROM breakers WHERE host = ? AND source = ?",
		key.Host, key.Source).Scan(&b.OpenedAt, &b.Successes, &failures)
	if errors.Is(err, sql.ErrNoRows) {
		return b, nil
	}
	if err != nil {
		return b, err
	}
	err = json.Unmarshal(failures, &b.Failures)
	return b, err
}

// SaveBreaker replaces a source's breaker.
func (s *Store) SaveBreaker(ctx context.Context, key Key, b Breaker) error {
	failures, err := json.Marshal(b.Failures)
	if err == nil {
		_, err = s.db.ExecContext(ctx, "REPLACE INTO breakers VALUES (?, ?, ?, ?, ?)",
			key.Host, key.Source, b.OpenedAt, b.Successes, string(failures))
	}
	return err
}

// ProbeClass marks the reads that the background probe makes.
const ProbeClass = "probe"

// A Read is one attempt to read a source.
type Read struct {
	Class string
	At    time.Time
	Took  time.Duration
	OK    bool
}

// Record adds reads of a source, and forgets the reads and probes that are too old.
func (s *Store) Record(ctx context.Context, key Key, reads []Read, now time.Time) error {
	return s.transaction(ctx, func(tx *sql.Tx) error {
		for _, r := range reads {
			if _, err := tx.ExecContext(ctx, "INSERT INTO reads VALUES (?, ?, ?, ?, ?, ?)",
				key.Host, key.Source, r.Class, r.At.UnixMilli(), r.Took.Microseconds(), r.OK); err != nil {
				return err
			}
		}
		const oldReads = "DELETE FROM reads WHERE at_ms < ?"
		_, oldErr := tx.ExecContext(ctx, oldReads, now.Add(-limit.StoredSourceReadsKept).UnixMilli())
		_, probesErr := tx.ExecContext(ctx, "DELETE FROM reads WHERE host = ? AND source = ? AND class = ? AND at_ms < ?",
			key.Host, key.Source, ProbeClass, now.Add(-limit.StoredSourceProbesKept).UnixMilli())
		return errors.Join(oldErr, probesErr)
	})
}

// Latencies returns how long the latest successful reads of a class took, oldest first.
func (s *Store) Latencies(ctx context.Context, key Key, class string, most int) (took []time.Duration, err error) {
	err = each(ctx, s.db, func(rows *sql.Rows) error {
		took = append(took, 0)
		return rows.Scan(&took[len(took)-1])
	}, `SELECT took_us * 1000 FROM (SELECT took_us, at_ms FROM reads WHERE host = ? AND source = ? AND class = ? AND ok
		ORDER BY at_ms DESC LIMIT ?) ORDER BY at_ms`, key.Host, key.Source, class, most)
	return took, err
}

// Totals sum up the reads of one class.
type Totals struct {
	Count, OK, OldestMS int64
	MeanMS              float64
}

// Totals sums up a source's reads since a time, by class.
func (s *Store) Totals(ctx context.Context, key Key, since time.Time) (map[string]Totals, error) {
	byClass := map[string]Totals{}
	err := each(ctx, s.db, func(rows *sql.Rows) error {
		var class string
		var t Totals
		err := rows.Scan(&class, &t.Count, &t.OK, &t.OldestMS, &t.MeanMS)
		byClass[class] = t
		return err
	}, `SELECT class, count(*), sum(ok), min(at_ms), round(avg(took_us) / 1000, 1) FROM reads
		WHERE host = ? AND source = ? AND at_ms >= ? GROUP BY class`, key.Host, key.Source, since.UnixMilli())
	return byClass, err
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// each runs a query, and calls scan for each row until that fails.
func each(ctx context.Context, db querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = scan(rows)
	}
	return errors.Join(err, rows.Err(), rows.Close())
}
