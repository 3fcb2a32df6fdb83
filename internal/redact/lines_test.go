package redact_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/redact"
)

var _ = Describe("The lines of a config", func() {
	DescribeTable("lose a value and keep their numbers",
		func(text string) {
			lines := redact.ConfigLines(text + "\nlast line\n")
			Expect(strings.Join(lines, "\n")).NotTo(ContainSubstring("hush"))
			Expect(lines).To(HaveLen(strings.Count(text, "\n") + 2))
			Expect(lines[len(lines)-1]).To(Equal("last line"))
		},
		Entry(nil, "Environment=A=hush \\\n# a comment\n  \"B=hush hush\""),
		Entry(nil, "#Environment=A=hush\r"),
		Entry(nil, "ExecStart=/bin/app --password \\\n  hush"),
		Entry(nil, "environment=\n  A=\"hush\",\n  B=\"hush\""),
		Entry(nil, "env[MODE] = hush"),
		Entry(nil, "tls {\n\tdns cloudflare hush\n}"),
		Entry(nil, "\theader_up X-Api-Key hush"),
		Entry(nil, "RequestHeader set X-Api-Key hush"),
		Entry(nil, "  http-request set-header X-Auth-Token hush"),
		Entry(nil, `proxy_set_header Authorization "Token hush";`),
		Entry(nil, `if ($http_x_api_key != "hush") { return 403; }`),
		Entry(nil, "location / { secure_link_secret hush; }"),
		Entry(nil, "  set $api_key hush;"),
		Entry(nil, "# requirepass hush"),
		Entry(nil, "tls-key-file-pass hush"),
		Entry(nil, "  environment:\n    A: hush\n\n# B: hush\n    C: |\n      x: hush\n      hush"),
		Entry(nil, "  environment:\n  - A=hush\n  - \"B=hush\""),
		Entry(nil, "  environment: {A: hush,\n    B: hush}"),
		Entry(nil, "x-shop-env: &shop\n  A: hush"),
		Entry(nil, "<password>\nhush\nhush\n</password>"),
	)

	DescribeTable("keep what explains a route",
		func(text string) { Expect(strings.Join(redact.ConfigLines(text), "\n")).To(Equal(text)) },
		Entry(nil, "location /api {\n  proxy_pass http://127.0.0.1:3000;\n  fastcgi_pass unix:/run/php.sock;\n}"),
		Entry(nil, "ssl_certificate_key /etc/ssl/a.key;\nserver_tokens off;"),
		Entry(nil, "web:\n  environment:\n    MODE:\n  image: shop:2"),
		Entry(nil, "proxy_set_header Authorization $http_authorization;\ndns cloudflare {env.CF_TOKEN}"),
	)

	It("keep the names of variables", func() {
		Expect(redact.ConfigLines("Environment=PORT=80\nenvironment:\n  MODE: a")).To(
			HaveExactElements("Environment=PORT="+redact.Mark, "environment:", "  MODE: "+redact.Mark))
	})
})

func FuzzConfigLines(f *testing.F) {
	f.Add("Environment=A=b \\\n c\nenvironment:\n - A=b\n\x1b]x\n\apassword x\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = "first\n" + text + "\nlast"
		if got, want := len(redact.ConfigLines(text)), strings.Count(text, "\n")+1; got != want {
			t.Fatalf("%d lines became %d", want, got)
		}
	})
}
