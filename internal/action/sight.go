package action

import (
	"context"
	"errors"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/collect"
	"guardian/internal/topology"
)

// A Sight is one fresh look at the host, with its probes.
type Sight struct {
	Look     collect.Look    // the evidence, which is not redacted
	Map      *topology.Graph // never nil
	Findings []gen.Root      // all of triage's, redacted, with those that the config keeps quiet about
}

// observeTime is the most that one look may take.
const observeTime = 10 * time.Second

// Observe reads the host afresh.
func (a Actor) Observe(ctx context.Context) Sight {
	if a.Look == nil {
		return Sight{Map: topology.Build(topology.Scene{})}
	}
	ctx, cancel := context.WithTimeout(ctx, observeTime)
	defer cancel()
	return a.Look(ctx)
}

// all lists the roots and their effects.
func (s Sight) all() (findings []gen.Finding) {
	for _, root := range s.Findings {
		findings = append(findings, root.Finding)
		for _, effect := range root.Effects {
			findings = append(findings, effect.Finding)
		}
	}
	return findings
}

// down tells whether a critical finding is about the subject.
func (s Sight) down(subject gen.Subject) bool {
	return slices.ContainsFunc(s.all(), func(f gen.Finding) bool { return f.Subject == subject && f.Severity == gen.FindingSeverityCritical })
}

// Worse names a site or a check that is down in the later look, and was not in the earlier. It is nil if there is none.
func Worse(before, after Sight) error {
	for _, f := range after.all() {
		visible := f.Subject.Type == gen.SubjectTypeSite || f.Subject.Type == gen.SubjectTypeCheck
		if visible && f.Severity == gen.FindingSeverityCritical && !before.down(f.Subject) {
			return errors.New("it made things worse: " + f.Summary)
		}
	}
	return nil
}
