package spec

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An Action is the part of a tool's spec that makes it a row in the table of actions.
type Action struct {
	// The argument that names what is changed: a string, or a list of them.
	Targets string `json:"targets,omitempty"`
	// What is changed, if no argument names it.
	Target string `json:"target,omitempty"`
	// The field of the result that holds the target as it was asked for.
	Echo string `json:"echo,omitempty"`
	// The verbs for each type of target. The first of each is the tool's own.
	Does Ordered[[]string] `json:"does,omitempty"`
	// The verb that the argument now adds.
	Now        string      `json:"now,omitempty"`
	Adds       Additions   `json:"adds,omitzero"`
	Permission *Permission `json:"permission,omitempty"`
	// A person is asked even where the permission allows it, and under a bypass.
	AlwaysAsks bool `json:"alwaysAsks,omitempty"`
	// It reverses other actions, under their permissions.
	Undoes bool `json:"undoes,omitempty"`
	// What the operating system must grant.
	Privilege string `json:"privilege,omitempty" jsonschema:"enum=jobs,enum=unit_files,enum=manager,enum=containers,enum=root,enum=none"`
	// What an undo needs.
	Keeps Ordered[*Shape] `json:"keeps,omitempty"`
	// From what it keeps, it can tell what an interrupted run has left.
	Inspects bool `json:"inspects,omitempty"`
	// Examples of what the gate decides.
	Decisions []*Decision `json:"decisions,omitempty"`

	Kept *Shape `json:"-"`
}

// A Decision becomes a golden spec of the gate.
type Decision struct {
	// Completes the sentence: it ...
	It string `json:"it"`
	// The config. By default it is empty.
	Config jsontext.Value `json:"config,omitempty"`
	// The arguments.
	Input jsontext.Value `json:"input,omitempty"`
	// What the host makes of the target, where that differs from the tool's own verb on its name.
	Step     jsontext.Value `json:"step,omitempty"`
	Decision string         `json:"decision" jsonschema:"enum=allow,enum=ask,enum=deny"`
	// The setting or rule that decides.
	Rule string `json:"rule"`
}

// Arguments returns the JSON that the example calls its tool with.
func (d *Decision) Arguments() []byte {
	if d.Input == nil {
		return []byte("{}")
	}
	return d.Input
}

// Additions are the values that an action brings to two shared enums.
type Additions struct {
	// Values of TargetType, each with its meaning.
	Types Ordered[string] `json:"types,omitempty"`
	// Values of Verb, each with its past participle.
	Verbs Ordered[string] `json:"verbs,omitempty"`
}

// A Permission is a key under permissions in the config. One action defines it, and others give only its key.
type Permission struct {
	Key string `json:"key" jsonschema:"pattern=^[a-z][a-z_]*$"`
	// What it allows.
	Doc string `json:"doc,omitempty"`
	// It is a list of paths, and no level.
	Globs bool `json:"globs,omitempty"`
}

// Actions returns the tools that change the host.
func (c *Catalog) Actions() []*Tool {
	return slices.DeleteFunc(slices.Clone(c.Tools), func(t *Tool) bool { return t.Action == nil })
}

// Permissions returns the permissions that the actions define.
func (c *Catalog) Permissions() (defined []*Permission) {
	for _, t := range c.Actions() {
		if p := t.Action.Permission; p != nil && p.Doc != "" {
			defined = append(defined, p)
		}
	}
	return defined
}

// extendShared adds what the actions bring to the shared types, before those are resolved.
func (c *Catalog) extendShared() {
	for _, t := range c.Actions() {
		at := t.at.in("action")
		c.addValues("TargetType", t.Action.Adds.Types, at)
		c.addValues("Verb", t.Action.Adds.Verbs, at)
		c.addPermission(t.Action.Permission, at.in("permission"))
		c.addFixArguments(t)
	}
}

// shared finds a named type that actions rely on. It is empty after a fault.
func (c *Catalog) shared(name string, at place) *Shape {
	if !c.known("type", name, c.Types.Names(), at) {
		return &Shape{}
	}
	s, _ := c.Types.Get(name)
	return s
}

// addValues adds values to a shared enum. Two actions may bring the same value.
func (c *Catalog) addValues(enum string, values Ordered[string], at place) {
	s := c.shared(enum, at)
	for _, v := range values {
		if _, has := s.Values.Get(v.Name); !has {
			s.Values.add(v.Name, v.Value)
		}
	}
}

// addPermission adds the permission that an action defines to the config's type.
func (c *Catalog) addPermission(p *Permission, at place) {
	if p == nil || p.Doc == "" || !c.claim("permission", p.Key, at.in("key")) {
		return
	}
	field := &Shape{Type: "Decision", Default: []byte(`"deny"`), Doc: p.Doc}
	if p.Globs {
		field = &Shape{Type: "list of Glob", Default: []byte(`[]`), Doc: p.Doc}
	}
	c.shared("Permissions", at).Fields.add(p.Key, field)
}

