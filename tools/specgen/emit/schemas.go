package emit

import (
	"bytes"
	"encoding/json"

	"github.com/invopop/jsonschema"

	"guardian/internal/document"
	"guardian/tools/specgen/spec"
)

// toolSchema returns the path, inside gen/, of one view of a tool's schemas.
func toolSchema(t *spec.Tool, view string) string {
	return "schemas/tools/" + listedName(t) + "." + view + ".json"
}

func fileSchema(name string) string { return "schemas/files/" + name + ".json" }

// schemas writes the JSON Schemas of the tools, of the files that users write, and of the spec format itself.
func (e *emitter) schemas() {
	// Tool schemas name no draft: they use only what draft-07 and 2020-12 share, and clients differ in which they load.
	for _, t := range e.Tools {
		listed := map[string]*jsonschema.Schema{"listed": t.Arguments.Schema(spec.Listed), "outlined": t.Result.Schema(spec.Outlined)}
		for view, schema := range listed {
			compact, err := json.Marshal(schema) // these are sent as they are
			e.add("gen/"+toolSchema(t, view), append(compact, '\n'), err)
		}
		e.schema(toolSchema(t, "accepted"), t.Arguments.Schema(spec.Accepted))
		e.schema(toolSchema(t, "result"), t.Result.Schema(spec.Returned))
	}
	for _, f := range e.Files {
		schema := f.Value.Shape.Schema(spec.Accepted)
		schema.Version, schema.Description = jsonschema.Version, f.Value.Shape.Doc
		if !f.Value.Typed {
			spec.AddKeyword(schema, document.ExactKeyword, true)
		}
		e.schema(fileSchema(f.Name), schema)
	}
	e.schema("schemas/spec/tool.json", spec.FormatSchema(&spec.Tool{}))
	e.schema("schemas/spec/shared.json", spec.FormatSchema(&spec.Shared{}))
	e.schema("schemas/spec/findings.json", spec.FormatSchema(&spec.Findings{}))
	e.schema("schemas/spec/limits.json", spec.FormatSchema(&spec.Limits{}))
	e.schema("schemas/spec/logrule.json", spec.FormatSchema(&spec.LogRule{}))
	e.schema("schemas/spec/ordinary.json", spec.FormatSchema(&spec.OrdinaryLogs{}))
}

func (e *emitter) schema(path string, schema *jsonschema.Schema) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(schema)
	e.add("gen/"+path, text.Bytes(), err)
}
