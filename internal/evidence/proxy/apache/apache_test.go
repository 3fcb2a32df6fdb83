package apache_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence/proxy"
	"guardian/internal/evidence/proxy/apache"
	"guardian/internal/evidence/proxy/proxytest"
	. "guardian/internal/testkit"
)

func TestApache(t *testing.T) { Run(t, "Apache") }

var reader = proxytest.Reader(apache.Read)

const sites = `
Define app 127.0.0.1:8000
<VirtualHost *:80>
	ServerName shop.example
	RewriteEngine on
	RewriteCond %{SERVER_NAME} =www.shop.example [OR]
	RewriteCond %{SERVER_NAME} =shop.example
	RewriteRule ^ https://%{SERVER_NAME}%{REQUEST_URI} [END,NE,R=permanent]
</VirtualHost>
<IfModule mod_ssl.c>
<VirtualHost *:443>
	ServerName https://Shop.example:443
	ServerAlias *.shop.example
	SSLEngine on
	SSLCertificateFile tls/shop.crt
	SSLCertificateKeyFile "/etc/ssl/shop.key"
	CustomLog ${APACHE_LOG_DIR}/shop.log combined
	ProxyPreserveHost On
	RewriteEngine On
	RewriteCond %{HTTP:Upgrade} websocket [NC]
	RewriteRule ^/?(.*) "ws://${app}/$1" [P,L]
	<Proxy "balancer://api">
		BalancerMember http://10.0.0.1:81 hcuri=/up?key=1
		BalancerMember http://10.0.0.2:81 status=+H
		BalancerMember http://10.0.0.3:81 status=D
	</Proxy>
	ProxyPass /api balancer://api/
	ProxyPass / \
		http://${app}/
	ProxyPass /late http://127.0.0.1:1/
	<Location /admin>
		ProxyPass unix:/run/admin.sock|http://localhost/
		Require valid-user
	</Location>
</VirtualHost>
</IfModule>
<IfModule !mod_ssl.c>
	Listen 1
</IfModule>
<Macro Blog $name>
<VirtualHost *:80>
	ServerName $name.example
	DocumentRoot /srv/${name}
	<FilesMatch \.php$>
		SetHandler "proxy:unix:/run/php/$name.sock|fcgi://localhost"
	</FilesMatch>
</VirtualHost>
</Macro>
Use Blog blog`

var debian = Files{
	"etc/apache2/envvars": "export APACHE_RUN_USER=www-data\nexport APACHE_LOG_DIR=/var/log/apache2$SUFFIX\n",
	"etc/apache2/apache2.conf": `User ${APACHE_RUN_USER}
ErrorLog ${APACHE_LOG_DIR}/error.log
IncludeOptional mods-enabled/*.load
IncludeOptional absent.conf
Include ports.conf
DirectoryIndex index.html index.php
<Directory />
	Require all denied
</Directory>
Include sites-enabled/`,
	"etc/apache2/ports.conf": "Listen 80\n<IfModule ssl_module>\nListen 443\n</IfModule>\n" +
		"<IfModule mod_gnutls.c>\nListen 2\n</IfModule>",
	"etc/apache2/mods-enabled/ssl.load":   "not read",
	"etc/apache2/sites-enabled/shop.conf": sites,
}

func FuzzRead(f *testing.F) {
	reader.Fuzz(f, "/etc/apache2/apache2.conf", proxy.Launch{}, "Listen 80\nListen 443\n"+sites)
}

var _ = Describe("The Apache reader", func() {
	It("reads Debian's layout", func() {
		found := reader.Read(debian)
		Expect(proxytest.Describe(found)).To(Equal(`
[shop.example] http://:80
  / fixed
[shop.example *.shop.example] https://:443
  / pattern http://127.0.0.1:8000 streams
  /admin http:///run/admin.sock restricted
  /api group=api http://10.0.0.1:81 http://10.0.0.2:81 (backup) check=/up
  / http://127.0.0.1:8000
  /late pattern http://127.0.0.1:1
[blog.example] http://:80
  / fastcgi:///run/php/blog.sock root=/srv/blog
  \.php$ pattern fastcgi:///run/php/blog.sock root=/srv/blog`))
		Expect(found.User).To(Equal("www-data"))
		Expect(found.ErrorLogs).To(Equal([]string{"/var/log/apache2/error.log"}))
		Expect(found.Sites[1].AccessLog).To(Equal("/var/log/apache2/shop.log"))
		Expect(found.Sites[1].Certificates).To(Equal([]gen.KeyPair{{Certificate: "/etc/apache2/tls/shop.crt", Key: "/etc/ssl/shop.key"}}))
	})

	It("reads the same however the files were saved", func() {
		for name, encode := range Encodings() {
			Expect(reader.Read(proxytest.Saved(debian, encode))).To(Equal(reader.Read(debian)), name)
		}
	})

	It("reads the main server of the official image", func() {
		files := Files{"usr/local/apache2/conf/httpd.conf": `Listen 127.0.0.1:8080
DocumentRoot htdocs
ErrorLog /proc/self/fd/2
<IfDefine APP>
ProxyPass /app http://app:3000/
</IfDefine>
ProxyPass /other http://${UNSET}/
<VirtualHost *:80>
</VirtualHost>`}
		found := reader.Read(files, "httpd-foreground", "-DAPP")
		Expect(proxytest.Describe(found)).To(HaveSuffix(`
[] http://127.0.0.1:8080
  /app http://app:3000 dropsHost
  /other dropsHost
  / root=/usr/local/apache2/htdocs
UNSUPPORTED: the backend at /usr/local/apache2/conf/httpd.conf:7`))
		Expect(found.Sites[0].Listens).To(BeEmpty(), "Apache does not listen on the virtual host's port")
		Expect(found.ErrorLogs).To(BeEmpty())
	})
})
