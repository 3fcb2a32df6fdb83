package packet

import (
	"cmp"

	"guardian/gen"
)

// A Place is a rule of a chain, or with no rule the chain's policy.
type Place struct {
	Chain *gen.FirewallChain
	Rule  *gen.FirewallRule
}

// A Fate is all that may become of a packet. Where a rule cannot be judged, both of its ways are followed.
type Fate struct {
	MayPass bool
	Drop    *Place // where it may be dropped: for certain, if it gets that far and there is such a place
	Doubt   *Place // the first rule that could not be judged
}

// Blocked reports whether every way ends in a drop.
func (f Fate) Blocked() bool { return !f.MayPass }

// Undecided reports whether some ways end in a drop and some do not.
func (f Fate) Undecided() bool { return f.MayPass && f.Drop != nil }

// Then returns the fate of a packet that has to get through two hooks.
func (f Fate) Then(next Fate) Fate {
	switch {
	case f.Blocked():
		return f
	case next.Blocked(), f.Drop == nil:
		return next
	}
	return f
}

// Through follows a packet through every chain of a hook. Each of them can drop it, whatever the others say.
func Through(chains []gen.FirewallChain, hook gen.FirewallChainHook, p Packet) Fate {
	w := walker{p, map[chainKey]*gen.FirewallChain{}, map[*gen.FirewallChain]*outcome{}}
	for i, c := range chains {
		w.chains[chainKey{c.Table, c.Name}] = &chains[i]
	}
	fate := Fate{MayPass: true}
	for i, c := range chains {
		if c.Hook != hook {
			continue
		}
		o := w.walk(&chains[i])
		if o.mayReturn && c.Drops {
			o.Drop = &Place{Chain: &chains[i]}
		} else if o.mayReturn {
			o.MayPass = true
		}
		fate = fate.Then(o.Fate)
	}
	return fate
}

type chainKey struct{ table, name string }

// An outcome is a fate within one chain, which may also leave the packet to its caller.
type outcome struct {
	Fate
	mayReturn bool
}

type walker struct {
	packet Packet
	chains map[chainKey]*gen.FirewallChain
	walked map[*gen.FirewallChain]*outcome
}

// walk follows the packet through one chain, and remembers the outcome.
func (w walker) walk(chain *gen.FirewallChain) outcome {
	if known := w.walked[chain]; known != nil {
		return *known
	}
	w.walked[chain] = &outcome{mayReturn: true} // the kernel allows no loop, and a listing with one must still end
	o := w.walkRules(chain)
	w.walked[chain] = &o
	return o
}

func (w walker) walkRules(chain *gen.FirewallChain) (o outcome) {
	for i := range chain.Rules {
		here := &Place{chain, &chain.Rules[i]}
		meets := w.packet.meets(*here.Rule)
		if meets == no {
			continue
		}
		taken, goesOn := w.take(here)
		if meets == maybe && (!goesOn || taken.MayPass || taken.Drop != nil) {
			o.Doubt = cmp.Or(o.Doubt, here)
		}
		o.MayPass = o.MayPass || taken.MayPass
		o.mayReturn = o.mayReturn || taken.mayReturn
		o.Drop = cmp.Or(taken.Drop, o.Drop)
		o.Doubt = cmp.Or(o.Doubt, taken.Doubt)
		if meets == yes && !goesOn {
			return o
		}
	}
	o.mayReturn = true
	return o
}

// take applies a rule's verdict, and reports whether the packet may go on to the next rule.
func (w walker) take(at *Place) (o outcome, goesOn bool) {
	other := w.chains[chainKey{at.Chain.Table, at.Rule.Target}]
	switch verdict := at.Rule.Verdict; {
	case verdict == gen.FirewallRuleVerdictAccept:
		o.MayPass = true
	case verdict == gen.FirewallRuleVerdictDrop:
		o.Drop = at
	case verdict == gen.FirewallRuleVerdictReturn:
		o.mayReturn = true
	case verdict == gen.FirewallRuleVerdictGoto && other != nil:
		o = w.walk(other)
	case verdict == gen.FirewallRuleVerdictJump && other != nil:
		o = w.walk(other)
		goesOn, o.mayReturn = o.mayReturn, false
	default:
		o.Fate = Fate{MayPass: true, Drop: at, Doubt: at}
	}
	return o, goesOn
}
