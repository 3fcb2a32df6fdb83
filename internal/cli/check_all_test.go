package cli_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/cli"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/golden"
)

var _ = Describe("guardian check --all", func() {
	var (
		env             map[string]string
		up, verdict     string
		warnings, fleet string
	)
	BeforeEach(func() {
		up, verdict, warnings, fleet = "1", "HEALTHY", "", "{prometheus: {urlEnv: PROMETHEUS}}"
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sample := func(labels, value string) string {
				return `{"metric": {"job": "g", "instance": "web1:3001", ` + labels + `}, "value": [1000, "` + value + `"]}`
			}
			var samples string
			if query := r.FormValue("query"); strings.Contains(query, "up{") {
				samples = sample(`"group": "web"`, up)
			} else if strings.Contains(query, "guardian_") {
				samples = sample(`"__name__": "guardian_status", "status": "`+verdict+`"`, "1") + "," +
					sample(`"__name__": "guardian_last_poll_timestamp_seconds"`, "999")
			}
			fmt.Fprintf(w, `{"status": "success", "data": {"resultType": "vector", "result": [%s]}, "warnings": [%s]}`, samples, warnings)
		}))
		DeferCleanup(server.Close)
		env = map[string]string{"PROMETHEUS": server.URL}
	})
	run := func(args ...string) outcome {
		var stdout, stderr bytes.Buffer
		env["HOME"] = Tree(Files{".config/guardian/config.yaml": "triage: {probe: false}\nfleet: " + fleet})
		code := cli.Run(context.Background(), append([]string{"check"}, args...), cli.Process{
			Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return env[name] }, Now: time.Now,
		})
		return outcome{code, stdout.String(), stderr.String()}
	}

	DescribeTable("exits as a monitoring plugin does, with nothing on standard error",
		func(code int, status string, arrange func()) {
			arrange()
			o := run("--all")
			Expect(o.code).To(Equal(code))
			Expect(o.stdout).To(And(HavePrefix(status+": "), Not(ContainSubstring("127.0.0.1")), Not(ContainSubstring("private"))))
			Expect(o.stderr).To(BeEmpty())
			Expect(run("--all", "--json").json()).To(golden.Have(`{"status": "` + status + `"}`))
		},
		Entry("when all is well", 0, "OK", func() {}),
		Entry("for a warning", 1, "WARNING", func() { verdict = "WARNING" }),
		Entry("for an outage", 2, "CRITICAL", func() { verdict = "CRITICAL" }),
		Entry("for a target that is down", 3, "UNKNOWN", func() { up = "0" }),
		Entry("for a partial answer", 3, "UNKNOWN", func() { warnings = `"http://private/read failed"` }),
		Entry("for a variable that is not set", 3, "UNKNOWN", func() { clear(env) }),
	)

	DescribeTable("explains what it cannot use",
		func(config, why string, args ...string) {
			if config != "" {
				fleet = config
			}
			o := run(append(args, "--all")...)
			Expect(o.code).To(Equal(3))
			Expect(o.stderr).To(ContainSubstring(why))
		},
		Entry(nil, "", "the groups are web", "--group", "wed"),
		Entry(nil, "", "needs the toolset fleet", "--sealed"),
		Entry(nil, "{prometheus: {}}", "needs either url or urlEnv"),
		Entry(nil, `{prometheus: {urlEnv: PROMETHEUS, match: ['a="b"} or up{']}}`, "a label matcher such as"),
		Entry(nil, "{hostTimeout: 0s}", "at least 0.1s"),
	)
})
