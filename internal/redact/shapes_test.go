package redact_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
	"pgregory.net/rapid"

	"guardian/internal/redact"
	"guardian/internal/redact/redacttest"
)

var _ = Describe("A secret in a known shape", func() {
	for _, shape := range redacttest.Shapes {
		It("is hidden in "+shape, func() {
			for _, secret := range []string{"Zq9wXk31", "Zqwxkvvj", "Zq9@w:X/k+31="} {
				for _, frame := range []string{"§", "2026-01-31 09:30:00 ERROR request failed: § (retrying)"} {
					line := strings.ReplaceAll(frame, "§", strings.ReplaceAll(shape, "§", secret))
					Expect(redact.Text(line)).To(And(ContainSubstring(redact.Mark), Not(MatchRegexp(`Zq|k31|\+31|vvj`))), line)
				}
			}
		})
	}

	DescribeTable("is hidden in a form that allows only some characters",
		func(line string) { Expect(redact.Text(line)).NotTo(ContainSubstring("Zq9")) },
		Entry(nil, "next=postgres%3A%2F%2Fapp%3AZq9wXk31%40db%2Fshop"),
		Entry(nil, "header Basic YXBwOZq9wXk31A=="),
		Entry(nil, "admin:$2y$10$Zq9wXk31Zq9wXk31Zq9wXk31Zq9wXk31"),
		Entry(nil, "stored SCRAM-SHA-256$4096:Zq9wXk31Zq9wXk31==$abc:def"),
		Entry(nil, "> AUTH Zq9wXk31"),
		Entry(nil, "GET https://hc-ping.com/Zq9wXk31-0000"),
		Entry(nil, "key is base64:Zq9"+strings.Repeat("A", 40)+"="),
	)

	DescribeTable("leaves the rest of its line",
		func(line, want string) { Expect(redact.Text(line)).To(Equal(want)) },
		Entry(nil, "dsn app:hush@tcp(127.0.0.1:3306)/shop", "dsn app:[REDACTED]@tcp(127.0.0.1:3306)/shop"),
		Entry(nil, "GET /maps?key=abcdef12&zoom=3 HTTP/1.1", "GET /maps?key=[REDACTED]&zoom=3 HTTP/1.1"),
		Entry(nil, `{"cookie":"a=1; b=2","status":500}`, `{"cookie":[REDACTED],"status":500}`),
		Entry(nil, "<user>app</user><password>hush</password>", "<user>app</user><password>[REDACTED]</password>"),
		Entry(nil, "define('DB_PASSWORD', 'hush'); define('DB_HOST', 'db');", "define('DB_PASSWORD', [REDACTED]); define('DB_HOST', 'db');"),
		Entry(nil, `[{"name":"API_TOKEN","value":"hush"},{"name":"PORT","value":"80"}]`,
			`[{"name":"API_TOKEN","value":[REDACTED]},{"name":"PORT","value":"80"}]`),
	)
})

var _ = DescribeTable("A line that only looks like a secret is kept",
	func(text string) { Expect(redact.Text(text)).To(Equal(text)) },
	Entry(nil, `FATAL: password authentication failed for user "shop"`),
	Entry(nil, "Access denied for user 'a'@'b' (using password: NO)"),
	Entry(nil, "Failed password for root from 203.0.113.5 port 22"),
	Entry(nil, "refresh token: expired"),
	Entry(nil, "GET https://example.com:8443/a/b?page=2&code=404 took 3ms"),
	Entry(nil, "ssh -p 2222 me@example.com; mkdir -p /srv; task-runner-for-the-nightly-backups"),
	Entry(nil, "cannot open /etc/passwd: No such file or directory"),
	Entry(nil, "ssl_certificate_key /etc/ssl/site.key;\n\tkeyboard=us monkey=1"),
	Entry(nil, `SyntaxError: Unexpected token 'export'`),
	Entry(nil, `ERROR: column "password" of relation "users" does not exist`),
	Entry(nil, `missing settings: ['DB_PASSWORD', 'DB_HOST', 'DB_NAME']`),
	Entry(nil, "pulling nginx:1.27@sha256:4c0fdaa8b6341bfdeca5f18f7837462c80cff90527ee35ef185571e1c327beac"),
	Entry(nil, "Started docker-4c0fdaa8b6341bfdeca5f18f7837462c80cff90527ee35ef185571e1c327beac.scope"),
	Entry(nil, "cloning git@example.com:shop/app.git at 9fceb02d0ae598e95dc970b74767f19372d61af8"),
	Entry(nil, "Reached target Basic System. Basic authentication is off."),
	Entry(nil, "ERR AUTH <password> called without any password configured"),
	Entry(nil, "connect() failed (111: Connection refused) while connecting to upstream, upstream: \"http://127.0.0.1:3000/\""),
	Entry(nil, "mailto:ops@example.com, to=<a@example.com>, relay=mx.example.com[203.0.113.5]:25"),
	Entry(nil, "INSERT INTO users (name, password) VALUES ($1, $2)"),
	Entry(nil, "request 6f1ed002-ab5b-4c0f-9a3e-1f0c2d3e4f50 at org.hibernate.internal.SessionFactoryImpl.java:120"),
)

var _ = Describe("A key that gitleaks knows", func() {
	It("is hidden, for a sample of each of its rules", func() {
		var config struct {
			Rules []struct {
				ID, Regex string
				Keywords  []string
			}
		}
		Expect(toml.Unmarshal([]byte(gitleaks.DefaultConfig), &config)).To(Succeed())
		Expect(len(config.Rules)).To(BeNumerically(">", 200))
		// A rule's surroundings are left out of its sample, since it would draw them from all of Unicode.
		surroundings := strings.NewReplacer(`(?i)`, "", `(?i:`, "(?:", `\b`, "", `[\w.-]{0,50}?`, "", "(?:[\\x60'\"\\s;]|\\\\[nr]|$)", "")
		noVendorKey := regexp.MustCompile(`^(generic-|curl-|kubernetes-|private-key)|-client-id$`)
		var missed []string
		for _, rule := range config.Rules {
			if rule.Regex == "" || noVendorKey.MatchString(rule.ID) {
				continue
			}
			sample := rapid.StringMatching(surroundings.Replace(rule.Regex)).Filter(regexp.MustCompile(rule.Regex).MatchString).Example(1)
			if !strings.Contains(redact.Text(rule.Keywords[0]+" "+sample), redact.Mark) {
				missed = append(missed, rule.ID+": "+sample)
			}
		}
		Expect(missed).To(BeEmpty())
	})

	It("goes whole, and alone", func() {
		key := "dop_v1_" + strings.Repeat("0f", 32)
		Expect(redact.Text(`using "glsa_` + strings.Repeat("Zq", 16) + `_0a1b2c3d" and ` + key + " now")).
			To(Equal(`using "[REDACTED]" and [REDACTED] now`))
	})
})
