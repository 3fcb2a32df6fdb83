package store

import (
	"cmp"
	"database/sql"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/stamp"
)

// execJSON runs a statement whose last argument is a value as JSON.
func (l Tx) execJSON(query string, value any, args ...any) error {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return l.exec(query, append(args, string(text))...)
}

// records reads rows whose one column is JSON.
func records[T any](l Tx, query string, args ...any) (all []T, _ error) {
	err := l.each(func(rows *sql.Rows) error {
		var text sql.RawBytes
		all = append(all, *new(T))
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, &all[len(all)-1])
	}, query, args...)
	return all, err
}

// SaveIncident adds an incident, or replaces the one with its id.
func (l Tx) SaveIncident(host string, t gen.Tracked) error {
	var closed *stamp.Time
	if t.State == gen.IncidentStateClosed {
		closed = t.EndedAt
	}
	return l.execJSON("REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?)", t, t.ID, host, t.OpenedAt, closed, t.Severity)
}

// Incidents returns the incidents that overlap a period, newest first. T is gen.Tracked or gen.Incident.
func Incidents[T any](l Tx, host string, from, to stamp.Time) ([]T, error) {
	const query = "SELECT record FROM incidents WHERE host = ? AND opened <= ? AND (closed IS NULL OR closed >= ?) ORDER BY opened DESC"
	return records[T](l, query, host, to, from)
}

// Incident returns a list with the incident that has an id, or an empty one.
func (l Tx) Incident(host, id string) ([]gen.Tracked, error) {
	return records[gen.Tracked](l, "SELECT record FROM incidents WHERE host = ? AND id = ?", host, id)
}

// ForgetIncidents drops the closed incidents that ended before a time, or that are too many.
func (l Tx) ForgetIncidents(host string, before stamp.Time) error {
	return cmp.Or(l.exec("DELETE FROM incidents WHERE host = ? AND closed < ?", host, before),
		l.exec(`DELETE FROM incidents WHERE rowid IN (SELECT rowid FROM incidents WHERE host = ? AND closed IS NOT NULL
			ORDER BY severity, opened DESC LIMIT -1 OFFSET ?)`, host, limit.StoredIncidents))
}

// Queue adds an alert to an endpoint's outbox, unless it is there.
func (l Tx) Queue(host, endpoint string, a gen.Alert) error {
	return l.execJSON("INSERT OR IGNORE INTO outbox (host, endpoint, id, alert) VALUES (?, ?, ?, ?)", a, host, endpoint, a.ID)
}

// Dequeue removes an alert from an endpoint's outbox.
func (l Tx) Dequeue(endpoint, id string) error {
	return l.exec("DELETE FROM outbox WHERE endpoint = ? AND id = ?", endpoint, id)
}

// Outboxes returns the alerts of the wanted hosts that wait for each endpoint, oldest first.
func (l Tx) Outboxes(wanted func(host string) bool) (map[string][]gen.Alert, error) {
	rows, err := records[struct {
		Host, Endpoint string
		Alert          gen.Alert
	}](l, "SELECT json_object('Host', host, 'Endpoint', endpoint, 'Alert', json(alert)) FROM outbox ORDER BY seq")
	waiting := map[string][]gen.Alert{}
	for _, row := range rows {
		if wanted(row.Host) {
			waiting[row.Endpoint] = append(waiting[row.Endpoint], row.Alert)
		}
	}
	return waiting, err
}

// LastAlertedRecord returns the number of the last audit record that a host's watcher has turned into alerts. At first that is the log's
// last.
func (l Tx) LastAlertedRecord(host string) (seq int64, _ error) {
	const query = "SELECT coalesce((SELECT seq FROM announced WHERE host = ?), (SELECT max(seq) FROM audit), 0)"
	err := l.tx.QueryRowContext(l.ctx, query, host).Scan(&seq)
	return seq, err
}

// SetLastAlertedRecord records the number of the last audit record that a host's watcher has turned into alerts.
func (l Tx) SetLastAlertedRecord(host string, seq int64) error {
	return l.exec("INSERT OR REPLACE INTO announced VALUES (?, ?)", host, seq)
}
