package emit

import (
	"cmp"
	"slices"

	"github.com/dave/jennifer/jen"
	"github.com/invopop/jsonschema"

	"guardian/tools/specgen/spec"
)

const openAPIFile = "schemas/http/openapi.json"

// routeTable writes the routes, and the interface that the server has to implement, so that a route without a handler does not
// compile.
func (e *emitter) routeTable(f *jen.File) {
	f.Comment("HTTPSchemas holds the OpenAPI document, and the schemas of what routes take.")
	f.Comment("//go:embed schemas/http")
	f.Var().Id("HTTPSchemas").Qual("embed", "FS")
	f.Const().Id("OpenAPIFile").Op("=").Lit(openAPIFile)

	handler := []jen.Code{jen.Qual("net/http", "ResponseWriter"), jen.Op("*").Qual("net/http", "Request")}
	f.Comment("Handlers is what the routes in the specs ask for.")
	own := slices.DeleteFunc(slices.Clone(e.Routes), func(r spec.Entry[*spec.Route]) bool { return r.Value.Tool != "" })
	f.Type().Id("Handlers").Interface(each(own, func(r spec.Entry[*spec.Route]) jen.Code {
		return jen.Id(spec.GoName(r.Name)).Params(handler...).Error()
	})...)
	f.Comment("A Route is one of guardian serve's.")
	f.Type().Id("Route").Struct(
		jen.Id("Method, Path").String(),
		jen.Id("Role").Id("Role").Comment("empty if it needs no token"),
		jen.Id("InputSchema").String().Comment("a path in HTTPSchemas"),
		jen.Id("Query").Index().String().Comment("the parameters that its query may have"),
		jen.Id("Numbers").Index().String().Comment("the parameters of its query that are numbers"),
		jen.Id("Tool, With").String().Comment("the tool that it calls in place of a handler, and defaults for its arguments"),
		jen.Id("Handle").Func().Params(append([]jen.Code{jen.Id("Handlers")}, handler...)...).Error(),
	)
	f.Comment("The routes.")
	f.Var().Defs(each(e.Routes, func(r spec.Entry[*spec.Route]) jen.Code {
		return jen.Id(spec.GoName(r.Name) + "Route").Op("=").Id("Route").Add(lines(e.routeFields(r.Name, r.Value)...))
	})...)
	f.Comment("Routes lists them.")
	f.Var().Id("Routes").Op("=").Index().Op("*").Id("Route").Add(lines(each(e.Routes, func(r spec.Entry[*spec.Route]) jen.Code {
		return jen.Op("&").Id(spec.GoName(r.Name) + "Route")
	})...))
}

func (e *emitter) routeFields(name string, r *spec.Route) []jen.Code {
	fields := []jen.Code{key("Method", jen.Lit(r.Method())), key("Path", jen.Lit(r.Path())), key("Role", jen.Lit(r.Role))}
	if r.Tool == "" {
		fields = append(fields, key("Handle", jen.Id("Handlers").Dot(spec.GoName(name))))
	} else {
		fields = append(fields, key("Tool", jen.Lit(r.Tool)), key("With", quote(cmp.Or(string(r.With), "{}"))))
	}
	if r.Input != "" {
		path := "schemas/http/" + name + ".json"
		e.schema(path, r.In.Schema(spec.Accepted))
		fields = append(fields, key("InputSchema", jen.Lit(path)))
	}
	var query, numbers []string
	for _, p := range e.queryOf(*r) {
		query = append(query, p.Name)
		if p.Schema.Type == "integer" || p.Schema.Type == "number" {
			numbers = append(numbers, p.Name)
		}
	}
	if query != nil {
		fields = append(fields, key("Query", stringList(query)))
	}
	if numbers != nil {
		fields = append(fields, key("Numbers", stringList(numbers)))
	}
	return fields
}

const (
	hostName = "host"
	hostDoc  = "The host's name in the config. Without it, the first. In the body, a tool takes it only where there are several."
)

// takesHost tells whether a route may name a host. The catalog gives that argument to every tool that is about one host.
func (e *emitter) takesHost(r spec.Route) bool {
	if i := slices.IndexFunc(e.Tools, func(t *spec.Tool) bool { return t.Name == r.Tool }); i >= 0 {
		t := e.Tools[i]
		return t.Toolset != "fleet" && t.Toolset != "supervisor" && t.Name != "action_status"
	}
	return r.AnyTool || r.Input == "HostChoice"
}

// queryOf lists the parameters of a route's query: all the input of a GET, and of other input only the host.
func (e *emitter) queryOf(r spec.Route) (query []parameter) {
	if r.In != nil && r.Method() == "GET" {
		for _, f := range r.In.FlatFields() {
			query = append(query, parameter{f.Name, "query", f.Value.Doc, f.Value.Required(spec.Listed), f.Value.Schema(spec.Listed)})
		}
	} else if e.takesHost(r) {
		query = append(query, parameter{Name: hostName, In: "query", Description: hostDoc, Schema: &jsonschema.Schema{Type: "string"}})
	}
	return query
}

// bodyOf returns the body that a route takes, or nil.
func (e *emitter) bodyOf(r spec.Route) *body {
	if r.In == nil || r.Method() == "GET" {
		return nil
	}
	schema := r.In.Schema(spec.Listed)
	if r.Tool != "" && e.takesHost(r) {
		if schema.Properties == nil {
			schema.Properties = jsonschema.NewProperties()
		}
		schema.Properties.Set(hostName, &jsonschema.Schema{Type: "string", Description: hostDoc})
	}
	return jsonBody(r.In.Doc, schema)
}
