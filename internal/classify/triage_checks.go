package classify

import (
	"strings"

	"guardian/gen"
)

func (t *triage) judgeChecks(checks gen.Checks) {
	for _, c := range checks.Results {
		switch status, detail := judgeCheck(c, t.Thresholds); status {
		case gen.StatusUnknown:
			t.missed("check "+c.Name, detail, true)
		case gen.StatusDegraded:
			cause := t.behindCheck(c)
			if cause != nil {
				detail = strings.TrimSuffix(detail, " "+seeDoctor)
			}
			t.add(gen.FindingKindCheckFailed, critical, subject(gen.SubjectTypeCheck, c.Name), "The check "+c.Name+" fails. "+detail,
				callPlain(gen.HostChangesName)).causedBy(cause)
		}
	}
}

func (t *triage) behindCheck(c gen.Check) *finding {
	if c.Unit != nil {
		return t.find(unitSubject(c.Unit.Name))
	} else if c.Container != nil {
		return t.find(subject(gen.SubjectTypeContainer, c.Container.Name))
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
