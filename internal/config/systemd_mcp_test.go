package config_test

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/config"
	. "guardian/internal/testkit"
)

var _ = Describe("systemd-mcp's settings", func() {
	DescribeTable("allow one level for each variable", func(variable, level string) {
		policy := Must(load(config.Flags{Config: os.DevNull}, env{variable: "1"})).Policy
		others := policy.Levels()
		Expect(others[level]).To(HaveValue(Equal(gen.DecisionAllow)))
		delete(others, level)
		Expect(others).To(HaveEach(HaveValue(Equal(gen.DecisionDeny))))
	},
		Entry(nil, "SYSTEMD_MCP_ALLOW_RESTART", "restart"),
		Entry(nil, "SYSTEMD_MCP_ALLOW_START_STOP", "start_stop"),
		Entry(nil, "SYSTEMD_MCP_ALLOW_ENABLE_DISABLE", "enable_disable"),
		Entry(nil, "SYSTEMD_MCP_ALLOW_DAEMON_RELOAD", "daemon_reload"),
	)

	It("set every deadline and breaker", func() {
		Expect(Must(loadText("c.json", `{"neverhang": {
			"status_timeout_ms": 1001, "query_timeout_ms": 1002, "action_timeout_ms": 1003, "heavy_timeout_ms": 1004, "diagnostic_timeout_ms": 1005,
			"circuit_failure_threshold": 7, "circuit_failure_window_ms": 1006, "circuit_open_duration_ms": 1007, "circuit_recovery_threshold": 3,
			"health_check_interval_ms": 1008, "health_degraded_interval_ms": 1009,
			"health_check_timeout_ms": 1010, "adaptive_timeout": false}}`)).Neverhang).
			To(Equal(gen.Neverhang{
				StatusTimeoutMS: 1001, QueryTimeoutMS: 1002, ActionTimeoutMS: 1003, HeavyTimeoutMS: 1004, DiagnosticTimeoutMS: 1005,
				CircuitFailureThreshold: 7, CircuitFailureWindowMS: 1006, CircuitOpenDurationMS: 1007, CircuitRecoveryThreshold: 3,
				HealthCheckIntervalMS: 1008, HealthDegradedIntervalMS: 1009, HealthCheckTimeoutMS: 1010,
			}))
	})
})
