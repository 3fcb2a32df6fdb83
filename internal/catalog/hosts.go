package catalog

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/document"
)

// Hosts gives tools the argument `host`, when it has more than one name.
type Hosts struct {
	Names []string // the default first
	Open  func(name string) (HostTools, error)
}

// A HostTools is where a call runs.
type HostTools struct {
	Toolsets     *gen.Toolsets
	Deadline     func(class string) time.Duration
	VerdictsOnly bool
}

// mostListedHosts keeps tools/list small: every tool's schema repeats the names.
const mostListedHosts = 12

func (t *Tool) takesHost() bool {
	return len(t.hosts.Names) > 1 && t.Toolset != "fleet" && t.Toolset != SupervisorToolset && t.Name != gen.ActionStatusName
}

// ListedInput is the schema of the arguments that a client is shown.
func (t *Tool) ListedInput() (jsontext.Value, error) {
	text, err := gen.Schemas.ReadFile(t.ListedSchema)
	if err != nil || !t.takesHost() {
		return text, err
	}
	host := struct {
		Type    string   `json:"type"`
		Enum    []string `json:"enum,omitempty"`
		Default string   `json:"default"`
	}{"string", nil, t.hosts.Names[0]}
	if len(t.hosts.Names) <= mostListedHosts {
		host.Enum = t.hosts.Names
	}
	schema, properties := map[string]jsontext.Value{}, map[string]jsontext.Value{}
	var errs [4]error
	if errs[0] = json.Unmarshal(text, &schema); schema["properties"] != nil {
		errs[1] = json.Unmarshal(schema["properties"], &properties)
	}
	properties["host"], errs[2] = json.Marshal(host)
	schema["properties"], errs[3] = json.Marshal(properties, json.Deterministic(true))
	text, err = json.Marshal(schema, json.Deterministic(true))
	return text, errors.Join(append(errs[:], err)...)
}

// place takes `host` out of the arguments. Those that are no object are left for the tool's schema to refuse.
func (t *Tool) place(arguments []byte) (on HostTools, rest []byte, err error) {
	if !t.takesHost() {
		return t.host, arguments, nil
	}
	name, fields := t.hosts.Names[0], map[string]jsontext.Value{}
	if doc, err := document.ParseJSON(arguments); err == nil && json.Unmarshal(doc.JSON, &fields) == nil && fields["host"] != nil {
		if fields["host"].Kind() != jsontext.KindString || json.Unmarshal(fields["host"], &name) != nil {
			return on, nil, fmt.Errorf("%w: host: must be the name of a configured host", ErrArguments)
		} else if !slices.Contains(t.hosts.Names, name) {
			return on, nil, fmt.Errorf("%w: host: %.80q is not configured; %s", ErrArguments, name, document.Suggest(name, t.hosts.Names))
		}
		delete(fields, "host")
		if arguments, err = json.Marshal(fields); err != nil {
			return on, nil, err
		}
	}
	on, err = t.hosts.Open(name)
	return on, arguments, err
}
