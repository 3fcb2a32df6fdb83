package spec

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

func (c *Catalog) addKinds(f *Findings, at place) {
	_, group, _ := strings.Cut(strings.TrimSuffix(path.Base(at.file), ".yaml"), "-")
	for _, e := range f.Kinds {
		k := e.Value
		k.Name, k.Group, k.tool, k.at = e.Name, group, f.Tool, at.in("kinds", e.Name)
		c.checkPatterns(k.LogPatterns, k.at.in("logPatterns"))
		if c.claim("kind", k.Name, k.at) {
			c.Kinds = append(c.Kinds, k)
		}
	}
}

// attachKinds gives each kind a copy of its tool, so that its thresholds and examples go the same way as a tool's.
func (c *Catalog) attachKinds() {
	var names []string
	for _, t := range c.Tools {
		names = append(names, t.Name)
	}
	for _, k := range c.Kinds {
		if !c.known("tool", k.tool, names, place{file: k.at.file, doc: k.at.doc}.in("tool")) {
			return
		}
		t := c.Tools[slices.Index(names, k.tool)]
		t.Kinds, k.Tool = append(t.Kinds, k), new(*t)
		k.Tool.Kinds, k.Tool.Thresholds, k.Tool.Examples = []*Kind{k}, k.Thresholds, k.Examples
		k.Tool.kind, k.Tool.at, k.Tool.Path = k, k.at, k.at.file
	}
}

// judges are all that have thresholds and examples.
func (c *Catalog) judges() []*Tool {
	judges := slices.Clone(c.Tools)
	for _, k := range c.Kinds {
		judges = append(judges, k.Tool)
	}
	return judges
}

func (c *Catalog) findingKinds() *Shape {
	kinds := &Shape{Type: "enum", Doc: "A kind of finding.", at: c.Kinds[0].at}
	for _, k := range c.Kinds {
		kinds.Values.add(k.Name, k.Meaning)
	}
	return kinds
}

// resolveKinds checks the names that kinds use, and spells out the groups among their causes.
func (c *Catalog) resolveKinds() {
	var causes []string
	for _, k := range c.Kinds {
		causes = append(causes, k.Name, k.Group)
	}
	for _, t := range c.Tools {
		for _, k := range t.Kinds {
			k.Tool.Arguments, k.Tool.Result = t.Arguments, t.Result
			c.allKnown("subject", k.Subjects, c.named("SubjectType", k.at).Values.Names(), k.at.in("subjects"))
			c.allKnown("status", k.Severities, t.Statuses.Names(), k.at.in("severities"))
			c.allKnown("category", k.LogCategories, c.named("LogCategory", k.at).Values.Names(), k.at.in("logCategories"))
			c.allKnown("kind", k.Causes, causes, k.at.in("causes"))
			c.allKnown("kind", k.Precedes, c.findingKinds().Values.Names(), k.at.in("precedes"))
			if k.Over != nil {
				c.allKnown("edge", k.Over, c.named("EdgeKind", k.at).Values.Names(), k.at.in("over"))
			}
			if k.Remedies != nil {
				c.allKnown("remedy", k.Remedies, c.named("Remedy", k.at).Values.Names(), k.at.in("remedies"))
			}
			if (k.Causes == nil) != (k.Over == nil) {
				c.failf(k.at, "causes and over go together: one says what it explains, and the other by which edges")
			}
			named := k.Causes
			k.Causes = nil
			for _, other := range c.Kinds {
				if slices.Contains(named, other.Name) || slices.Contains(named, other.Group) {
					k.Causes = append(k.Causes, other.Name)
				}
			}
		}
	}
}

func (c *Catalog) allKnown(kind string, used, names []string, at place) {
	for i, name := range used {
		c.known(kind, name, names, at.in(i))
	}
}

func (c *Catalog) checkReached(k *Kind) {
	if !slices.ContainsFunc(k.Examples, func(e *Example) bool { return bytes.Contains(e.Then, []byte(`"`+k.Name+`"`)) }) {
		c.failf(k.at, "no example reaches this kind")
	}
}
