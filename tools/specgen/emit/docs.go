package emit

import (
	"bytes"
	"embed"
	"strings"
	"text/template"

	"github.com/go-json-experiment/json/jsontext"

	"guardian/tools/specgen/spec"
)

//go:embed templates
var templates embed.FS

// docs writes the pages of docs/reference.
func (e *emitter) docs() {
	pages := template.Must(template.New("").Funcs(template.FuncMap{
		"listedName":    listedName,
		"toolSchema":    toolSchema,
		"number":        spec.Number,
		"trim":          strings.TrimSpace,
		"lower":         strings.ToLower,
		"cell":          strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace,
		"withoutDetail": strings.NewReplacer("{detail}", "…").Replace,
		"inputRows":     func(s *spec.Shape) []row { return rows(s, "", spec.Accepted) },
		"resultRows":    func(s *spec.Shape) []row { return rows(s, "", spec.Returned) },
		"indentedJSON": func(value jsontext.Value) (string, error) {
			text, err := jsontext.AppendFormat(nil, value, jsontext.WithIndent("  "))
			return string(text), err
		},
	}).ParseFS(templates, "templates/*"))
	page := func(path, name string, data any) {
		// Hugo refuses a page whose first line is a whole comment.
		text := bytes.NewBufferString("<!-- Generated from spec/.\nEdit the spec, then run go generate ./... -->\n\n")
		err := pages.ExecuteTemplate(text, name, data)
		e.add("docs/reference/"+path+".md", text.Bytes(), err)
	}
	page("README", "index.md.tmpl", e.Catalog)
	page("log-categories", "log-categories.md.tmpl", e.Catalog)
	if len(e.Routes) > 0 {
		page("routes", "routes.md.tmpl", e.Catalog)
	}
	if len(e.UnitFailures) > 0 {
		page("unit-failures", "unit-failures.md.tmpl", e.Catalog)
	}
	if len(e.Limits) > 0 {
		page("limits", "limits.md.tmpl", e.Catalog)
	}
	for _, t := range e.Tools {
		page("tools/"+listedName(t), "tool.md.tmpl", t)
	}
	for _, k := range e.Kinds {
		page("findings/"+k.Name, "finding.md.tmpl", k)
	}
	for _, f := range e.Files {
		page("files/"+f.Name, "file.md.tmpl", f)
	}
}

// A row is a line in a table of fields.
type row struct {
	*spec.Shape
	Path     string
	Required bool
}

// rows returns a row for each field of a Shape, and for the fields inside those.
func rows(s *spec.Shape, prefix string, view spec.View) (all []row) {
	for _, f := range s.FlatFields() {
		path := prefix + f.Name
		all = append(all, row{f.Value, path, f.Value.Required(view)})
		if f.Value.List {
			path += "[]"
		}
		all = append(all, rows(f.Value, path+".", view)...)
	}
	return all
}
