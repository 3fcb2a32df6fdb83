package setup

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A workload's config test",
	func(command []string, want string) {
		test, has := ConfigTestOf(Launch{Command: command, Environment: []string{"CONFIG=/etc/h.cfg", "EXTRA=-S /run/m.sock"}})
		Expect(strings.Join(test.Command, "|")).To(Equal(want))
		Expect(has).To(Equal(want != ""))
	},
	Entry("keeps nginx's own config", []string{"/opt/nginx", "-c", "/a.conf", "-g", "daemon off;"}, "/opt/nginx|-t|-c|/a.conf|-g|daemon off;"),
	Entry("looks behind an entry point", []string{"/docker-entrypoint.sh", "nginx"}, "nginx|-t"),
	Entry("looks into a script", []string{"sh", "-c", "nginx -t && exec nginx -c /a.conf"}, "nginx|-t|-c|/a.conf"),
	Entry("expands a unit's variables", []string{"haproxy", "-f", "$CONFIG", "$EXTRA"}, "haproxy|-c|-f|/etc/h.cfg|-S|/run/m.sock"),
	Entry("never has apachectl start", []string{"/usr/sbin/apachectl", "start"}, "/usr/sbin/apachectl|-t"),
	Entry("never has httpd start", []string{"httpd", "-f", "/a.conf", "-k", "start"}, "httpd|-t|-f|/a.conf"),
	Entry("knows the Apache image", []string{"httpd-foreground"}, "httpd|-t"),
	Entry("gives Caddy only the flags of validate", []string{"caddy", "run", "--environ", "--config=/C"}, "caddy|validate|--config|/C"),
	Entry("is none for a Caddy that resumes", []string{"caddy", "run", "--resume", "--config", "/C"}, ""),
	Entry("knows a PHP-FPM with a version", []string{"php-fpm8.2", "-y", "/f.conf"}, "php-fpm8.2|-t|-y|/f.conf"),
	Entry("knows sshd", []string{"/usr/sbin/sshd", "-D"}, "/usr/sbin/sshd|-t|-D"),
	Entry("is none for another program", []string{"redis-server", "/r.conf"}, ""),
)
