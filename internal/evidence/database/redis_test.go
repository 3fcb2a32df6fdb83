package database

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/probe/probetest"
	. "guardian/internal/testkit"
)

var _ = Describe("A login", func() {
	It("does not repeat a Redis that repeats the password", func(ctx context.Context) {
		server := probetest.Canned(strings.NewReader("-ERR unknown command 'AUTH', with args beginning with: 'sample-pass'\r\n"))
		_, err := OpenRedis(ctx, Login{Dial: server, Password: "sample-pass"})
		Expect(err).To(MatchError(Not(ContainSubstring("sample-pass"))))
	})

	It("does not take an answer without figures for a Redis that is well", func(ctx context.Context) {
		_, _, err := Must(OpenRedis(ctx, Login{Dial: probetest.Canned(strings.NewReader("+PONG\r\n$2\r\nhi\r\n"))})).Read(ctx)
		Expect(err).To(MatchError(ErrUnexpected))
	})

	DescribeTable("ends with its context", func(open func(context.Context, Login) (Conn, error)) {
		_, err := open(probetest.Soon(), Login{Dial: probetest.Mute(), User: "guardian", Password: "sample-pass"})
		Expect(err).To(HaveOccurred())
	}, Entry("PostgreSQL", OpenPostgres), Entry("MySQL", OpenMySQL), Entry("Redis", OpenRedis))
})

var _ = DescribeTable("A replica's status", func(row record, want gen.ReplicationLink) {
	want.Role, want.Peer = gen.ReplicationLinkRolePrimary, "db1:3306"
	Expect(mysqlPrimary(row)).To(Equal(want))
},
	Entry("in MySQL's words, less the delay that it is set to keep", record{
		"source_host": "db1", "source_port": "3306", "replica_io_running": "Yes", "replica_sql_running": "Yes",
		"seconds_behind_source": "70", "sql_delay": "60",
	}, gen.ReplicationLink{Up: true, LagSeconds: new(10.0)}),
	Entry("in MariaDB's, without the text of its error", record{
		"master_host": "db1", "master_port": "3306", "slave_io_running": "Yes", "slave_sql_running": "No",
		"last_sql_errno": "1062", "last_sql_error": "Duplicate entry 'secret'",
	}, gen.ReplicationLink{ErrorCode: new(int64(1062))}),
)

func FuzzRedis(f *testing.F) {
	f.Add("+PONG\r\n$74\r\nconnected_clients:2\r\ndb0:keys=1,expires=0\r\nslave0:ip=a,state=online\r\nrole:m\r\n$10\r\nid=1 a=b c\r\n")
	f.Add("-MISCONF\r\n$-1\r\n")
	f.Fuzz(func(t *testing.T, answers string) {
		conn, err := OpenRedis(t.Context(), Login{Dial: probetest.Canned(strings.NewReader(answers))})
		if err != nil {
			t.Fatal(err)
		}
		if report, _, err := conn.Read(t.Context()); err == nil {
			conn.AddDetails(t.Context(), &report)
			if report.Connections < 0 {
				t.Fatal("a negative count")
			}
		}
	})
}
