package action

import (
	"cmp"
	"context"
	"slices"

	"guardian/gen"
	"guardian/internal/phrase"
	"guardian/internal/pick"
	"guardian/internal/topology"
	"guardian/internal/triage/impact"
)

// Explain adds to each step why it is asked for, which sites it will interrupt and how it is undone. It changes nothing.
func (p *Plan) Explain(ctx context.Context) {
	for _, t := range p.tasks {
		t.Undo = cmp.Or(t.Undo, new(defaultUndo(t.Step)))
		if t.changesNothingThatRuns() {
			continue
		}
		before := p.before(ctx)
		change := t.subjects(before)
		why, elsewhere := change.Why(before.view())
		t.Why = p.actor.ifMayRead(impact.Concerns(why))
		t.Interrupts = change.Interrupts(before.view())
		if elsewhere {
			t.Warnings = append(t.Warnings, "Triage finds the cause elsewhere, so this is unlikely to help.")
		}
		if unsure := change.MayInterrupt(before.view()); unsure != nil {
			t.Warnings = append(t.Warnings, "Guardian cannot see what serves "+phrase.List(unsure)+", so that may be interrupted too.")
		}
		if before.Err != nil {
			t.Warnings = append(t.Warnings, "What is wrong, and which sites it will interrupt, is not known. "+Sentence(before.Err))
		}
	}
}

// changesNothingThatRuns reports whether no visitor can notice the step, so that the host need not be observed for it.
func (t *Task) changesNothingThatRuns() bool {
	onlyInstalls := len(t.Verbs) > 0 && !slices.ContainsFunc(t.Verbs, func(v gen.Verb) bool { return !isInstallVerb(v) })
	return t.Type == gen.TargetTypeManager || onlyInstalls
}

// ifMayRead returns the findings, or nil for a requester who may not read.
func (a Actor) ifMayRead(concerns []gen.Concern) []gen.Concern {
	if !a.Policy.Read {
		return nil
	}
	return concerns
}

// subjects returns the subjects that a task mends, pauses and stops, as triage names them.
func (t *Task) subjects(seen Observation) impact.Change {
	c := impact.Change{Mends: slices.Concat(t.Mends, seen.subjectsOf(t.MendsKinds))}
	for _, touch := range pick.Where(t.Touches, func(touch gen.Touch) bool { return touch.Later == nil && !isInstallVerb(touch.Verb) }) {
		var subject gen.Subject
		switch *cmp.Or(touch.Type, &t.Type) {
		case gen.TargetTypeUnit:
			subject = topology.UnitSubject(touch.Name)
		case gen.TargetTypeContainer:
			subject = topology.ContainerSubject(touch.Name)
		case gen.TargetTypeDirectory, gen.TargetTypeFiles:
			c.Mends = append(c.Mends, seen.MountOf(touch.Name)...)
			continue
		case gen.TargetTypeJournal:
			c.Mends = append(c.Mends, seen.MountOf("/var/log/journal")...)
			continue
		default:
			continue
		}
		if touch.Verb == gen.VerbStop {
			c.Stops = append(c.Stops, subject)
			continue
		}
		c.Mends = append(c.Mends, subject)
		if touch.Verb == gen.VerbRestart {
			c.Pauses = append(c.Pauses, subject)
		}
	}
	return c
}

// MountOf returns the subject of the mount that a path is on. The list is empty if the mounts could not be read.
func (s Observation) MountOf(path string) []gen.Subject {
	return pick.Each(s.Map.MountsOf([]string{path}), func(m gen.Mount) gen.Subject { return topology.MountSubject(m.Path) })
}

// defaultUndo says how a step is undone, for an action that does not say so itself.
func defaultUndo(step gen.Step) string {
	verb := pick.Last(step.Verbs)
	onUnit := map[gen.Verb]string{
		gen.VerbStart:   gen.SystemdStopName + " stops it again.",
		gen.VerbStop:    gen.SystemdStartName + " starts it again.",
		gen.VerbEnable:  gen.SystemdDisableName + " reverses it.",
		gen.VerbDisable: gen.SystemdEnableName + " reverses it.",
	}
	switch {
	case step.Type == gen.TargetTypeUnit && onUnit[verb] != "":
		return onUnit[verb]
	case verb == gen.VerbStart:
		return "A person can stop it again."
	case verb == gen.VerbRestart, verb == gen.VerbReload:
		return "It cannot be undone: it takes up its config and code as they are on the disk now."
	}
	return "It cannot be undone."
}
