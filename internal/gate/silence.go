package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/action"
	"guardian/internal/pick"
	"guardian/internal/stamp"
	"guardian/internal/store"
	"guardian/internal/triage"
)

// A silence is an intent of finding_silence. It holds until its time is up, or a later one has the same host, subject and kind.

// personRule is the rule of a silence that a person has made or ended. That takes no permission, and counts against no rate limit.
const personRule = "a person"

// Errors in what a person asked for.
var (
	ErrBadSilence = errors.New("nothing is muted")
	ErrNoSilence  = errors.New("no silence with that id is in force")
)

// Silences lists those that are in force on any host, oldest first.
func (g *Gate) Silences(ctx context.Context) ([]gen.Silence, error) {
	var silences []gen.Silence
	err := g.Read(ctx, func(l store.Tx) (err error) {
		silences, err = g.silences(l)
		return err
	})
	if err != nil {
		return nil, err
	}
	return silences, nil
}

// OwnSilences lists the silences that are in force on this gate's host.
func (g *Gate) OwnSilences(ctx context.Context) ([]gen.Silence, error) {
	all, err := g.Silences(ctx)
	return pick.Where(all, func(s gen.Silence) bool { return g.Owns(gen.AuditRecord{Host: s.Host}) }), err
}

func (g *Gate) silences(l store.Tx) (all []gen.Silence, _ error) {
	now := g.Now()
	since := stamp.At(now.Add(-limit.SilenceLongestTime))
	records, err := l.Records(store.Selection{Event: gen.AuditEventIntent, Tool: gen.FindingSilenceName, Since: since})
	if err != nil {
		return nil, err
	}
	// Another program's tool can have the same name.
	for _, r := range slices.DeleteFunc(records, IsCall) {
		s, err := action.SilenceOf(r)
		if err != nil {
			return nil, fmt.Errorf("the silence %s: %w", r.ID, err)
		}
		all = slices.DeleteFunc(all, func(earlier gen.Silence) bool { return sameScope(earlier, s) })
		// One that was made while the clock was far ahead would last for longer than was asked.
		inForce := s.Until.After(stamp.Later(s.Since, stamp.At(now)).Time)
		hasBegun := s.Since.Before(stamp.At(now.Add(limit.SilenceClockSkew)).Time)
		if inForce && hasBegun {
			all = append(all, s)
		}
	}
	return all, nil
}

func sameScope(a, b gen.Silence) bool {
	return a.Subject == b.Subject && pick.OrZero(a.Kind) == pick.OrZero(b.Kind) && pick.OrZero(a.Host) == pick.OrZero(b.Host)
}

// SilenceIn returns the silence that an action has just made or ended, if the record is the outcome of one.
func SilenceIn(r gen.AuditRecord) (s gen.Silence, ended, found bool) {
	if r.Tool != gen.FindingSilenceName || r.Event != gen.AuditEventOutcome || IsCall(r) {
		return s, false, false
	}
	s, err := action.SilenceOf(r)
	return s, s.Until == s.Since, err == nil
}

// Silence makes a person's own silence on this gate's host. It is never offered to an agent.
func (g *Gate) Silence(ctx context.Context, person string, order gen.SilenceOrder) (gen.Silence, error) {
	in := gen.FindingSilenceInput{Subject: order.Subject, Kind: order.Kind, For: order.For, Reason: order.Reason}
	var t action.Task
	if err := action.DescribeSilence(in, &t); err != nil {
		return gen.Silence{}, fmt.Errorf("%w: %w", ErrBadSilence, err)
	}
	var made gen.Silence
	err := g.write(ctx, store.Intent, func(l store.Tx) (err error) {
		made, err = g.recordSilence(l, gen.AuditRecord{Who: person, Host: g.RecordedHost()}, in, t.Step)
		return err
	})
	if err != nil {
		return gen.Silence{}, err
	}
	return made, nil
}

// EndSilence ends a silence of any host for a person. It returns the silence, with its new end.
func (g *Gate) EndSilence(ctx context.Context, person, id string) (gen.Silence, error) {
	var s gen.Silence
	err := g.write(ctx, store.Intent, func(l store.Tx) error {
		all, err := g.silences(l)
		if err != nil {
			return err
		}
		s = pick.First(all, func(s gen.Silence) bool { return s.ID == id })
		if s.ID == "" {
			return ErrNoSilence
		}
		var t action.Task
		t.Describe(gen.TargetTypeFinding, s.Subject, gen.VerbUnsilence)
		t.Detail = new("ends the silence " + s.ID + " for " + triage.SilenceScope(s))
		in := gen.FindingSilenceInput{Subject: s.Subject, Kind: s.Kind, For: "0s", Reason: s.Reason}
		ending, err := g.recordSilence(l, gen.AuditRecord{Who: person, Host: s.Host}, in, t.Step)
		s.Until = ending.Until
		return err
	})
	if err != nil {
		return gen.Silence{}, err
	}
	return s, nil
}

// recordSilence appends the intent and the outcome together, since there is nothing to do between them.
func (g *Gate) recordSilence(l store.Tx, r gen.AuditRecord, in gen.FindingSilenceInput, step gen.Step) (_ gen.Silence, err error) {
	r.Request, err = action.RequestOf(gen.FindingSilenceName, in)
	if err != nil {
		return gen.Silence{}, err
	}
	step.Asked = in.Subject
	r.ID = newID()
	r.Decision = gen.DecisionAllow
	r.Rule = personRule
	r.Steps = []gen.Step{step}
	if err := g.appendRecord(l, gen.AuditEventIntent, &r); err != nil {
		return gen.Silence{}, err
	}
	ended := r
	ended.Outcomes = []gen.Outcome{action.RecordedOutcome(step)}
	if err := g.appendRecord(l, gen.AuditEventOutcome, &ended); err != nil {
		return gen.Silence{}, err
	}
	return action.SilenceOf(r)
}
