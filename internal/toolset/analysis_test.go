package toolset

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	. "guardian/internal/testkit"
)

var _ = DescribeTable("The fallback model gets its key, its limit and the last lines of the log", func(
	ctx context.Context, more, key string,
) {
	sent := make(chan string, 1)
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- r.Header.Get("X-Api-Key") + " " + string(body)
		_, _ = io.WriteString(w, `{"content": [{"type": "text", `+
			`"text": "{\"analysis\": \"A typo.\", \"suggested_fix\": \"Mend it.\", \"confidence\": \"high\"}"}]}`)
	}))
	DeferCleanup(model.Close)
	dir := Tree(Files{"c.yaml": "fallback: {enabled: true, url: '" + model.URL + "', max_context_lines: 1, max_tokens: 77" + more + "}"})
	settings := Must(config.Load(config.Flags{Config: dir + "/c.yaml"}, func(name string) string {
		return map[string]string{"SYSTEMD_MCP_FALLBACK_KEY": "usual", "OTHER_KEY": "named"}[name]
	}))
	result := gen.SystemdDiagnoseResult{Logs: "older line\nnewest line"}
	Sources{settings: settings}.addModelAnalysis(ctx, &result)
	Expect(result.Synthesis.Analysis).To(Equal("A typo."), result.Synthesis.Note)
	Expect(sent).To(Receive(And(HavePrefix(key+" "), ContainSubstring(`"max_tokens":77`),
		ContainSubstring("newest line"), Not(ContainSubstring("older line")))))
},
	Entry("by default", "", "usual"),
	Entry("from a named variable", ", api_key_env: OTHER_KEY", "named"),
)
