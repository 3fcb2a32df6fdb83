package rules

import (
	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

func hangs(gap gen.Gap) bool { return gap == gen.GapTimedOut || gap == gen.GapCircuitOpen }

func sourceSubject(source gen.Source) gen.Subject {
	return subject(gen.SubjectTypeSource, string(source))
}

func hungSources(g *topology.Graph) []*Finding {
	found := hungSource(gen.SourceSystemd, g.Services.Gap, critical)
	for _, f := range found {
		for _, bus := range []string{"dbus.service", "dbus-broker.service"} {
			f.Via = append(f.Via, topology.Edge{To: topology.UnitSubject(bus), Kind: gen.EdgeKindConnects, Basis: gen.BasisConfigured})
		}
	}
	return append(found, hungSource(gen.SourceJournal, g.Services.JournalGap, warning)...)
}

func hungSource(source gen.Source, gap *gen.Gap, severity gen.FindingSeverity) []*Finding {
	if gap == nil || (!hangs(*gap) && *gap != gen.GapRefused) {
		return nil
	}
	summary := classify.SourceFailure(source, *gap).Error
	return []*Finding{newFinding(gen.FindingKindSourceHung, severity, sourceSubject(source), summary, next.Tool(gen.SystemdHealthName))}
}

const dockerUnit = "docker.service"

// dockerStopped reports whether a unit is a Docker that is enabled and was stopped, though its socket may still wait for a client.
func dockerStopped(g *topology.Graph, s *gen.Service) bool {
	return g.Containers.Gap != nil && s.Name == dockerUnit && s.ActiveState == "inactive" && s.LoadState == "loaded" && s.Wanted
}

// dockerDaemon finds a container runtime that is stopped, hangs or refuses connections.
func dockerDaemon(g *topology.Graph) []*Finding {
	gap := g.Containers.Gap
	daemon := pick.OrZero(pick.OrZero(g.Unit(dockerUnit)).Service)
	of := sourceSubject(gen.SourceDocker)
	step := next.Tool(gen.SystemdHealthName)
	if daemon.Name != "" {
		of = topology.UnitSubject(dockerUnit)
		step = showState(topology.UnitSubject(dockerUnit))
	}
	switch {
	case gap == nil, daemon.ActiveState == "failed", classify.AwaitsRestart(daemon.Unit): // the unit's own finding says why
	case dockerStopped(g, &daemon):
		f := newFinding(gen.FindingKindDockerDown, critical, of, "Docker is enabled, but its daemon is not running.",
			next.Command("sudo systemctl start", daemon.Name))
		f.Down = true
		return []*Finding{f.since(stamp.OrZero(daemon.ChangedAt))}
	case hangs(*gap):
		return []*Finding{newFinding(gen.FindingKindDockerHung, critical, of, "The container runtime does not answer.", step)}
	case *gap == gen.GapRefused && (g.Containers.Named || daemon.ActiveState == "active"):
		return []*Finding{newFinding(gen.FindingKindDockerDown, critical, of, "The container runtime refuses connections.", step)}
	}
	return nil
}
