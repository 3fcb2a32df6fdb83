package rules

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
	"guardian/internal/classify"
	"guardian/internal/next"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/topology"
)

// AllChecks returns the configured checks, and one for the target of each enabled fix that no check covers already.
func AllChecks(s topology.Scene) []gen.Check {
	all := slices.Clip(s.Checks.Results)
	for _, c := range s.Environment.Targets {
		of := checkedWorkload(c)
		covered := slices.ContainsFunc(all, func(other gen.Check) bool {
			return (of.Name != "" && checkedWorkload(other) == of) || (c.Target != "" && other.Target == c.Target)
		})
		if slices.Contains(s.Environment.Fixes, c.Name) && !covered {
			c.Name = cmp.Or(c.Target, of.Name)
			all = append(all, c)
		}
	}
	return all
}

// checkedWorkload returns the unit or container that a check is about. It is empty if there is none, or if that does not exist.
func checkedWorkload(c gen.Check) gen.Subject {
	if c.Unit != nil {
		return topology.UnitSubject(c.Unit.Name)
	} else if c.Container != nil {
		return topology.ContainerSubject(c.Container.Name)
	}
	return gen.Subject{}
}

// checks finds the configured checks that fail.
func checks(g *topology.Graph) (found []*Finding) {
	for i, c := range AllChecks(g.Scene) {
		status, detail := classify.JudgeCheck(c, g.Thresholds)
		if status != gen.StatusDegraded {
			continue
		}
		fails := "The check " + c.Name + " fails. "
		f := newFinding(gen.FindingKindCheckFailed, critical, subject(gen.SubjectTypeCheck, c.Name), fails+detail, next.Tool(gen.HostChangesName))
		f.AsEffect = &Wording{f.Kind, fails + strings.TrimSuffix(detail, " "+classify.SeeDoctor)}
		f.Culprit = checkedWorkload(c)
		f.Down = c.Unit != nil && c.Unit.ActiveState != "active"
		f.Via = checkEdges(g, c)
		if i >= len(g.Checks.Results) { // the target of a fix needs no second finding
			f.YieldsTo = func(other *Finding) bool { return other.Subject == f.Culprit && other.Role == Always }
		}
		if l := timedOutListener(g, c); l != nil {
			found = append(found, notAnswering(g, l, critical).fact("A configured check timed out on it"))
			f.Via = append(f.Via, topology.Edge{To: l.Subject(), Kind: gen.EdgeKindChecks, Basis: gen.BasisObserved})
		}
		found = append(found, f)
	}
	return found
}

// checkEdges returns the edges along which the cause of a failed check may lie.
func checkEdges(g *topology.Graph, c gen.Check) (edges []topology.Edge) {
	edge := func(to gen.Subject, kind gen.EdgeKind) {
		edges = append(edges, topology.Edge{To: to, Kind: kind, Basis: gen.BasisConfigured})
	}
	if of := checkedWorkload(c); of.Type != "" {
		edge(of, gen.EdgeKindChecks)
		return edges
	}
	if pick.OrZero(c.Gap) == gen.GapUnreadable {
		edge(topology.CertificateSubject(c.Endpoint), gen.EdgeKindPresents)
	}
	if host, _, found := strings.Cut(c.Endpoint, ":"); found {
		edge(subject(gen.SubjectTypeSite, host), gen.EdgeKindChecks)
		edge(g.CheckTarget(c).Node, gen.EdgeKindChecks)
	}
	return edges
}

// timedOutListener returns the listener that a check timed out on, or nil. It looks past a proxy, which waits for as long as its one
// backend does.
func timedOutListener(g *topology.Graph, c gen.Check) *topology.Listener {
	if pick.OrZero(c.Gap) != gen.GapTimedOut || c.Endpoint == "" {
		return nil
	}
	t := g.CheckTarget(c)
	if t.Reach != topology.Open {
		return nil
	}
	if t.Owner != nil {
		backends := pick.Distinct(pick.Each(t.Owner.Backends(), func(l *topology.Link) *topology.Listener { return l.Listener }))
		if len(backends) == 1 && backends[0] != nil && (backends[0].Connections+backends[0].Abandoned > 0 || backends[0].Stalled) {
			return backends[0]
		}
	}
	return t.Listener
}

// release finds an application or a deployment that the release-state file calls failed.
func release(g *topology.Graph) (found []*Finding) {
	if !classify.Configured(g.Release.Gap) {
		return nil
	}
	health := classify.AppHealth(g.Release, gen.Checks{}, g.Thresholds)
	deployment := classify.DeployStatus(g.Release)
	of := subject(gen.SubjectTypeCheck, pick.OrZero(health.ApplicationID))
	step := next.Tool(gen.HostChangesName)
	if health.Status == gen.StatusDegraded {
		f := newFinding(gen.FindingKindCheckFailed, critical, of, "The release state says that "+of.Name+" is not healthy.", step)
		found = append(found, f.since(stamp.OrZero(health.ObservedAt)))
	}
	if deployment.Status == gen.StatusFailed {
		f := newFinding(gen.FindingKindDeploymentFailed, warning, of, "The latest deployment of "+of.Name+" failed.", step)
		found = append(found, f.since(stamp.OrZero(deployment.LastDeploymentFinishedAt)))
	}
	return found
}
