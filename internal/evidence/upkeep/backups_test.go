package upkeep

import (
	"context"
	"os"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

func TestUpkeep(t *testing.T) { testkit.Run(t, "Upkeep") }

var _ = DescribeTable("Two names are of one series",
	func(a, b string, same bool) {
		inOneSeries := seriesOf(a) == seriesOf(b)
		Expect(inOneSeries).To(Equal(same))
	},
	Entry(nil, "db-2026-03-01T03:00.sql", "db-2026-02-28T03:01.sql", true),
	Entry(nil, "db_2026-03-01_03h00m.Sunday.sql.gz", "db_2026-02-28_03h00m.Saturday.sql.gz", true),
	Entry(nil, "db.sql.gz", "db.sql.2.gz", true),
	Entry(nil, "db-01-Mar-2026.sql", "db-28-Feb-2026.sql", true),
	Entry(nil, "db1-20260301.sql", "db2-20260301.sql", false),
	Entry(nil, "shop-20260301.sql", "shop-20260301.tar", false),
)

var _ = It("A directory that holds only a job's log has no backup", func(ctx context.Context) {
	root := testkit.Tree(testkit.Files{"dump.log": strings.Repeat("pg_dump: error\n", 99)})
	state := func(path string) gen.BackupReportState {
		found := Backups(ctx, &evidence.Files{Target: target.Local{}}, []config.Backup{{Path: path, MaxAge: time.Hour}})
		return classify.JudgeBackup(found[0], time.Now().Add(10*time.Minute), gen.DefaultThresholds()).State
	}
	Expect(state(root)).To(Equal(gen.BackupReportStateMissing))
	Expect(state(root + "/dump.log")).To(Equal(gen.BackupReportStateOK))
})

// Each file is its name, its bytes and its age in hours.
var _ = DescribeTable("A backup on disk",
	func(pattern string, want gen.BackupReportState, bytes int, files ...string) {
		root := testkit.Tree(testkit.Files{})
		for _, file := range files {
			fields := strings.Fields(file)
			testkit.Write(root, testkit.Files{fields[0]: strings.Repeat("x", testkit.Must(strconv.Atoi(fields[1])))})
			written := time.Now().Add(-testkit.Must(time.ParseDuration(fields[2] + "h")))
			for name := fields[0]; name != "."; name = path.Dir(name) {
				Expect(os.Chtimes(root+"/"+name, written, written)).To(Succeed())
			}
		}
		found := Backups(context.Background(), &evidence.Files{Target: target.Local{}},
			[]config.Backup{{Path: root + pattern, MaxAge: 26 * time.Hour}})
		verdict := classify.JudgeBackup(found[0], time.Now(), gen.DefaultThresholds())
		Expect(verdict.State).To(Equal(want))
		Expect(verdict.Bytes).To(HaveValue(BeEquivalentTo(bytes)))
	},
	Entry("is one file that is written over", "/db.gz", gen.BackupReportStateTooSmall, 20, "db.gz 20 3"),
	Entry("is a pattern", "/db-*", gen.BackupReportStateTooSmall, 900, "db-1.sql 9000 27", "db-2.sql 900 3", "other 9000 1"),
	Entry("is not kept fresh by its log", "", gen.BackupReportStateStale, 9000, "db-1.sql 9000 50", "dump.log 90 3"),
	Entry("is dated directories", "", gen.BackupReportStateTooSmall, 30,
		"2026-02-28/a/b 9000 27", "2026-03-01/a/b 20 3", "2026-03-01/c 10 3"),
	Entry("is a pattern of dated directories", "/20*", gen.BackupReportStateOK, 8000, "2026-02-28/db 9000 27", "2026-03-01/db 8000 3"),
	Entry("has its date in the middle", "/*/db", gen.BackupReportStateTooSmall, 20, "2026-02-28/db 9000 27", "2026-03-01/db 20 3"),
	Entry("has a directory for each database", "", gen.BackupReportStateTooSmall, 400,
		"shop/20260228.sql 9000 27", "shop/20260301.sql 400 3", "blog/20260228.sql 500 27", "blog/20260301.sql 500 2"),
	Entry("is a repository", "", gen.BackupReportStateOK, 300,
		"config 100 900", "data/0a/f 9000 27", "data/0b/e 30 4", "snapshots/ab 300 3"),
)
