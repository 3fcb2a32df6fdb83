package action

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "guardian/internal/testkit"
)

func TestAction(t *testing.T) { Run(t, "Actions") }

// Only names are judged here. What deletes is tried in the lab host.
var _ = Describe("A directory to empty", func() {
	actor := Actor{Own: []string{"/srv/state/guardian/guardian.db", ""}}

	It("is refused if it is a system path, or holds Guardian's own files", func() {
		for _, dir := range []string{
			"/", "/etc", "/etc/nginx/conf.d", "/usr/local/bin", "/boot/efi", "/var", "/var/log", "/var/cache", "/var/lib/redis",
			"/var/lib/postgresql/15/main",
			"/var/lib/docker/overlay2", "/var/log/journal/a", "/home/me", "/home/me/.ssh", "/root", "/tmp", "/run/a", "/srv/state",
			"/srv/a/../../etc", "cache",
		} {
			Expect(actor.forbidden(dir)).To(BeTrue(), dir)
		}
	})

	It("may be an application's own", func() {
		for _, dir := range []string{"/var/cache/nginx", "/var/lib/shop/cache", "/home/me/.cache/shop", "/srv/state-cache", "/etcetera",
			"/var/lib/docker/volumes/a/_data/tmp"} {
			Expect(actor.forbidden(dir)).To(BeFalse(), dir)
		}
	})
})
