package store_test

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/store"
	. "guardian/internal/testkit"
)

var _ = Describe("A store that a release has written", func() {
	fixtures := Must(filepath.Glob(InRepository("testdata/stores/v*.sql")))
	column := func(db *sql.DB, query string) (values []string) {
		rows := Must(db.Query(query))
		defer func() { Expect(rows.Close()).To(Succeed()) }()
		for rows.Next() {
			var value string
			Expect(rows.Scan(&value)).To(Succeed())
			values = append(values, value)
		}
		Expect(rows.Err()).To(Succeed())
		return values
	}
	restored := func(fixture string) (*sql.DB, *store.Audit) {
		audit := &store.Audit{Path: Tree(nil) + "/guardian.db"}
		db := Must(sql.Open("sqlite", audit.Path))
		DeferCleanup(db.Close)
		DeferCleanup(audit.Close)
		Must(db.Exec(Read(fixture)))
		return db, audit
	}

	for _, fixture := range fixtures {
		It("keeps every value of "+filepath.Base(fixture), func(ctx context.Context) {
			db, audit := restored(fixture)
			before := map[string][]string{} // by the query that gives a table's rows
			for _, table := range column(db, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'") {
				columns := column(db, "SELECT name FROM pragma_table_info('"+table+"')")
				query := fmt.Sprintf("SELECT json_array(%s) FROM %s ORDER BY 1", strings.Join(columns, ", "), table)
				before[query] = column(db, query)
			}
			Expect(before).To(ContainElement(Not(BeEmpty())))
			Expect(audit.Write(ctx, store.Routine, func(l store.Tx) error {
				_, err := l.Verify("")
				return err
			})).To(Succeed())
			Expect(column(db, "PRAGMA user_version")).
				To(HaveExactElements(fmt.Sprint(len(fixtures))), "each format version needs a filled store in testdata/stores")
			for query, rows := range before {
				Expect(column(db, query)).To(Equal(rows), query)
			}
		})
	}

	It("has records of version 3 that still read as what they were", func(ctx context.Context) {
		_, audit := restored(InRepository("testdata/stores/v3.sql"))
		Expect(audit.Read(ctx, func(l store.Tx) error {
			Expect(store.Incidents[gen.Tracked](l, "local", newYear("2000"), newYear("9000"))).
				To(ContainElement(And(HaveField("Subject.Name", "redis-server.service"), HaveField("Remediation.Waiting", Not(BeNil())))))
			Expect(l.Outboxes(func(string) bool { return true })).
				To(HaveKeyWithValue("chat", ContainElement(HaveField("Event", gen.IncidentEventApproval))))
			Expect(l.Tokens()).To(ContainElement(And(HaveField("Name", "bot"), HaveField("Role", gen.RoleAgent))))
			Expect(l.Steps("vmbawqphnj65", 10)).To(HaveExactElements(HaveField("Tool", "lookup")))
			Expect(l.Run("vmbawqphnj65")).To(HaveField("AgentID", "bot"))
			Expect(l.Trust("bot")).To(ContainElement(HaveField("Delta", BeNumerically("<", 0))))
			return nil
		})).To(Succeed())
	})
})