// addFixArguments adds an action's arguments to those of NextStep, so that a finding's fix can carry them.
func (c *Catalog) addFixArguments(t *Tool) {
	arguments, found := c.shared("NextStep", t.at).Fields.Get("arguments")
	for _, f := range t.Input {
		if !found || f.Name == "dry_run" || f.Name == "now" || slices.Contains(arguments.Fields.Names(), f.Name) {
			continue
		}
		plain := strings.Replace(strings.TrimSuffix(f.Value.Type, " or null"), "string or list", "list of string", 1)
		arguments.Fields.add(f.Name, &Shape{
			Type: plain, Doc: "As " + t.Name + " takes it.", Values: f.Value.Values, Multiline: f.Value.Multiline, Optional: true,
		})
	}
}

// resolveActions checks each action against the shapes, and against the other actions.
func (c *Catalog) resolveActions() {
	permissionOf := map[string]string{}
	for _, t := range c.Actions() {
		a, at := t.Action, t.at.in("action")
		c.checkBinding(t, at)
		c.resolvePermission(a.Permission, at.in("permission"))
		c.checkVerbs(a, permissionOf, at)
		c.checkDecisions(t, at.in("decisions"))
		if a.Inspects && a.Keeps == nil {
			c.failf(at.in("inspects"), "goes with keeps")
		}
		if a.Keeps != nil {
			a.Kept = &Shape{Type: "object", Doc: "What an undo of " + t.Name + " needs.", Fields: a.Keeps, at: at.in("keeps")}
			c.resolveFields(a.Kept, t.GoName+"Kept", a.Kept.at)
		}
	}
}

func (c *Catalog) checkDecisions(t *Tool, at place) {
	for i, d := range t.Action.Decisions {
		c.claim("example", t.Name+" "+d.It, at.in(i, "it"))
		c.fits(d.Arguments(), t.Arguments, Accepted, at.in(i, "input"))
		if d.Config != nil {
			c.fits(d.Config, c.shared("Config", at), Accepted, at.in(i, "config"))
		}
		if d.Step != nil {
			c.fits(d.Step, c.shared("Step", at), Partial, at.in(i, "step"))
		}
	}
}

// resolvePermission checks that some action defines a permission, and copies what that says of it.
func (c *Catalog) resolvePermission(p *Permission, at place) {
	if p == nil {
		return
	}
	var keys []string
	for _, defined := range c.Permissions() {
		keys = append(keys, defined.Key)
		if defined.Key == p.Key {
			p.Globs = defined.Globs
		}
	}
	c.known("permission", p.Key, keys, at.in("key"))
}

// checkBinding refuses arguments and results that the generated tool could not handle.
func (c *Catalog) checkBinding(t *Tool, at place) {
	if t.Effect != "change" {
		c.failf(at, "goes with the effect change")
	}
	if _, has := t.Input.Get("dry_run"); !has {
		c.failf(t.at.in("input"), "an action takes dry_run")
	}
	if t.Action.Target == "" {
		c.known("argument", t.Action.Targets, t.Input.Names(), at.in("targets"))
	}
	for _, f := range t.Output {
		s := f.Value
		listed := s.List && len(s.Fields) == 2 && s.Fields[1].Value.GoName == "ActionResult"
		if !listed && s.Type != "string" && (s.GoName != "ActionResult" || !s.Inline) {
			c.failf(s.at, "an action's result has its target's name and an inline ActionResult, or a list of those")
		}
	}
}

// checkVerbs checks what an action does. permissionOf holds the permission of each verb on each type of target so far, since two
// actions may not put the same one under different permissions.
func (c *Catalog) checkVerbs(a *Action, permissionOf map[string]string, at place) {
	if a.Now != "" {
		c.known("verb", a.Now, c.shared("Verb", at).Values.Names(), at.in("now"))
	}
	for _, does := range a.Does {
		c.known("type of target", does.Name, c.shared("TargetType", at).Values.Names(), at.in("does", does.Name))
		c.allKnown("verb", does.Value, c.shared("Verb", at).Values.Names(), at.in("does", does.Name))
		if a.Permission == nil {
			continue
		}
		for _, verb := range does.Value {
			job := verb + " a " + does.Name
			if earlier := permissionOf[job]; earlier != "" && earlier != a.Permission.Key {
				c.failf(at.in("does", does.Name), "to %s is under the permission %s already", job, earlier)
				continue
			}
			permissionOf[job] = a.Permission.Key
		}
	}
	if len(a.Does) == 0 || len(a.Does[0].Value) == 0 {
		c.failf(at, "needs does, with a type of target and a verb")
	}
}
