package config_test

import (
	"path"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/config"
)

var _ = DescribeTable("A permission's glob",
	func(glob, name string, want bool) { Expect(config.Covers([]string{glob}, name)).To(Equal(want)) },
	Entry("covers what it names", "/etc/nginx/nginx.conf", "/etc/nginx/nginx.conf", true),
	Entry("covers all below a directory", "/etc/nginx/", "/etc/nginx/conf.d/a.conf", true),
	Entry("covers no name that only starts alike", "/etc/nginx", "/etc/nginx2/a.conf", false),
	Entry("covers nothing above it", "/etc/nginx/*", "/etc/nginx", false),
	Entry("keeps * within a name", "/etc/*.conf", "/etc/nginx/a.conf", false),
	Entry("takes ** for several directories", "/srv/**/*.conf", "/srv/a/b/c.conf", true),
	Entry("takes ** for none", "/srv/**/*.conf", "/srv/c.conf", true),
	Entry("still matches what follows **", "/srv/**/*.conf", "/srv/a/b/.env", false),
	Entry("covers no path that climbs out", "/etc/nginx", "/etc/nginx/../shadow", false),
	Entry("covers no relative path", "/**", "etc", false),
)

func FuzzCovers(f *testing.F) {
	f.Add("/**/a*/[b-c]", "/srv/in/a/b")
	f.Fuzz(func(t *testing.T, rest, name string) {
		if config.Covers([]string{"/srv/in/" + rest}, name) && !strings.HasPrefix(path.Clean(name)+"/", "/srv/in/") {
			t.Errorf("%q leads out of its directory, to %q", rest, name)
		}
	})
}
