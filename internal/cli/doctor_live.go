package cli

import (
	"context"
	"fmt"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/config"
	"guardian/internal/evidence"
	"guardian/internal/redact"
	"guardian/internal/toolset"
)

// diagnoseLive probes each live source and runs the application's checks. It also reports whether the host has any live source.
func diagnoseLive(ctx context.Context, sources toolset.Sources, settings config.Settings) (found []diagnosis, anyPresent bool) {
	if sources.Live == nil {
		return []diagnosis{{stateOff, "live sources", "not read under --sealed", ""}}, false
	}
	probed, err := sources.Live.Probe(ctx)
	if err != nil {
		return []diagnosis{{stateProblem, "live sources", err.Error(), ""}}, false
	}
	for _, p := range probed {
		named := p.Source == gen.SourceDocker && settings.DockerNamed
		d := diagnoseSource(p, named)
		if named && d.state == stateProblem {
			d.detail += "\nits socket " + settings.DockerSockets[0] + " is set by " + settings.DockerSetBy
		}
		if p.Source == gen.SourceDocker && p.Err != nil && !named && sources.Live.HasSystemPodman(ctx) {
			d = diagnosis{stateWarning, d.name, "the system's Podman has containers, which only root can read", podmanAdvice}
		}
		found = append(found, d)
		anyPresent = anyPresent || d.state != stateOff
	}
	return append(found, diagnoseChecks(ctx, sources, settings)), anyPresent
}

const podmanAdvice = "run Guardian as root, or give its user Podman's socket, which is as good as root: see Podman in docs/install.md"

// diagnoseSource words the probe of one source. One that is missing is a problem only if the operator has named it.
func diagnoseSource(p toolset.Probed, named bool) diagnosis {
	if p.Err == nil {
		return diagnosis{stateOK, string(p.Source), "answers", ""}
	}
	gap := evidence.GapOf(p.Err)
	failure := classify.SourceFailure(p.Source, gap)
	d := diagnosis{stateProblem, string(p.Source), failure.Error, failure.Hint}
	group := map[gen.Source]string{gen.SourceJournal: "systemd-journal", gen.SourceDocker: "docker"}[p.Source]
	switch {
	case gap == gen.GapMissing && !named:
		d.state, d.detail, d.fix = stateOff, "not on this host", ""
	case gap == gen.GapDenied && group != "":
		d.fix = `sudo usermod -aG ` + group + ` "$USER", then log in again`
	case gap == gen.GapUnreadable:
		d.detail, d.fix = p.Err.Error(), ""
	}
	return d
}

func diagnoseChecks(ctx context.Context, sources toolset.Sources, settings config.Settings) diagnosis {
	ctx, cancel := sourceContext(ctx, sources)
	defer cancel()
	switch checks, err := sources.RunChecks(ctx); {
	case len(settings.Checks) == 0:
		return diagnosis{stateOff, "checks", "none is configured", `add to the config: checks: [{http: "http://127.0.0.1:3000/health"}]`}
	case err != nil:
		return diagnosis{stateProblem, "checks", redact.Text(err.Error()), ""}
	default:
		return diagnosis{stateOK, "checks", fmt.Sprint(len(checks.Results), " answered"), ""}
	}
}
