package history

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestHistory(t *testing.T) { Run(t, "History") }

var _ = DescribeTable("A package manager's line",
	func(file, line, want string) {
		got := ""
		if e, ok := parsePackage(file, line, time.FixedZone("east", 3600)); ok {
			got = e.Time + " " + e.Subject + " " + e.What
		}
		Expect(got).To(Equal(want))
	},
	Entry(nil, "dpkg.log", "2026-03-01 07:00:00 upgrade libssl3:amd64 3.0.8-1 3.0.9-1\r\n", "2026-03-01T06:00:00.000Z libssl3 upgraded to 3.0.9-1"),
	Entry(nil, "dpkg.log.1", "2026-03-01 07:00:00 remove jq:amd64 1.6-2 <none>", "2026-03-01T06:00:00.000Z jq removed"),
	Entry(nil, "dpkg.log", "2026-03-01 07:00:00 status installed jq:amd64 1.6-2", ""),
	Entry(nil, "dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgrade: openssl-libs-1:3.0.7-25.el9.x86_64", "2026-03-01T07:00:00.000Z openssl-libs upgraded to 1:3.0.7-25.el9"),
	Entry(nil, "dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgraded: openssl-libs-1:3.0.7-24.el9.x86_64", ""),
	Entry(nil, "pacman.log", "[2026-03-01T07:00:00+0200] [ALPM] upgraded linux (6.7.1-1 -> 6.7.2-1)", "2026-03-01T05:00:00.000Z linux upgraded to 6.7.2-1"),
)

func FuzzPackage(f *testing.F) {
	f.Add("dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgrade: a-1-2.noarch")
	f.Fuzz(func(t *testing.T, file, line string) {
		if e, ok := parsePackage(file, line, time.UTC); ok && (e.Time == "" || e.What == "") {
			t.Fatalf("%+v is no change", e)
		}
	})
}
