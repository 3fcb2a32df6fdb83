// Package catalog is the one way to a tool. Every front end lists and calls through it, so names, arguments, deadlines
// and the choice of tools are the same in all of them.
package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/document"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/printable"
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

// A Tool is a generated registration bound to its implementation.
type Tool struct {
	*gen.Tool
	ListedName string

	revealing bool      // it shows the host's own names and text
	undotted  string    // the spelling that every client and model API accepts
	host      HostTools // for a call that takes no `host`
	hosts     Hosts
	arguments func() *document.Schema
	types     func() map[string]string // of the arguments, by name
}

// New picks from the generated tools. What --sealed leaves out can be neither listed nor called, and the same holds for
// --toolsets unless it names the core.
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
		tool := &Tool{
			Tool: &tools[i], ListedName: t.Name, undotted: strings.ReplaceAll(t.Name, ".", "_"), hosts: options.Hosts,
			arguments: document.LazySchema(gen.Schemas, t.AcceptedSchema), host: HostTools{toolsets, options.Deadline, options.VerdictsOnly},
			revealing: t.Effect == "read" && !t.Sealed && t.Name != gen.ActionStatusName && t.Toolset != SupervisorToolset,
			types:     argumentTypes(t.ListedSchema),
		}
		if !options.DottedNames {
			tool.ListedName = tool.undotted
		}
		c.tools = append(c.tools, tool)
		if (!tool.revealing || !options.VerdictsOnly) && (t.Effect != "change" || allowed(t)) {
			c.listed = append(c.listed, tool)
		}
	}
	if core {
		return c.Core(options.Toolsets...), nil
	}
	return c, nil
}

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

// Tools lists the catalog.
func (c *Catalog) Tools() []*Tool { return slices.Clone(c.listed) }

// LeastRole is the role that a token needs for a tool.
func (t *Tool) LeastRole() gen.Role {
	if t.Toolset == SupervisorToolset {
		return gen.RoleSupervisor
	} else if t.Effect == "change" {
		return gen.RoleAgent
	}
	return gen.RoleViewer
}

// For is the part of the catalog that a role may call.
func (c *Catalog) For(role gen.Role) *Catalog {
	rank := func(role gen.Role) int { return slices.Index(gen.RoleValues, role) }
	permitted := func(t *Tool) bool { return rank(t.LeastRole()) <= rank(role) }
	return &Catalog{tools: pick.Where(c.tools, permitted), listed: pick.Where(c.listed, permitted), core: c.core}
}

// Lists tells whether a tool is among Tools.
func (c *Catalog) Lists(name string) bool { return c.listedTool(name) != nil }

func (c *Catalog) listedTool(name string) *Tool {
	return pick.First(c.listed, func(t *Tool) bool { return t.Name == name })
}

// Find takes a name in either spelling.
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

// Run checks the arguments and runs the tool within its deadline. It returns the result as JSON.
func (t *Tool) Run(ctx context.Context, arguments []byte) (jsontext.Value, error) {
	return crash.Value(t.ListedName, func() (jsontext.Value, error) { return t.run(ctx, arguments) })
}

func (t *Tool) run(ctx context.Context, arguments []byte) (jsontext.Value, error) {
	arguments, err := t.respell(arguments)
	if err != nil {
		return nil, err
	}
	on, arguments, err := t.place(arguments)
	if err != nil {
		return nil, err
	} else if t.revealing && on.VerdictsOnly {
		return nil, Failure{gen.Failure{
			Status: gen.StatusUnavailable, Source: gen.SourceSystemd, Category: gen.FailureCategoryPermissionDenied,
			Error: "This tool is switched off.", Hint: "The operator can set permissions.read in the config.",
		}}
	}
	ctx, cancel := context.WithTimeout(ctx, on.Deadline(t.Deadline))
	defer cancel()
	value, err := t.Call(ctx, on.Toolsets, func(input any) error { return t.decode(arguments, input) })
	if err != nil {
		return nil, err
	}
	if t.Toolset != SupervisorToolset { // its results hold an agent's own text, which a person must see as it is
		value = printable.Of(value)
	}
	// This encoder writes a nil slice as [], where encoding/json's null would fail the output schema.
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true))
}

// TextOf is what the text block holds for a result.
func (t *Tool) TextOf(result jsontext.Value) string {
	var fields map[string]jsontext.Value
	if t.Text != "" && json.Unmarshal(result, &fields) == nil {
		result = fields[t.Text]
	}
	return string(result)
}

func (t *Tool) decode(arguments []byte, input any) error {
	// Clients that have no arguments to give leave them out or send null.
	if trimmed := string(bytes.TrimSpace(arguments)); trimmed == "" || trimmed == "null" || trimmed == "{}" {
		if !t.TakesArguments {
			return nil // the commonest call needs no validator
		}
		arguments = []byte("{}")
	}
	doc, err := document.ParseJSON(arguments)
	if err == nil {
		err = doc.Decode(t.arguments(), input)
	}
	var fault *document.Error
	if errors.As(err, &fault) {
		return fmt.Errorf("%w: %s", ErrArguments, fault.Fault())
	}
	return err
}
