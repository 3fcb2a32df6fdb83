package store

import (
	"database/sql"
	"fmt"

	"github.com/go-json-experiment/json"

	"guardian/gen"
	"guardian/internal/stamp"
)

// LastRecords returns the records of an event, from a time on, that are the last of their actions. They are in the log's order.
func (l Tx) LastRecords(event gen.AuditEvent, since stamp.Time) (records []gen.AuditRecord, _ error) {
	const query = `SELECT seq, record FROM audit WHERE event = ? AND time >= ? AND NOT EXISTS (
		SELECT 1 FROM audit AS later WHERE later.action = audit.action AND later.seq > audit.seq AND later.event != ?) ORDER BY seq`
	err := l.each(func(rows *sql.Rows) error {
		var (
			seq    int64
			text   []byte
			record gen.AuditRecord
		)
		if err := rows.Scan(&seq, &text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &record); err != nil || record.Seq != seq {
			return fmt.Errorf("%w: record %d has been altered", ErrBroken, seq)
		}
		records = append(records, record)
		return nil
	}, query, string(event), since, string(gen.AuditEventControl))
	return records, err
}
