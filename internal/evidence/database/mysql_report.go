package database

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/measure"
)

const (
	// mysqlStart is when the server started. The uptime is counted to the start of the same statement, so it never varies.
	mysqlStart = `SELECT CAST(UNIX_TIMESTAMP() - variable_value AS SIGNED) AS started
		FROM SCHEMA.global_status WHERE variable_name = 'Uptime'`
	mysqlSettings = `SELECT @@version AS version, CURRENT_USER() AS user, @@max_connections AS max_connections, @@read_only AS read_only,
		@@innodb_buffer_pool_size AS pool, @@innodb_flush_log_at_trx_commit AS flush, @@log_bin AS log_bin`
	mysqlStatus = `SHOW GLOBAL STATUS WHERE variable_name IN
		('Threads_connected', 'Innodb_buffer_pool_read_requests', 'Innodb_buffer_pool_reads', 'wsrep_ready', 'wsrep_provider_name')`
)

var mysqlSizes = `SELECT SUBSTRING_INDEX(name, '/', 1) AS name, SUM(file_size) AS bytes FROM information_schema.TABLE
		WHERE name LIKE '%/%' AND name NOT LIKE 'mysql/%' AND name NOT LIKE 'sys/%' GROUP BY 1 ORDER BY 2 DESC` +
	sqlLimit(limit.MysqlSchemaSizes)

func sqlLimit(rows int) string { return " LIMIT " + strconv.Itoa(rows) }

// Read returns the server's figures and sessions. A login without the PROCESS privilege is shown only its own sessions, and
// the report says so.
func (m *MySQL) Read(ctx context.Context) (report gen.DatabaseReport, reply gen.Reply, err error) {
	lockWait := fmt.Sprintf("SET SESSION lock_wait_timeout = %d, ", limit.DatabaseLockTimeout/time.Second)
	forMariaDB := fmt.Sprintf("max_statement_time = %d", limit.DatabaseStatementTimeout/time.Second)
	forMySQL := fmt.Sprintf("max_execution_time = %d", limit.DatabaseStatementTimeout/time.Millisecond)
	if _, err = m.query(ctx, lockWait+forMariaDB, lockWait+forMySQL); err != nil {
		return report, reply, err
	}
	if _, err = m.query(ctx, "SET SESSION TRANSACTION READ ONLY"); err != nil {
		return report, reply, err
	}
	if reply, err = m.readFigures(ctx, &report); err != nil {
		return report, reply, err
	}
	return report, reply, m.readSessions(ctx, &report)
}

func (m *MySQL) readFigures(ctx context.Context, report *gen.DatabaseReport) (gen.Reply, error) {
	settings, err := m.query(ctx, mysqlSettings)
	if err != nil || len(settings) != 1 {
		return gen.Reply{}, cmp.Or(err, ErrUnexpected)
	}
	rows, err := m.query(ctx, mysqlStatus)
	if err != nil {
		return gen.Reply{}, err
	}
	set := settings[0]
	status := record{}
	for _, row := range rows {
		status[strings.ToLower(row["variable_name"])] = row["value"]
	}
	report.Version, _, _ = strings.Cut(set["version"], "-")
	report.User = set["user"]
	report.ReadOnly = set["read_only"] != "0" && set["read_only"] != "OFF"
	report.Connections = max(0, status.number("threads_connected")-1) // less Guardian's own
	report.MaxConnections = set.number("max_connections")
	requests := status.number("innodb_buffer_pool_read_requests")
	report.Memory = &gen.DatabaseMemory{
		CacheBytes:      new(set.number("pool")),
		CacheHitPercent: measure.OneDecimal(measure.Percent(max(0, requests-status.number("innodb_buffer_pool_reads")), requests)),
	}
	report.Persistence = &gen.DatabasePersistence{Settings: "innodb_flush_log_at_trx_commit " + set["flush"] + ", log_bin " + set["log_bin"]}

	grants, _ := m.query(ctx, "SHOW GRANTS") // it fails under skip-grant-tables, and then doctor prints a grant too many
	report.MayCancel = slices.ContainsFunc(grants, allowsKill)
	reply := answered
	if status["wsrep_provider_name"] != "" && status["wsrep_ready"] == "OFF" {
		reply.Refusal, reply.Said = gen.ReplyRefusalLoading, "its Galera node is not ready"
	}
	return reply, nil
}

