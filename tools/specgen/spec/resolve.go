package spec

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// resolveShapes gives every Shape its kind and its Go name, and builds those that no spec spells out.
func (c *Catalog) resolveShapes() {
	for _, t := range c.Tools {
		c.Statuses = append(c.Statuses, t.Statuses.Names()...)
	}
	slices.Sort(c.Statuses)
	c.Statuses = slices.Compact(c.Statuses)

	c.Types.add("LogCategory", c.logCategories())
	if len(c.Kinds) > 0 {
		c.Types.add("FindingKind", c.findingKinds())
	}
	c.Types.add("Thresholds", c.thresholdSettings())
	for _, t := range c.Types {
		c.named(t.Name, t.Value.at)
	}
	for _, e := range c.Evidence {
		e.Value.Shape = c.named(e.Value.Type, e.Value.at.in("type"))
	}
	for _, f := range c.Files {
		f.Value.Shape = c.named(f.Value.Type, f.Value.at.in("type"))
	}
	for _, t := range c.Tools {
		c.resolveTool(t)
	}
}

func (c *Catalog) logCategories() *Shape {
	categories := &Shape{Type: "enum", Doc: "A kind of fault that a log line reports."}
	for _, r := range c.LogRules {
		categories.Values.add(r.Category, r.Meaning)
	}
	categories.Values.add("UNKNOWN", c.Ordinary.Meaning)
	return categories
}

func (c *Catalog) resolveTool(t *Tool) {
	for i, name := range t.Evidence {
		c.known("evidence", name, c.Evidence.Names(), t.at.in("evidence", i))
	}
	if t.Text != "" {
		c.known("field", t.Text, t.Output.Names(), t.at.in("text"))
	}
	t.Arguments = &Shape{Type: "object", Doc: "The arguments of " + t.Name + ".", Fields: t.Input, at: t.at.in("input")}
	t.Result = &Shape{Type: "object", Doc: "The result of " + t.Name + ".", at: t.at.in("output")}
	fields := &t.Result.Fields
	if len(t.Statuses) > 0 {
		fields.add("status", &Shape{Type: "status", Statuses: t.Statuses.Names(), Doc: "The verdict."})
		fields.add("summary", &Shape{Type: "string", Doc: "The verdict and its reason, in words."})
	}
	*fields = append(*fields, t.Output...)
	if len(t.Thresholds) > 0 {
		used := &Shape{Type: "object", Doc: "The thresholds that were applied."}
		for _, b := range t.Boundaries {
			used.Fields.add(b.Name, &Shape{Type: "number", Doc: b.Definition.Doc})
		}
		fields.add("thresholds", used)
	}
	if t.HasLimitations() {
		fields.add("limitations", &Shape{Type: "list of string", Doc: "What this result cannot tell."})
	}
	c.resolveFields(t.Arguments, t.GoName+"Input", t.Arguments.at)
	c.resolveFields(t.Result, t.GoName+"Result", t.Result.at)
}

// HasLimitations tells whether the tool's result has that field.
func (t *Tool) HasLimitations() bool { return len(t.Statuses)+len(t.Limitations)+len(t.Caveats) > 0 }

// named resolves a named type on its first use. It returns an empty Shape after a fault.
func (c *Catalog) named(name string, usedAt place) *Shape {
	if !c.known("type", name, c.Types.Names(), usedAt) {
		return &Shape{}
	}
	s, _ := c.Types.Get(name)
	if !s.visited {
		s.visited = true
		c.resolve(s, name)
		if s.List || s.Nullable {
			c.failf(s.at.in("type"), `a named type is a single value; say "list of" or "or null" where it is used`)
		}
	} else if s.Kind == "" && c.faults == nil {
		c.failf(usedAt, "%s contains itself; schemas are written out in full, so a type cannot be recursive", name)
	}
	return s
}

