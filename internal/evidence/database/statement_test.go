package database

import (
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestDatabase(t *testing.T) { Run(t, "Database") }

var _ = DescribeTable("A statement without its literals",
	func(d dialect, statement, want string) { Expect(withoutLiterals(statement, d)).To(Equal(want)) },
	Entry("keeps names and parameters", postgresSQL, `SELECT "t1".a2 FROM t1 WHERE b = $1`, `SELECT "t1".a2 FROM t1 WHERE b = $1`),
	Entry("loses strings and numbers", postgresSQL, "update t set a = 'it''s', b = -1.5e+10, c = .5, d = 0xFF",
		"update t set a = ?, b = -?, c = ?, d = ?"),
	Entry("shortens a list", mysqlSQL, "select a from t where b in (1, 2,3, 'x')", "select a from t where b in (?, …)"),
	Entry("loses dollar quotes", postgresSQL, "select $$a'b$$, $x$ $$ c $x$ from a$b$", "select ?, ? from a$b$"),
	Entry("loses nested comments", postgresSQL, "select /* a /* b */ c' */ x -- d\rfrom t", "select x from t"),
	Entry("keeps an operator that is a comment elsewhere", postgresSQL, "select a # b", "select a # b"),
	Entry("loses MySQL's comments", mysqlSQL, "select /*!40001 SQL_NO_CACHE */ a # b\rc\n-- d\nfrom `t'`", "select a from `t'`"),
	Entry("takes two minus signs for arithmetic in MySQL", mysqlSQL, "select a--'b\nc'", "select a--?"),
	Entry("takes double quotes for a string in MySQL", mysqlSQL, `select "a" from t`, "select ? from t"),
	Entry("goes on after a backslash that ends no string either way", mysqlSQL, `select 'a\nb' from t`, "select ? from t"),
	Entry("stops where a setting decides the end of a string", postgresSQL, `select 'a\', 'b' from t`, "select ?…"),
	Entry("stops at a string in a comment that MySQL runs", mysqlSQL, "select /*! 'a*/b' */", "select …"),
	Entry("may be cut off in a string", postgresSQL, "insert into t values ('abc", "insert into t values (?"),
	Entry("may be cut off in a dollar quote", postgresSQL, "do $a$ abc $a", "do ?"),
)

// spellings give each way in which a client can write a value into a statement.
func spellings(value string, d dialect) []string {
	doubled := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	escaped := strings.NewReplacer(`\`, `\\`, `'`, `\'`, `"`, `\"`).Replace(value)
	line := strings.NewReplacer("\n", "", "\r", "").Replace(value)
	comment := "/* " + strings.ReplaceAll(value, "*", "") + " */"
	all := []string{doubled, "'" + escaped + "'", "-- " + line + "\n", comment}
	if d == mysqlSQL {
		return append(all, `"`+escaped+`"`, "#"+line+"\n", "/*!50000 "+doubled+" */", "_utf8"+doubled)
	}
	all = append(all, "E'"+escaped+"'", "/* "+comment+" secret */", "$$"+strings.ReplaceAll(value, "$", "")+"$$")
	if !strings.Contains(value, "$é") {
		all = append(all, "$é$"+value+"$é$")
	}
	return all
}

func FuzzWithoutLiterals(f *testing.F) {
	for _, seed := range []string{"", `'`, `\`, `\'`, `"`, "$$", "*/", "/*", "--", "\n", "`", "\xff"} {
		f.Add(seed, seed, uint16(1000))
	}
	f.Fuzz(func(t *testing.T, first, second string, cut uint16) {
		if len(first)+len(second) > 200 || !utf8.ValidString(first+" "+second) {
			withoutLiterals(first+second, postgresSQL)
			return
		}
		for _, d := range []dialect{postgresSQL, mysqlSQL} {
			withoutLiterals(first+second, d) // any text must end, and without a panic
			for _, a := range spellings("secret"+first+"secret"+second, d) {
				for _, b := range spellings("secret"+second+"secret", d) {
					statement := "update t set a = " + a + " , n = 4711, b = " + b + " where c"
					statement = statement[:min(int(cut), len(statement))]
					if shown := withoutLiterals(statement, d); strings.Contains(shown, "sec") || strings.Contains(shown, "47") {
						t.Fatalf("%q is shown as %q", statement, shown)
					}
				}
			}
		}
	})
}
