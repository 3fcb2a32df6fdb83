package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/crash"
	"guardian/internal/document"
	"guardian/internal/printable"
)

// A Tool is a generated registration bound to its implementation.
type Tool struct {
	*gen.Tool
	ListedName string

	showsHostText bool      // it shows the host's own names and text
	undotted      string    // the spelling that every client and model API accepts
	host          HostTools // for a call that takes no `host`
	hosts         Hosts
	arguments     func() *document.Schema
	types         func() map[string]string // of the arguments, by name
}

// newTool binds a generated tool to its implementation.
func newTool(t *gen.Tool, toolsets *gen.Toolsets, options Options) *Tool {
	tool := &Tool{
		Tool:          t,
		ListedName:    t.Name,
		showsHostText: t.Effect == "read" && !t.Sealed && t.Name != gen.ActionStatusName && t.Toolset != SupervisorToolset,
		undotted:      strings.ReplaceAll(t.Name, ".", "_"),
		host:          HostTools{toolsets, options.Deadline, options.VerdictsOnly},
		hosts:         options.Hosts,
		arguments:     document.LazySchema(gen.Schemas, t.AcceptedSchema),
		types:         argumentTypes(t.ListedSchema),
	}
	if !options.DottedNames {
		tool.ListedName = tool.undotted
	}
	return tool
}

// LeastRole returns the role that a token needs for a tool.
func (t *Tool) LeastRole() gen.Role {
	if t.Toolset == SupervisorToolset {
		return gen.RoleSupervisor
	} else if t.Effect == "change" {
		return gen.RoleAgent
	}
	return gen.RoleViewer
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
	on, arguments, err := t.chooseHost(arguments)
	if err != nil {
		return nil, err
	} else if t.showsHostText && on.VerdictsOnly {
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

// TextOf returns what the text block holds for a result.
func (t *Tool) TextOf(result jsontext.Value) string {
	var fields map[string]jsontext.Value
	if t.Text != "" && json.Unmarshal(result, &fields) == nil {
		result = fields[t.Text]
	}
	return string(result)
}

// decode checks the arguments against the tool's schema, and reads them into its input.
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
