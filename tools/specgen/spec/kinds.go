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
		k.Tool = new(*t)
		t.Kinds = append(t.Kinds, k)
		k.Tool.Kinds, k.Tool.Thresholds, k.Tool.Examples = []*Kind{k}, k.Thresholds, k.Examples
		k.Tool.kind, k.Tool.at, k.Tool.Path = k, k.at, k.at.file
	}
}

// toolsAndKinds returns all that has thresholds and examples: the tools, and the copy of its tool that stands for each kind.
func (c *Catalog) toolsAndKinds() []*Tool {
	all := slices.Clone(c.Tools)
	for _, k := range c.Kinds {
		all = append(all, k.Tool)
	}
	return all
}

// findingKinds returns the enum of all kinds of finding.
func (c *Catalog) findingKinds() *Shape {
	kinds := &Shape{Type: "enum", Doc: "A kind of finding.", at: c.Kinds[0].at}
	for _, k := range c.Kinds {
		kinds.Values.add(k.Name, k.Meaning)
	}
	return kinds
}

// resolveKinds checks the names that kinds use, and spells out the groups among their causes.
func (c *Catalog) resolveKinds() {
	for _, t := range c.Tools {
		for _, k := range t.Kinds {
			k.Tool.Arguments, k.Tool.Result = t.Arguments, t.Result
			c.checkKindNames(k)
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

// checkReached refuses a kind that none of its examples expects.
func (c *Catalog) checkReached(k *Kind) {
	if !slices.ContainsFunc(k.Examples, func(e *Example) bool { return bytes.Contains(e.Then, []byte(`"`+k.Name+`"`)) }) {
		c.failf(k.at, "no example reaches this kind")
	}
}

func (c *Catalog) checkKindNames(k *Kind) {
	var causes []string
	for _, other := range c.Kinds {
		causes = append(causes, other.Name, other.Group)
	}
	c.allKnown("subject", k.Subjects, c.named("SubjectType", k.at).Values.Names(), k.at.in("subjects"))
	c.allKnown("status", k.Severities, k.Tool.Statuses.Names(), k.at.in("severities"))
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
}
