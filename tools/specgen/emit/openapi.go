package emit

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/invopop/jsonschema"

	"guardian/tools/specgen/spec"
)

// The parts of OpenAPI 3.1 that are used.
type (
	operation struct {
		ID          string                `json:"operationId"`
		Tags        []string              `json:"tags"`
		Summary     string                `json:"summary"`
		Role        string                `json:"x-role,omitempty"`
		Events      map[string]string     `json:"x-events,omitempty"`
		Security    []map[string][]string `json:"security"`
		Parameters  []parameter           `json:"parameters,omitempty"`
		RequestBody *body                 `json:"requestBody,omitempty"`
		Responses   map[string]*body      `json:"responses"`
	}
	parameter struct {
		Name        string             `json:"name"`
		In          string             `json:"in"`
		Description string             `json:"description,omitempty"`
		Required    bool               `json:"required"`
		Schema      *jsonschema.Schema `json:"schema"`
	}
	body struct {
		Description string           `json:"description"`
		Content     map[string]media `json:"content,omitempty"`
	}
	media struct {
		Schema *jsonschema.Schema `json:"schema,omitempty"`
	}
	pathItems map[string]map[string]operation
)

func jsonBody(doc string, schema *jsonschema.Schema) *body {
	return &body{doc, map[string]media{"application/json": {schema}}}
}

func component(name string) *jsonschema.Schema {
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

var pathParameter = regexp.MustCompile(`{(\w+)}`)

// addOperation describes one route among the paths.
func (e *emitter) addOperation(p pathItems, id, tag string, r spec.Route) {
	o := operation{
		ID: id, Tags: []string{tag}, Summary: r.Doc, Role: r.Role, Security: []map[string][]string{}, Events: map[string]string{},
		Responses: map[string]*body{"default": jsonBody("There is no answer.", component("Problem"))},
	}
	if r.Role != "" {
		o.Security = append(o.Security, map[string][]string{"token": {}})
	}
	for _, match := range pathParameter.FindAllStringSubmatch(r.Path(), -1) {
		o.Parameters = append(o.Parameters, parameter{Name: match[1], In: "path", Required: true, Schema: &jsonschema.Schema{Type: "string"}})
	}
	o.Parameters = append(o.Parameters, e.queryOf(r)...)
	o.RequestBody = e.bodyOf(r)
	for _, event := range r.Events {
		o.Events[event.Name] = component(event.Value).Ref
	}
	switch {
	case r.Result != "":
		o.Responses["200"] = jsonBody(r.Out.Doc, component(r.Result))
	case r.Out != nil:
		o.Responses["200"] = jsonBody(r.Out.Doc, r.Out.Schema(spec.Returned))
	default:
		o.Responses["200"] = &body{"The answer.", map[string]media{r.Media: {}}}
	}
	if p[r.Path()] == nil {
		p[r.Path()] = map[string]operation{}
	}
	p[r.Path()][strings.ToLower(r.Method())] = o
}

// openAPI writes the OpenAPI document.
func (e *emitter) openAPI() {
	var document struct {
		OpenAPI    string            `json:"openapi"`
		Info       map[string]string `json:"info"`
		Paths      pathItems         `json:"paths"`
		Webhooks   pathItems         `json:"webhooks"`
		Components struct {
			Schemas         map[string]*jsonschema.Schema `json:"schemas"`
			SecuritySchemes map[string]map[string]string  `json:"securitySchemes"`
		} `json:"components"`
	}
	document.OpenAPI, document.Info = "3.1.0", map[string]string{"title": "Guardian", "version": "1"}
	document.Paths, document.Webhooks = pathItems{}, pathItems{}
	for _, entry := range e.Routes {
		if r := entry.Value; !r.AnyTool {
			e.addOperation(document.Paths, entry.Name, "server", *r)
			continue
		}
		for _, t := range e.Tools {
			role := entry.Value.Role
			if t.Toolset == "supervisor" {
				role = "supervisor"
			} else if t.Effect == "change" {
				role = "agent"
			}
			route := pathParameter.ReplaceAllLiteralString(entry.Value.Route, listedName(t))
			call := spec.Route{Route: route, Doc: t.Description, Role: role, Tool: t.Name, In: t.Arguments, Out: t.Result}
			e.addOperation(document.Paths, listedName(t), t.Toolset, call)
		}
	}
	for _, w := range e.Webhooks {
		sent, _ := e.Payloads.Get(w.Value)
		document.Webhooks[w.Name] = map[string]operation{"post": {
			ID: w.Name, Tags: []string{"webhooks"}, Summary: sent.Doc, Security: []map[string][]string{},
			RequestBody: jsonBody(sent.Doc, component(w.Value)), Responses: map[string]*body{"2XX": {Description: "It has arrived."}},
		}}
	}
	document.Components.SecuritySchemes = map[string]map[string]string{"token": {"type": "http", "scheme": "bearer"}}
	document.Components.Schemas = map[string]*jsonschema.Schema{}
	for _, t := range e.Types {
		if _, sent := e.Payloads.Get(t.Name); sent || t.Name == "Problem" {
			document.Components.Schemas[t.Name] = t.Value.Schema(spec.Returned)
		}
	}
	text, err := json.Marshal(document)
	e.add("gen/"+openAPIFile, append(text, '\n'), err)
}