// resolve reads a type such as "list of Change or null". An object or enum defined on the spot gets goName.
func (c *Catalog) resolve(s *Shape, goName string) {
	var base string
	base, s.Nullable = strings.CutSuffix(s.Type, " or null")
	base, s.List = strings.CutPrefix(base, "list of ")
	if base == "string or list" {
		base, s.List, s.OrString = "string", true, true
	}
	c.checkKeys(s, base)
	switch base {
	case "string", "integer", "number", "boolean", "json", "any":
		s.Kind = base
	case "object":
		c.resolveFields(s, goName, s.at.in("fields"))
	case "enum":
		s.Kind, s.GoName = base, goName
		s.Declares = c.claim("Go name", goName, s.at)
		c.allKnown("value", s.Booleans, s.Values.Names(), s.at.in("booleans"))
	case "status":
		s.Kind, s.GoName = "enum", "Status"
		for i, status := range s.Statuses {
			c.known("status", status, c.Statuses, s.at.in("statuses", i))
			s.Values.add(status, "")
		}
	default:
		n := c.named(base, s.at.in("type"))
		s.Kind, s.GoName, s.Fields, s.Values, s.AnyCase = n.Kind, n.GoName, n.Fields, n.Values, n.AnyCase
		s.Doc, s.Pattern, s.Means, s.Booleans = cmp.Or(s.Doc, n.Doc), n.Pattern, n.Means, n.Booleans
		s.Min, s.Max = cmp.Or(s.Min, n.Min), cmp.Or(s.Max, n.Max)
		s.spelling = cmp.Or(spellingOf[base], n.spelling)
		s.IsTime = strings.HasSuffix(base, "Time") && n.Kind == "string"
	}
	if c.faults != nil {
		return
	}
	if s.Doc == "" {
		c.failf(s.at, "needs a doc")
	}
	if s.Inline && (s.Kind != "object" || s.List || s.Nullable || s.Optional) {
		c.failf(s.at.in("inline"), "only a single object that is always there can be inline")
	}
	if s.Default != nil {
		c.fits(s.Default, s, Accepted, s.at.in("default"))
	}
}

func (c *Catalog) resolveFields(s *Shape, goName string, at place) {
	for _, f := range s.Fields {
		f.Value.at = at.in(f.Name)
		c.resolve(f.Value, strings.TrimSuffix(goName, "Result")+GoName(f.Name))
	}
	for _, f := range s.FlatFields() {
		c.claim("field", goName+"."+GoName(f.Name), f.Value.at)
	}
	s.Kind, s.GoName = "object", goName
	s.Declares = c.claim("Go name", goName, s.at)
}

// FileName returns the name of the spec file that defines a named type, without its folder and extension. It is empty for a type
// that the generator derives.
func (s *Shape) FileName() string {
	folder, name := path.Split(s.at.file)
	if folder != "spec/shared/" {
		return ""
	}
	return strings.TrimSuffix(name, ".yaml")
}

// FlatFields lists an object's fields as they are in JSON, with those of inline objects among them.
func (s *Shape) FlatFields() (fields Ordered[*Shape]) {
	for _, f := range s.Fields {
		if f.Value.Inline {
			fields = append(fields, f.Value.FlatFields()...)
		} else {
			fields = append(fields, f)
		}
	}
	return fields
}

// checkKeys refuses a key that would be ignored, and a type that lacks the key it is made of.
func (c *Catalog) checkKeys(s *Shape, base string) {
	for _, key := range []struct {
		name, owner string
		present     bool
	}{{"fields", "object", s.Fields != nil}, {"values", "enum", s.Values != nil}, {"statuses", "status", s.Statuses != nil}} {
		if key.present != (base == key.owner) {
			c.failf(s.at.in(key.name), "goes with the type %s, which needs it", key.owner)
		}
	}
	if _, err := regexp.Compile(s.Pattern); err != nil {
		c.failf(s.at.in("pattern"), "%v", err)
	} else if s.Pattern != "" && (base != "string" || s.Means == "") {
		c.failf(s.at.in("pattern"), "goes with the type string, and with means")
	}
	if !s.List && (s.MinItems != nil || s.MaxItems != nil) {
		c.failf(s.at.in("type"), "minItems and maxItems go with a list")
	}
}
