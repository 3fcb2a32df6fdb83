package emit

import (
	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

// actionTable writes the rows, and the interface that makes a row without its implementation fail to compile.
func (e *emitter) actionTable(f *jen.File) {
	f.Comment("An ActionKind is what the spec says of one kind of action. docs/contributing.md#add-an-action explains each field.")
	f.Type().Id("ActionKind").Struct(
		jen.Id("Tool").String(),
		jen.Id("Targets, Target").String().Comment("the argument that names the targets, or else the one target"),
		jen.Id("TakesList").Bool().Comment("that argument is a list"),
		jen.Id("Defaults").String().Comment("of the arguments, as JSON"),
		jen.Id("Does").Index().Id("ActionJob"),
		jen.Id("Now").Id("Verb"),
		jen.Id("Permission, Privilege").String(),
		jen.Id("Globs, AlwaysAsks, Undoes, Undoable").Bool(),
	)
	f.Comment("An ActionJob is a verb on a type of target.")
	f.Type().Id("ActionJob").Struct(jen.Id("Type TargetType"), jen.Id("Verb Verb"))
	f.Comment("ActionKinds is the table of actions.")
	f.Var().Id("ActionKinds").Op("=").Index().Id("ActionKind").Add(lines(each(e.Actions(), actionRow)...))
	e.permissionKeys(f)
	e.actionResolvers(f)
}

func actionRow(t *spec.Tool) jen.Code {
	a := t.Action
	var jobs []jen.Code
	for _, does := range a.Does {
		for _, verb := range does.Value {
			jobs = append(jobs, jen.Values(jen.Id("TargetType"+spec.GoName(does.Name)), jen.Id("Verb"+spec.GoName(verb))))
		}
	}
	var permission spec.Permission
	if a.Permission != nil {
		permission = *a.Permission
	}
	targets, named := t.Input.Get(a.Targets)
	return lines(
		key("Tool", jen.Id(t.GoName+"Name")),
		key("Targets", jen.Lit(a.Targets)),
		key("Target", jen.Lit(a.Target)),
		key("TakesList", jen.Lit(named && targets.List)),
		key("Defaults", quote(t.Arguments.Defaults())),
		key("Does", jen.Index().Id("ActionJob").Values(jobs...)),
		key("Now", jen.Lit(a.Now)),
		key("Permission", jen.Lit(permission.Key)),
		key("Privilege", jen.Lit(a.Privilege)),
		key("Globs", jen.Lit(permission.Globs)),
		key("AlwaysAsks", jen.Lit(a.AlwaysAsks)),
		key("Undoes", jen.Lit(a.Undoes)),
		key("Undoable", jen.Lit(a.Kept != nil)),
	)
}

// permissionKeys writes the methods that find a permission by its key in the config.
func (e *emitter) permissionKeys(f *jen.File) {
	var levels, globs []jen.Code
	for _, p := range e.Permissions() {
		field := jen.Id("p").Dot(spec.GoName(p.Key))
		if p.Globs {
			globs = append(globs, jen.Lit(p.Key).Op(":").Add(field))
		} else {
			levels = append(levels, jen.Lit(p.Key).Op(":").Op("&").Add(field))
		}
	}
	f.Comment("Levels are the permissions that are a level, by their keys in the config.")
	f.Func().Id("(p *Permissions) Levels() map[string]*Decision").Block(jen.Return(jen.Id("map[string]*Decision").Add(lines(levels...))))
	f.Comment("Globs are the permissions that are a list of paths, by their keys in the config.")
	f.Func().Id("(p *Permissions) Globs() map[string][]string").Block(jen.Return(jen.Id("map[string][]string").Add(lines(globs...))))
}

// actionResolvers writes the interface that the actions implement, and the functions that call it by a tool's name. They are
// generic, since the task and the change belong to a package that imports gen.
func (e *emitter) actionResolvers(f *jen.File) {
	ctx := jen.Id("ctx").Qual("context", "Context")
	var methods, resolves, undoes, inspects []jen.Code
	dispatch := func(t *spec.Tool, method, input, more string) jen.Code {
		return jen.Case(jen.Id(t.GoName+"Name")).Block(
			jen.Var().Id("input").Id(input),
			jen.If(jen.Id("err := decode(&input)"), jen.Id("err != nil")).Block(jen.Id("return none, err")),
			jen.Return(jen.Id("r").Dot(method).Call(jen.Id("ctx, input"+more))),
		)
	}
	for _, t := range e.Actions() {
		resolve := jen.Id(t.GoName).Params(ctx, jen.Id("input").Id(t.Arguments.GoName), jen.Id("task Task"))
		methods = append(methods, resolve.Id("(Change, error)"))
		resolves = append(resolves, dispatch(t, t.GoName, t.Arguments.GoName, ", task"))
		if kept := t.Action.Kept; kept != nil {
			declare(f, kept)
			f.Comment("KeptBy names the action that keeps it.")
			f.Func().Params(jen.Id(kept.GoName)).Id("KeptBy() string").Block(jen.Return(jen.Id(t.GoName + "Name")))
			undo := jen.Id("Undo"+t.GoName).Params(ctx, jen.Id("kept").Id(kept.GoName), jen.Id("task Task"))
			methods = append(methods, undo.Id("(Change, error)"))
			undoes = append(undoes, dispatch(t, "Undo"+t.GoName, kept.GoName, ", task"))
		}
		if t.Action.Inspects {
			methods = append(methods, jen.Id("Interrupted"+t.GoName).Params(ctx, jen.Id("kept").Id(t.Action.Kept.GoName)).Id("(string, error)"))
			inspects = append(inspects, dispatch(t, "Interrupted"+t.GoName, t.Action.Kept.GoName, ""))
		}
	}
	f.Comment("Resolvers is what the specs of the actions ask for.")
	f.Type().Id("Resolvers[Task, Change any]").Interface(methods...)
	function := func(name string, cases []jen.Code, missing string) {
		f.Func().Id(name+"[Task, Change any]").
			Params(ctx, jen.Id("r Resolvers[Task, Change], tool string, decode func(any) error, task Task")).Id("(none Change, _ error)").Block(
			jen.Switch(jen.Id("tool")).Block(cases...),
			jen.Return(jen.Id("none"), jen.Qual("errors", "New").Call(jen.Lit(missing))),
		)
	}
	f.Comment("ResolveAction calls a tool's resolver with its typed arguments.")
	function("ResolveAction", resolves, "there is no such action")
	f.Comment("ResolveUndo calls the resolver of a tool's undo with what the action kept.")
	function("ResolveUndo", undoes, "that action has no undo")
	f.Comment("InspectInterrupted says what an interrupted action has left. It says nothing of one that cannot tell.")
	f.Func().Id("InspectInterrupted[Task, Change any]").
		Params(ctx, jen.Id("r Resolvers[Task, Change], tool string, decode func(any) error")).Id("(none string, _ error)").Block(
		jen.Switch(jen.Id("tool")).Block(inspects...),
		jen.Return(jen.Id("none, nil")),
	)
}

// decisionSpecs writes a golden spec for each decision, which asks the real gate.
func (e *emitter) decisionSpecs(f *jen.File) {
	const gateTestPath = "guardian/internal/gate/gatetest"
	f.ImportName(gateTestPath, "gatetest")
	for _, t := range e.Actions() {
		examples := each(t.Action.Decisions, func(d *spec.Decision) jen.Code {
			decided := jen.Qual(gateTestPath, "Decide").Call(
				ginkgo("GinkgoT").Dot("TempDir").Call(),
				quote(string(d.Config)), jen.Lit(t.Name), quote(string(d.Arguments())), quote(string(d.Step)),
			)
			want := jen.Qual(gomegaPath, "Equal").Call(jen.Lit(d.Decision + " " + d.Rule))
			return ginkgo("It", jen.Lit(d.It), jen.Func().Params().Block(expect(decided, want)))
		})
		if len(examples) > 0 {
			f.Var().Id("_").Op("=").Add(ginkgo("Describe", jen.Lit("The gate, asked for "+t.Name), jen.Func().Params().Block(examples...))).Line()
		}
	}
}

// actionBinding returns the body of an action's tool: it hands the request to the gate, and puts the answer in the result's shape.
func actionBinding(t *spec.Tool) []jen.Code {
	body := []jen.Code{
		jen.Id("acted, err := toolsets.Act").Call(jen.Id("ctx"), jen.Id(t.GoName+"Name"), jen.Id("input, input.DryRun")),
		jen.If(jen.Id("err != nil")).Block(jen.Id("return nil, err")),
		jen.Var().Id("result").Id(t.Result.GoName),
	}
	for _, f := range t.Output {
		field := jen.Id("result").Dot(spec.GoName(f.Name))
		switch {
		case f.Value.Inline:
			body = append(body, jen.Id("result.ActionResult = acted[0].Result"))
		case f.Value.List:
			item := jen.Id(f.Value.GoName).Values(jen.Id("a.Name"), jen.Id("a.Result"))
			body = append(body, jen.For(jen.Id("_, a := range acted")).Block(field.Clone().Op("=").Append(field, item)))
		case f.Name == t.Action.Echo:
			body = append(body, field.Op("=").Id("acted[0].Asked"))
		default:
			body = append(body, field.Op("=").Id("acted[0].Name"))
		}
	}
	return append(body, jen.Id("return result, nil"))
}
