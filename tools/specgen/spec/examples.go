package spec

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
)

// checkSamples checks every sample value in the specs against its schema, and that every tool has the examples that it needs.
func (c *Catalog) checkSamples() {
	for _, e := range c.Evidence {
		c.fits(e.Value.Typical, e.Value.Shape, Accepted, e.Value.at.in("typical"))
	}
	for _, f := range c.Files {
		c.fits(f.Value.Example, f.Value.Shape, Accepted, f.Value.at.in("example"))
	}
	for _, t := range c.Tools {
		c.checkHasExamples(t)
	}
	for _, t := range c.toolsAndKinds() {
		c.checkExamples(t)
	}
}

// checkHasExamples refuses a tool that no golden spec tests, unless its spec says that it only relays.
func (c *Catalog) checkHasExamples(t *Tool) {
	judges := len(t.Statuses)+len(t.Thresholds)+len(t.Evidence)+len(t.Examples) > 0
	switch {
	case t.Relays != "" && (judges || t.Action != nil):
		c.failf(t.at.in("relays"), "is for a tool without statuses, thresholds, evidence, examples or an action")
	case t.Action != nil && len(t.Action.Decisions) == 0:
		c.failf(t.at.in("action"), "needs decisions: examples of what the gate decides")
	case t.Action == nil && t.Relays == "" && len(t.Examples) == 0:
		c.failf(t.at.in("name"), "the tool needs examples; if it judges nothing, say what it passes on in relays")
	}
}

// checkExamples checks the examples of a tool or a kind, and that they reach each of its statuses.
func (c *Catalog) checkExamples(t *Tool) {
	reached := map[string]bool{}
	for i, e := range t.Examples {
		at := t.at.in("examples", i)
		c.claim("example", cmp.Or(t.kind, &Kind{Name: t.Name}).Name+" "+e.It, at.in("it"))
		c.checkGiven(t, e, at.in("given"))
		c.checkOnlyDifferences(e, at.in("given"))
		c.fits(e.Then, t.Result, Partial, at.in("then"))
		for _, field := range e.Says.Names() {
			c.known("field", field, t.Result.FlatFields().Names(), at.in("says", field))
		}
		var then struct {
			Status string `json:"status"`
		}
		if json.Unmarshal(e.Then, &then) == nil {
			reached[then.Status] = true
		}
	}
	for _, b := range t.Boundaries {
		for _, e := range b.Examples {
			if c.faults == nil {
				c.checkGiven(t, e, b.Definition.at.in("probe"))
				c.fits(e.Then, t.Result, Partial, b.Use.at)
			}
		}
	}
	if t.kind != nil {
		c.checkReached(t.kind)
		return
	}
	for _, status := range t.Statuses.Names() {
		if !reached[status] {
			c.failf(t.at.in("statuses", status), "no example reaches this status")
		}
	}
}

// checkGiven checks an example's evidence and arguments against their schemas.
func (c *Catalog) checkGiven(t *Tool, e *Example, at place) {
	for _, given := range e.Given {
		if given.Name != "input" && c.known("evidence", given.Name, t.Evidence, at.in(given.Name)) {
			evidence, _ := c.Evidence.Get(given.Name)
			c.fits(given.Value, evidence.Shape, Partial, at.in(given.Name))
		}
	}
	c.fits(e.Arguments(), t.Arguments, Accepted, at.in("input"))
}

// checkOnlyDifferences refuses an example that repeats a value of the typical evidence, which would hide what it is about.
func (c *Catalog) checkOnlyDifferences(e *Example, at place) {
	for _, given := range e.Given {
		evidence, isEvidence := c.Evidence.Get(given.Name)
		if !isEvidence {
			continue
		}
		var stated, typical any
		if json.Unmarshal(given.Value, &stated) == nil && json.Unmarshal(evidence.Typical, &typical) == nil {
			c.refuseRepeats(stated, typical, at.in(given.Name))
		}
	}
}

// refuseRepeats compares objects key by key. It compares a list as a whole, since an example's list replaces the typical one.
func (c *Catalog) refuseRepeats(stated, typical any, at place) {
	if reflect.DeepEqual(stated, typical) {
		c.failf(at, "the typical evidence has this already; give only what differs")
		return
	}
	statedFields, _ := stated.(map[string]any)
	typicalFields, _ := typical.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(statedFields)) {
		if usual, has := typicalFields[name]; has {
			c.refuseRepeats(statedFields[name], usual, at.in(name))
		}
	}
}

// Arguments returns the JSON that the example calls its tool with.
func (e *Example) Arguments() []byte {
	if input, given := e.Given.Get("input"); given {
		return input
	}
	return []byte("{}")
}
