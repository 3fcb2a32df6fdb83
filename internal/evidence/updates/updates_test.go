package updates

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/testkit"
)

func TestUpdates(t *testing.T) { testkit.Run(t, "Updates") }

const (
	aptList = `Listing...
libssl3/jammy-updates,jammy-security 3.0.2-0ubuntu1.15 amd64 [upgradable from: 3.0.2-0ubuntu1.14]
debian-security-support/stable 1:12+2024 all [upgradable from: 1:12+2023]
`
	dnfList = `
python3.11-libs.x86_64     3.11.7-1.el9_4.1     appstream
a-very-long-name-of-a-package.noarch
                           1:3.0.7-25.el9       baseos
Security: kernel-core-5.14.0-427.el9.x86_64 is an installed security update
Obsoleting Packages
grub2-tools.x86_64         1:2.06-80.el9        baseos
`
)

var _ = It("apt's updates count by their suite, and not by their name", func() {
	Expect(parseApt(aptList)).To(Equal([]string{"libssl3"}))
})

var _ = It("a fix counts below a newer build, and not once it is installed", func() {
	Expect(parseApt(`curl/noble-updates 8.5-3 amd64 [upgradable from: 8.5-1]
curl/noble-security 8.5-2 amd64
curl/noble,now 8.5-1 amd64 [installed,upgradable to: 8.5-3]

vim/noble-updates 9.1-3 amd64 [upgradable from: 9.1-2]
vim/now 9.1-2 amd64 [installed,upgradable to: 9.1-3]
vim/noble-security 9.1-1 amd64
`)).To(Equal([]string{"curl"}))
})

var _ = It("dnf's list may have broken lines and notes", func() {
	Expect(parseDnf(dnfList)).To(Equal([]string{"python3.11-libs", "a-very-long-name-of-a-package"}))
})

func FuzzLists(f *testing.F) {
	f.Add(aptList + dnfList)
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range append(parseApt(text), parseDnf(text)...) {
			if strings.ContainsAny(name, " \n") {
				t.Fatalf("%q is no name", name)
			}
		}
	})
}
