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
		if t.Undo = cmp.Or(t.Undo, new(wayBack(t.Step))); t.changesNothingThatRuns() {
			continue
		}
		before := p.before(ctx)
		change := t.change(before)
		why, elsewhere := change.Why(before.view())
		t.Why, t.Interrupts = p.actor.shown(impact.Concerns(why)), change.Interrupts(before.view())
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

// changesNothingThatRuns tells a step that no visitor can notice, and that so needs no look at the host.
func (t *Task) changesNothingThatRuns() bool {
	onlyInstalls := len(t.Verbs) > 0 && !slices.ContainsFunc(t.Verbs, func(v gen.Verb) bool { return !installs(v) })
	return t.Type == gen.TargetTypeManager || onlyInstalls
}

// shown withholds findings from a requester who may not read.
func (a Actor) shown(concerns []gen.Concern) []gen.Concern {
	if !a.Policy.Read {
		return nil
	}
	return concerns
}

// change is what a task acts on, as triage names it.
func (t *Task) change(seen Sight) impact.Change {
	c := impact.Change{Mends: slices.Concat(t.Mends, seen.subjectsOf(t.MendsKinds))}
	for _, touch := range pick.Where(t.Touches, func(touch gen.Touch) bool { return touch.Later == nil && !installs(touch.Verb) }) {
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
		if c.Mends = append(c.Mends, subject); touch.Verb == gen.VerbRestart {
			c.Pauses = append(c.Pauses, subject)
		}
	}
	return c
}

// MountOf is the subject of the mount that a path is on. It is empty if the mounts could not be read.
func (s Sight) MountOf(path string) []gen.Subject {
	return pick.Each(s.Map.MountsOf([]string{path}), func(m gen.Mount) gen.Subject { return topology.MountSubject(m.Path) })
}

// wayBack is how a step is undone whose action does not say so itself.
func wayBack(step gen.Step) string {
	verb := pick.Last(step.Verbs)
	onUnit := map[gen.Verb]string{
		gen.VerbStart: gen.SystemdStopName + " stops it again.", gen.VerbStop: gen.SystemdStartName + " starts it again.",
		gen.VerbEnable: gen.SystemdDisableName + " reverses it.", gen.VerbDisable: gen.SystemdEnableName + " reverses it.",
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