// allowsKill reports whether a row of SHOW GRANTS has a privilege that stops other users' sessions.
func allowsKill(grant record) bool {
	for _, line := range grant {
		privileges, _, global := strings.Cut(strings.TrimPrefix(line, "GRANT "), " ON *.* ")
		for privilege := range strings.SplitSeq(privileges, ",") {
			if global && slices.Contains([]string{"ALL PRIVILEGES", "SUPER", "CONNECTION ADMIN", "CONNECTION_ADMIN"}, strings.TrimSpace(privilege)) {
				return true
			}
		}
	}
	return false
}

// started returns when the server started. As a part of a session's identity, that tells it from one with the same number
// after a restart.
func (m *MySQL) started(ctx context.Context) (string, error) {
	in := func(schema string) string { return strings.Replace(mysqlStart, "SCHEMA", schema, 1) }
	rows, err := m.query(ctx, in("information_schema"), in("performance_schema"))
	if err != nil || len(rows) != 1 {
		return "", cmp.Or(err, ErrUnexpected)
	}
	return rows[0]["started"], nil
}

// AddDetails adds replication and sizes. The sizes are those of InnoDB's files, which are read without opening a table.
func (m *MySQL) AddDetails(ctx context.Context, report *gen.DatabaseReport) {
	primaries, err := m.query(ctx, "SHOW ALL SLAVES STATUS", "SHOW REPLICA STATUS", "SHOW SLAVE STATUS")
	if err != nil {
		noteUnseen(report, gen.DatabaseReportUnseenPartReplication, evidence.GapOf(err))
	}
	for _, primary := range primaries {
		report.Replication = append(report.Replication, mysqlPrimary(primary))
	}

	ctx, cancel := context.WithTimeout(ctx, limit.DatabaseSizesTimeout)
	defer cancel()
	in := func(table string) string { return strings.Replace(mysqlSizes, "TABLE", table, 1) }
	sizes, err := m.query(ctx, in("innodb_sys_tablespaces"), in("innodb_tablespaces"))
	// MariaDB gives no rows, and no error, to a login without PROCESS.
	withoutProcess := gen.DatabaseReportUnseen{Part: gen.DatabaseReportUnseenPartSessions, Gap: gen.GapDenied}
	if err == nil && slices.Contains(report.Unseen, withoutProcess) {
		err = fs.ErrPermission
	}
	if err != nil {
		noteUnseen(report, gen.DatabaseReportUnseenPartSizes, evidence.GapOf(err))
	}
	for _, size := range sizes {
		report.Sizes = append(report.Sizes, gen.DatabaseSize{Name: size["name"], Bytes: new(size.number("bytes"))})
	}
}

// mysqlPrimary reads a row of the replica's status, in its old or its new words.
func mysqlPrimary(row record) gen.ReplicationLink {
	status := record{}
	newWords := strings.NewReplacer("master", "source", "slave", "replica")
	for name, value := range row {
		status[newWords.Replace(name)] = value
	}
	link := gen.ReplicationLink{
		Role: gen.ReplicationLinkRolePrimary, Peer: net.JoinHostPort(status["source_host"], status["source_port"]),
		Up: status["replica_io_running"] == "Yes" && status["replica_sql_running"] == "Yes",
	}
	if status["seconds_behind_source"] != "" {
		link.LagSeconds = new(float64(max(0, status.number("seconds_behind_source")-status.number("sql_delay"))))
	}
	if code := cmp.Or(status.number("last_sql_errno"), status.number("last_io_errno")); code != 0 {
		link.ErrorCode = &code
	}
	return link
}
