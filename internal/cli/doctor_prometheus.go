package cli

import (
	"context"
	"fmt"
	"strings"

	"guardian/gen"
	"guardian/internal/guard"
	"guardian/internal/toolset"
)

// diagnosePrometheus reads the fleet as fleet_triage does.
func diagnosePrometheus(ctx context.Context, sources toolset.Sources) []diagnosis {
	source := sources.Prometheus()
	if sources.Live == nil {
		return nil
	}
	if source == nil {
		const fix = "add to the config: fleet: {prometheus: {url: URL}}"
		return []diagnosis{{stateOff, "prometheus", "not configured; only a large fleet needs it", fix}}
	}
	ctx, cancel := context.WithTimeout(ctx, sources.Guards.Deadline(guard.Heavy))
	defer cancel()
	problem := func(detail, fix string) []diagnosis { return []diagnosis{{stateProblem, "prometheus", detail, fix}} }
	reading, err := source.Read(ctx)
	if err != nil {
		return problem(err.Error(), prometheusFix(*reading.Gap))
	}
	if len(reading.Warnings) > 0 {
		return problem("it warns: "+strings.Join(reading.Warnings, "\n"), "correct that in Prometheus; until then no fleet is called healthy")
	}
	if len(reading.Hosts) == 0 {
		return problem("it has no Guardian and no node_exporter", "add them to its scrape_configs, and check fleet.prometheus.match")
	}
	guardians, lost := 0, 0
	for _, h := range reading.Hosts {
		if h.Unreachable != nil {
			lost++
		} else if h.Guardian != nil {
			guardians++
		}
	}
	detail := fmt.Sprintf("hosts: %d with Guardian, %d with node_exporter alone, %d down or stale",
		guardians, len(reading.Hosts)-guardians-lost, lost)
	return []diagnosis{{stateOK, "prometheus", detail, ""}}
}

func prometheusFix(gap gen.Gap) string {
	switch gap {
	case gen.GapNotConfigured:
		return "export it where Guardian starts"
	case gen.GapDenied:
		return "give a token in fleet.prometheus.tokenEnv, or a user and password in the URL"
	case gen.GapTooLarge, gen.GapTimedOut:
		return "check that it runs; if the fleet is large, narrow fleet.prometheus.match or raise neverhang.heavy_timeout_ms"
	default:
		return "check that it runs, that its URL ends just before /api/v1, and fleet.prometheus.match"
	}
}
