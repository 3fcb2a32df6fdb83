package catalog

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/document"
)

// Hosts gives tools the argument `host`, when it has more than one name.
type Hosts struct {
	Names []string // the default first
	Open  func(name string) (HostTools, error)
}

// A HostTools is the tools of one host, with that host's deadlines and permission to read.
type HostTools struct {
	Toolsets     *gen.Toolsets
	Deadline     func(class string) time.Duration
	VerdictsOnly bool
}

func (t *Tool) takesHost() bool {
	return len(t.hosts.Names) > 1 && t.Toolset != "fleet" && t.Toolset != SupervisorToolset && t.Name != gen.ActionStatusName
}

// ListedInput returns the schema of the arguments that a client is shown, with `host` among them if the tool takes one.
func (t *Tool) ListedInput() (jsontext.Value, error) {
	text, err := gen.Schemas.ReadFile(t.ListedSchema)
	if err != nil || !t.takesHost() {
		return text, err
	}
	host := struct {
		Type    string   `json:"type"`
		Enum    []string `json:"enum,omitempty"`
		Default string   `json:"default"`
	}{Type: "string", Default: t.hosts.Names[0]}
	if len(t.hosts.Names) <= limit.HostsInToolSchema { // every tool's schema repeats the names
		host.Enum = t.hosts.Names
	}
	return withProperty(text, "host", host)
}

// chooseHost takes `host` out of the arguments, and returns that host's tools. Arguments that are no object are left for the
// tool's schema to refuse.
func (t *Tool) chooseHost(arguments []byte) (on HostTools, rest []byte, err error) {
	if !t.takesHost() {
		return t.host, arguments, nil
	}
	name := t.hosts.Names[0]
	if fields := fieldsOf(arguments); fields["host"] != nil {
		err = json.Unmarshal(fields["host"], &name)
		if err != nil || fields["host"].Kind() != jsontext.KindString {
			return on, nil, fmt.Errorf("%w: host: must be the name of a configured host", ErrArguments)
		}
		if !slices.Contains(t.hosts.Names, name) {
			return on, nil, fmt.Errorf("%w: host: %.80q is not configured; %s", ErrArguments, name, document.Suggest(name, t.hosts.Names))
		}
		delete(fields, "host")
		arguments, err = json.Marshal(fields)
		if err != nil {
			return on, nil, err
		}
	}
	on, err = t.hosts.Open(name)
	return on, arguments, err
}

// withProperty returns the schema of an object with one more property.
func withProperty(text jsontext.Value, name string, property any) (_ jsontext.Value, err error) {
	schema, properties := map[string]jsontext.Value{}, map[string]jsontext.Value{}
	if err := json.Unmarshal(text, &schema); err != nil {
		return nil, err
	}
	if schema["properties"] != nil {
		if err := json.Unmarshal(schema["properties"], &properties); err != nil {
			return nil, err
		}
	}
	properties[name], err = json.Marshal(property)
	if err != nil {
		return nil, err
	}
	schema["properties"], err = json.Marshal(properties, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return json.Marshal(schema, json.Deterministic(true))
}

// fieldsOf returns the members of a JSON object, or nil for anything else.
func fieldsOf(text []byte) (fields map[string]jsontext.Value) {
	doc, err := document.ParseJSON(text)
	if err != nil {
		return nil
	}
	if err := json.Unmarshal(doc.JSON, &fields); err != nil {
		return nil
	}
	return fields
}
