package classify

import (
	"cmp"
	"slices"
	"strings"

	"guardian/gen"
)

// checks takes the target of each fix that is switched on for a check, unless a check or a finding is about it already.
func (s Scene) checks(found func(gen.Subject) bool) []gen.Check {
	all := slices.Clip(s.Checks.Results)
	for _, c := range s.Environment.Targets {
		of := checked(c)
		covered := found(of) || slices.ContainsFunc(all, func(other gen.Check) bool {
			return (of.Name != "" && checked(other) == of) || (c.Target != "" && other.Target == c.Target)
		})
		if slices.Contains(s.Environment.Fixes, c.Name) && !covered {
			c.Name = cmp.Or(c.Target, of.Name)
			all = append(all, c)
		}
	}
	return all
}

func (t *triage) judgeChecks(checks []gen.Check) {
	for _, c := range checks {
		switch status, detail := judgeCheck(c, t.Thresholds); status {
		case gen.StatusUnknown:
			t.missed("check "+c.Name, detail, true)
		case gen.StatusDegraded:
			cause := t.behindCheck(c)
			if cause != nil {
				detail = strings.TrimSuffix(detail, " "+seeDoctor)
			}
			f := t.add(gen.FindingKindCheckFailed, critical, subject(gen.SubjectTypeCheck, c.Name), "The check "+c.Name+" fails. "+detail, callPlain(gen.HostChangesName))
			if f.causedBy(cause); cause == nil {
				f.culprit = checked(c)
			}
			if c.Unit != nil && c.Unit.ActiveState != "active" {
				f.down = &gen.Workload{}
			}
		}
	}
}

// checked is the unit or container of a check, if it has one that exists.
func checked(c gen.Check) gen.Subject {
	if c.Unit != nil {
		return unitSubject(c.Unit.Name)
	} else if c.Container != nil {
		return subject(gen.SubjectTypeContainer, c.Container.Name)
	}
	return gen.Subject{}
}

func (t *triage) behindCheck(c gen.Check) *finding {
	if of := checked(c); of.Type != "" {
		return t.find(of)
	}
	gap := orZero(c.Gap)
	if f := t.find(subject(gen.SubjectTypeCertificate, c.Endpoint), gen.FindingKindCertificateExpired); f != nil && gap == gen.GapUnreadable {
		return f
	}
	for _, port := range localPorts(c.Endpoint, gen.Workload{}) {
		l, refusal := t.listener(port), t.find(portSubject(port), gen.FindingKindUpstreamDown)
		switch {
		case l == nil && refusal != nil:
			return refusal
		case l == nil:
			return t.ownerOf(portSubject(port), nil)
		case t.find(listenerSubject(*l)) != nil:
			return t.find(listenerSubject(*l))
		case gap == gen.GapTimedOut:
			return t.behindTimeout(*l)
		}
	}
	return nil
}

// behindTimeout looks past a proxy, which waits for as long as its upstream does.
func (t *triage) behindTimeout(l gen.Listener) *finding {
	upstreams := t.service(listenerSubject(l).Name).Upstreams
	for _, u := range upstreams {
		if behind := t.listener(orZero(u.Port)); behind != nil && (behind.Connections+behind.Abandoned > 0 || behind.Stalled) && len(upstreams) == 1 {
			l = *behind
		}
	}
	return t.notAnswering(l, critical).fact("A configured check timed out on it")
}

func (t *triage) judgeRelease(release gen.ReleaseReading) {
	if !configured(release.Gap) {
		return
	}
	health, deployment := AppHealth(release, gen.Checks{}, t.Thresholds), DeployStatus(release)
	of, next := subject(gen.SubjectTypeCheck, orZero(health.ApplicationID)), callPlain(gen.HostChangesName)
	if health.Status == gen.StatusDegraded {
		t.add(gen.FindingKindCheckFailed, critical, of, "The release state says that "+of.Name+" is not healthy.", next).since(parseTime(health.ObservedAt))
	} else if health.Status != gen.StatusHealthy {
		t.missed("application", health.Summary, true)
	}
	if deployment.Status == gen.StatusFailed {
		t.add(gen.FindingKindDeploymentFailed, warning, of, "The latest deployment of "+of.Name+" failed.", next).since(parseTime(deployment.LastDeploymentFinishedAt))
	}
}
