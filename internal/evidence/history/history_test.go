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
			got = e.Time.String() + " " + e.Subject + " " + e.What
		}
		Expect(got).To(Equal(want))
	},
	Entry(nil, "dpkg.log", "2026-03-01 07:00:00 upgrade libssl3:amd64 3.0.8-1 3.0.9-1\r\n",
		"2026-03-01T06:00:00.000Z libssl3 upgraded to 3.0.9-1"),
	Entry(nil, "dpkg.log.1", "2026-03-01 07:00:00 remove jq:amd64 1.6-2 <none>", "2026-03-01T06:00:00.000Z jq removed"),
	Entry(nil, "dpkg.log", "2026-03-01 07:00:00 status installed jq:amd64 1.6-2", ""),
	Entry(nil, "dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgrade: openssl-libs-1:3.0.7-25.el9.x86_64",
		"2026-03-01T07:00:00.000Z openssl-libs upgraded to 1:3.0.7-25.el9"),
	Entry(nil, "dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgraded: openssl-libs-1:3.0.7-24.el9.x86_64", ""),
	Entry(nil, "pacman.log", "[2026-03-01T07:00:00+0200] [ALPM] upgraded linux (6.7.1-1 -> 6.7.2-1)",
		"2026-03-01T05:00:00.000Z linux upgraded to 6.7.2-1"),
)

const dnf5Log = `2026-03-01T07:00:00+0000 [7] INFO RPM callback install start "glibc-0:2.41-3.fc42.x86_64" total 9
2026-03-01T07:00:01+0000 [7] INFO RPM callback install stop "glibc-0:2.41-3.fc42.x86_64" amount 1 total 1
2026-03-01T07:00:01+0000 [7] INFO RPM callback install stop "nmap-ncat-4:7.92-1.fc42.x86_64" amount 1 total 1
2026-03-01T07:00:02+0000 [7] INFO RPM callback stop post-install scriptlet "glibc-0:2.41-3.fc42.x86_64" return code 0
2026-03-01T07:00:02+0000 [7] INFO RPM callback uninstall stop "glibc-0:2.41-1.fc42.x86_64" amount 1 total 1
2026-03-01T08:00:00+0000 [9] INFO RPM callback uninstall stop "nmap-ncat-4:7.92-1.fc42.x86_64" amount 1 total 1
`

var _ = It("The log of dnf 5 has one change for an upgrade", func() {
	var got []string
	for _, e := range parsePackages("dnf5.log", dnf5Log, time.UTC) {
		got = append(got, e.Subject+" "+e.What)
	}
	Expect(got).To(Equal([]string{"glibc changed from 2.41-1.fc42 to 2.41-3.fc42", "nmap-ncat installed 4:7.92-1.fc42", "nmap-ncat removed"}))
})

func FuzzPackage(f *testing.F) {
	f.Add("dnf.rpm.log", "2026-03-01T07:00:00+0000 SUBDEBUG Upgrade: a-1-2.noarch")
	f.Add("dnf5.log", dnf5Log)
	f.Fuzz(func(t *testing.T, file, text string) {
		for _, e := range parsePackages(file, text, time.UTC) {
			if e.Time.IsZero() || e.What == "" {
				t.Fatalf("%+v is no change", e)
			}
		}
	})
}
