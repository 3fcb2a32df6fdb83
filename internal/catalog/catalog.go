// Package catalog is the one way to a tool. Every front end lists and calls through it, so names, arguments, deadlines
// and the choice of tools are the same in all of them.
package catalog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"guardian/gen"
	"guardian/internal/document"
	"guardian/internal/guard"
	"guardian/internal/pick"
)

// Errors in what a caller asked for.
var (
	ErrUnknownTool = errors.New("unknown tool")
	ErrArguments   = guard.ErrArguments // a source can be the one to find the fault
)

// SupervisorToolset is the toolset that is only for people.
const SupervisorToolset = "supervisor"

// Options choose the tools and how they are named.
type Options struct {
	Toolsets    []string // empty for all
	Sealed      bool
	DottedNames bool
	// Deadline is how long a call of a class may take now.
	Deadline func(class string) time.Duration
	// CouldAllow tells whether the policy could allow a tool that changes something. One that it could not is not listed,
	// and a call of it gets the gate's refusal. Without this there is no gate, and no such tool.
	CouldAllow func(tool string) bool
	// VerdictsOnly withholds the tools that show the host's own names and text.
	VerdictsOnly bool
	// Supervisor offers the supervisory tools, which otherwise can be neither listed nor called.
	Supervisor bool
	Hosts      Hosts
}

// A Catalog is the tools that this process offers.
type Catalog struct {
	tools  []*Tool // all that can be called
	listed []*Tool
	core   bool // the list is cut down to the core tools
}

// New returns the catalog of those generated tools that the options choose. What --sealed leaves out can be neither listed nor
// called, and the same holds for --toolsets unless it names the core.
func New(tools []gen.Tool, toolsets *gen.Toolsets, options Options) (*Catalog, error) {
	c := &Catalog{}
	for _, name := range options.Toolsets {
		if known := ToolsetNames(tools); !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown toolset %q; %s", name, document.Suggest(name, known))
		}
	}
	core := slices.Contains(options.Toolsets, CoreToolset)
	chosen := func(t gen.Tool) bool {
		return len(options.Toolsets) == 0 || core || slices.Contains(options.Toolsets, t.Toolset)
	}
	allowed := func(t gen.Tool) bool { return chosen(t) && options.CouldAllow != nil && options.CouldAllow(t.Name) }
	for i, t := range tools {
		// Whatever can ask for approval needs the tool that reads the answer.
		needed := t.Name == gen.ActionStatusName && slices.ContainsFunc(tools, allowed)
		if (!chosen(t) && !needed) || !options.offers(t) {
			continue
		}
		tool := newTool(&tools[i], toolsets, options)
		c.tools = append(c.tools, tool)
		if (!tool.showsHostText || !options.VerdictsOnly) && (t.Effect != "change" || allowed(t)) {
			c.listed = append(c.listed, tool)
		}
	}
	if core {
		return c.Core(options.Toolsets...), nil
	}
	return c, nil
}

// offers reports whether a tool can exist in this process, whichever toolsets are chosen.
func (o Options) offers(t gen.Tool) bool {
	switch {
	case o.Sealed:
		return t.Sealed && t.Effect == "read"
	case t.Toolset == SupervisorToolset:
		return o.Supervisor
	}
	return t.Effect == "read" || (t.Effect == "change" && o.CouldAllow != nil)
}

// ToolsetNames lists the core, and the toolsets that the tools belong to.
func ToolsetNames(tools []gen.Tool) []string {
	names := []string{CoreToolset}
	for _, t := range tools {
		names = append(names, t.Toolset)
	}
	return slices.Compact(names)
}

// Tools returns the tools that are listed.
func (c *Catalog) Tools() []*Tool { return slices.Clone(c.listed) }

// For returns the part of the catalog that a role may call.
func (c *Catalog) For(role gen.Role) *Catalog {
	rank := func(role gen.Role) int { return slices.Index(gen.RoleValues, role) }
	permitted := func(t *Tool) bool { return rank(t.LeastRole()) <= rank(role) }
	return &Catalog{tools: pick.Where(c.tools, permitted), listed: pick.Where(c.listed, permitted), core: c.core}
}

// Lists reports whether a tool is among Tools.
func (c *Catalog) Lists(name string) bool { return c.listedTool(name) != nil }

func (c *Catalog) listedTool(name string) *Tool {
	return pick.First(c.listed, func(t *Tool) bool { return t.Name == name })
}

// Find returns the tool with a name, which may be spelled with dots or with underscores.
func (c *Catalog) Find(name string) (*Tool, error) {
	for _, t := range c.tools {
		if name == t.Name || name == t.undotted {
			return t, nil
		}
	}
	var known []string
	for _, t := range c.Tools() {
		known = append(known, t.ListedName)
	}
	return nil, fmt.Errorf("%w %.80q; %s", ErrUnknownTool, name, document.Suggest(name, known))
}
