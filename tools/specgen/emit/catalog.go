package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

// registrations writes one table that every front end reads. It is plain data, so a tool adds nothing to start-up.
func (e *emitter) registrations(f *jen.File) {
	f.PackageComment("Package gen is generated from spec/. It is not a public API.")

	f.Comment("Schemas holds the JSON Schemas that Guardian needs when it runs.")
	f.Comment("//go:embed schemas/files schemas/tools")
	f.Var().Id("Schemas").Qual("embed", "FS")

	ctx := jen.Id("ctx").Qual("context", "Context")
	call := jen.Func().Params(ctx, jen.Id("toolsets *Toolsets"), jen.Id("decode func(any) error")).Id("(any, error)")
	f.Comment("A Tool is the MCP registration of a spec, less its schemas, and the way to its implementation.")
	f.Type().Id("Tool").Struct(
		jen.Qual(mcpPath, "Tool"),
		jen.Id("Toolset, Effect").String(),
		jen.Id("Deadline").String().Comment("its class"),
		jen.Id("Text").String().Comment("the one field that the text block holds, if not all"),
		jen.Id("Sealed, TakesArguments").Bool(),
		jen.Id("ListedSchema, AcceptedSchema, ResultSchema, OutlinedSchema").String().Comment("paths in Schemas"),
		jen.Id("Call").Add(call),
	)

	for _, name := range e.toolsets() {
		f.Commentf("%sToolset is what the specs in spec/%s ask for.", spec.GoName(name), name)
		f.Type().Id(spec.GoName(name) + "Toolset").InterfaceFunc(func(g *jen.Group) {
			for _, t := range e.Tools {
				if t.Toolset == name && t.Action == nil {
					g.Id(t.GoName).Params(ctx, jen.Id("input").Id(t.Arguments.GoName)).Params(jen.Id(t.Result.GoName), jen.Error())
				}
			}
		})
	}
	f.Comment("Toolsets holds an implementation of every tool.")
	f.Type().Id("Toolsets").StructFunc(func(g *jen.Group) {
		for _, name := range e.toolsets() {
			g.Id(spec.GoName(name)).Id(spec.GoName(name) + "Toolset")
		}
		if len(e.Actions()) > 0 {
			g.Comment("Act takes any action to the gate. It answers for each target, of which there is at least one.")
			g.Id("Act").Func().Params(ctx, jen.Id("tool string, input any, dryRun bool")).Id("([]Acted, error)")
		}
	})

	f.Comment("Tools is the catalog.")
	f.Var().Id("Tools").Op("=").Index().Id("Tool").Add(lines(each(e.Tools, func(t *spec.Tool) jen.Code {
		return registration(t, call)
	})...))
}

func registration(t *spec.Tool, call *jen.Statement) jen.Code {
	body := []jen.Code{jen.Return(jen.Id("toolsets").Dot(spec.GoName(t.Toolset)).Dot(t.GoName).Call(jen.Id("ctx"), jen.Id("input")))}
	if t.Action != nil {
		body = actionBinding(t)
	}
	return lines(
		key("Tool", jen.Qual(mcpPath, "Tool").Add(lines(
			key("Name", jen.Id(t.GoName+"Name")),
			key("Title", jen.Lit(t.Title)),
			key("Description", jen.Lit(t.Description)),
			key("Annotations", jen.Op("&").Qual(mcpPath, "ToolAnnotations").Values(
				key("ReadOnlyHint", jen.Lit(t.Effect == "read")), key("OpenWorldHint", jen.New(jen.Bool())),
			)),
		))),
		key("Toolset", jen.Lit(t.Toolset)),
		key("Effect", jen.Lit(t.Effect)),
		key("Deadline", jen.Lit(t.Deadline)),
		key("Text", jen.Lit(t.Text)),
		key("Sealed", jen.Lit(t.Sealed)),
		key("TakesArguments", jen.Lit(len(t.Input) > 0)),
		key("ListedSchema", jen.Lit(toolSchema(t, "listed"))),
		key("AcceptedSchema", jen.Lit(toolSchema(t, "accepted"))),
		key("ResultSchema", jen.Lit(toolSchema(t, "result"))),
		key("OutlinedSchema", jen.Lit(toolSchema(t, "outlined"))),
		key("Call", call.Clone().Block(append([]jen.Code{
			jen.Var().Id("input").Id(t.Arguments.GoName),
			jen.If(jen.Id("err := decode(&input)"), jen.Id("err != nil")).Block(jen.Return(jen.Nil(), jen.Err())),
		}, body...)...)),
	)
}

func (e *emitter) toolsets() (names []string) {
	for _, t := range e.Tools {
		names = append(names, t.Toolset)
	}
	return slices.Compact(names)
}
