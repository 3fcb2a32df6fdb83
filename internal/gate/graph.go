package gate

import (
	"errors"
	"slices"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence/systemd"
	"guardian/internal/unitname"
)

// A unitGraph works out what a job would do, as systemd's own transaction does.
type unitGraph struct {
	read     func(name string) (systemd.Node, error)
	installs func(name string) (also, aliases []string, _ error)
	aliases  unitname.Aliases
	own      string // the unit that Guardian runs in

	nodes   map[string]systemd.Node
	visited map[visit]bool
	touches []gen.Touch
	err     error
}

// visit is one unit that has been followed for one verb.
type visit struct {
	unit  string
	verb  gen.Verb
	later bool
}

var errTooMany = errors.New("it reaches too many units to judge")

// node returns a unit and its dependencies, which it reads only once. After an error it reads no more.
func (g *unitGraph) node(name string) systemd.Node {
	if _, known := g.nodes[name]; !known && g.err == nil {
		g.nodes[name], g.err = g.read(name)
		if len(g.nodes) > limit.ActionUnitsFollowed {
			g.err = errTooMany
		}
	}
	return g.nodes[name]
}

// follow returns all that would happen if the verbs were done to a unit.
func (g *unitGraph) follow(unit string, verbs ...gen.Verb) []gen.Touch {
	g.visited = map[visit]bool{}
	g.touches = nil
	for _, verb := range verbs {
		switch verb {
		case gen.VerbStart:
			g.start(unit, cause{})
		case gen.VerbStop:
			g.stop(unit, cause{})
		case gen.VerbRestart:
			g.restart(unit, cause{})
		case gen.VerbReload:
			g.reload(unit, cause{})
		case gen.VerbEnable, gen.VerbDisable:
			g.install(unit, verb, cause{})
		default: // it touches nothing, and the policy refuses its step
		}
	}
	return g.touches
}

func running(n systemd.Node) bool {
	return n.Active != "" && n.Active != "inactive" && n.Active != "failed"
}

// A cause is how a unit comes into a job. The zero value is the request itself.
type cause struct {
	through string
	later   bool
}

// via returns the cause of a unit that comes in through n.
func (c cause) via(n systemd.Node) cause { return cause{n.ID, c.later} }

// markVisited marks a unit as followed for a verb, and reports whether it had not been before.
func (g *unitGraph) markVisited(n systemd.Node, verb gen.Verb, c cause) bool {
	fresh := n.ID != "" && !g.visited[visit{n.ID, verb, false}] && !g.visited[visit{n.ID, verb, c.later}]
	g.visited[visit{n.ID, verb, c.later}] = true
	return fresh
}

// touch records that the job would do a verb to a unit, with the unit's other names and its hazard.
func (g *unitGraph) touch(n systemd.Node, verb gen.Verb, c cause, moreNames ...string) {
	// Until it is reloaded, systemd takes a new link for a second unit with the same file, and so the same runtime directory.
	linked := g.aliases.Resolve(n.ID)
	aliases := slices.Compact(slices.Sorted(slices.Values(slices.Concat(n.Aliases, []string{linked}, g.aliases.Of(linked), moreNames))))
	t := gen.Touch{Verb: verb, Name: n.ID, Aliases: slices.DeleteFunc(aliases, func(name string) bool { return name == n.ID })}
	if len(t.Aliases) == 0 {
		t.Aliases = nil
	}
	if c.through != "" {
		t.Through = &c.through
	}
	if c.later {
		t.Later = new(true)
	}
	if n.Type == "oneshot" {
		t.Oneshot = new(true)
	}
	if n.ID == g.own {
		t.Hazard = new("Guardian itself runs in")
	} else if n.Action != "" {
		t.Hazard = new("is set to " + n.Action + " the host when it ends")
	}
	g.touches = append(g.touches, t)
}

// isBaseUnit reports whether a unit is one that every service pulls in. While such a unit is active, what is below it is left out:
// systemd would try a failed unit there again at every start on the host, whoever asks.
func isBaseUnit(unit string) bool {
	targets := []string{"sysinit.target", "basic.target", "local-fs.target", "remote-fs.target", "swap.target", "network-online.target"}
	return slices.Contains([]string{"mount", "device", "swap"}, unitname.Type(unit)) || slices.Contains(targets, unit)
}

func (g *unitGraph) start(name string, c cause) {
	n := g.node(name)
	asked := c.through == ""
	if !asked && (n.Load != "loaded" || running(n) && isBaseUnit(n.ID)) {
		return
	}
	if !g.markVisited(n, gen.VerbStart, c) {
		return
	}
	if asked || !running(n) {
		g.touch(n, gen.VerbStart, c)
		g.each(slices.Concat(n.Triggers, n.Successors), g.start, cause{n.ID, true})
	}
	g.followPulledIn(n, c)
}

// followPulledIn follows what a start brings with it, which systemd does for a unit that is active too.
func (g *unitGraph) followPulledIn(n systemd.Node, c cause) {
	g.each(n.Pulls, g.start, c.via(n))
	for _, name := range n.Conflicts {
		if running(g.node(name)) {
			g.stop(name, c.via(n))
		}
	}
}

func (g *unitGraph) stop(name string, c cause) {
	n := g.node(name)
	if !g.markVisited(n, gen.VerbStop, c) {
		return
	}
	if c.through == "" || running(n) {
		g.touch(n, gen.VerbStop, c)
		g.each(n.Successors, g.start, cause{n.ID, true})
		for _, name := range n.Pulls {
			if needed := g.node(name); needed.StopsWhenUnneeded && running(needed) && unitname.Type(name) != "slice" {
				g.stop(name, cause{n.ID, true})
			}
		}
	}
	g.each(n.Dependents, g.stop, c.via(n))
}

func (g *unitGraph) restart(name string, c cause) {
	n := g.node(name)
	if c.through != "" && !running(n) {
		return
	}
	if !g.markVisited(n, gen.VerbRestart, c) {
		return
	}
	g.touch(n, gen.VerbRestart, c)
	if running(n) {
		g.each(slices.Concat(n.Triggers, n.Successors), g.start, cause{n.ID, true})
		g.followPulledIn(n, c)
	} else {
		g.start(name, c)
	}
	g.each(n.Dependents, g.restart, c.via(n))
}

func (g *unitGraph) reload(name string, c cause) {
	n := g.node(name)
	if c.through != "" && !running(n) {
		return
	}
	if g.markVisited(n, gen.VerbReload, c) {
		g.touch(n, gen.VerbReload, c)
		g.each(n.Reloads, g.reload, c.via(n))
	}
}

// install follows the enabling or disabling of a unit. What is enabled starts at the next boot, with all that its start does.
func (g *unitGraph) install(name string, verb gen.Verb, c cause) {
	n := g.node(name)
	if !g.markVisited(n, verb, c) {
		return
	}
	if n.Load == "not-found" { // such as a template, which can be enabled and not loaded
		g.touch(n, verb, c)
		return
	}
	also, aliases, err := g.installs(n.ID)
	g.err = errors.Join(g.err, err)
	g.touch(n, verb, c, aliases...)
	if verb == gen.VerbEnable {
		g.each(n.Triggers, g.start, cause{n.ID, true})
		g.followPulledIn(n, cause{later: true})
	}
	for _, other := range also {
		g.install(other, verb, c.via(n))
	}
}

func (g *unitGraph) each(names []string, follow func(string, cause), c cause) {
	for _, name := range names {
		follow(name, c)
	}
}
