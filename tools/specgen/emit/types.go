package emit

import (
	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

// sharedTypes writes the named types, with a file for each file of spec/shared.
func (e *emitter) sharedTypes() {
	files := map[string][]*spec.Shape{}
	for _, t := range e.Types {
		name := "shared_" + t.Value.FileName() + ".go"
		if t.Value.FileName() == "" {
			name = "derived_types.go" // those that no spec spells out, such as the list of all kinds of finding
		}
		if t.Value.Declares {
			files[name] = append(files[name], t.Value)
		}
	}
	for name, types := range files {
		e.goFile(name, func(f *jen.File) {
			for _, t := range types {
				declare(f, t)
			}
		})
	}
}

func (e *emitter) statuses(f *jen.File) {
	f.Comment("Status is a verdict. Each tool's spec says which it can give and what they mean.")
	f.Type().Id("Status").String()
	constants(f, "Status", e.Statuses)
}

func (e *emitter) defaultThresholds(f *jen.File) {
	f.Comment("DefaultThresholds holds the values in the specs.")
	f.Func().Id("DefaultThresholds").Params().Id("Thresholds").Block(
		jen.Return(jen.Id("Thresholds").Add(lines(each(e.Thresholds, func(t spec.Entry[*spec.Threshold]) jen.Code {
			return key(spec.GoName(t.Name), jen.Op(spec.Number(t.Value.Value)))
		})...))),
	)
}

func (e *emitter) fileFormats(f *jen.File) {
	f.Comment("A File is a format that users write: its name, the variable that holds its path, and its path in Schemas.")
	f.Type().Id("File").Struct(jen.Id("Name, Variable, Schema").String())
	for _, file := range e.Files {
		if defaults := file.Value.Shape.Defaults(); defaults != "{}" {
			f.Commentf("%sDefaults is what an empty %s file comes to.", spec.GoName(file.Name), file.Name)
			f.Const().Id(spec.GoName(file.Name) + "Defaults").Op("=").Add(quote(defaults))
		}
	}
	f.Var().Defs(each(e.Files, func(file spec.Entry[*spec.File]) jen.Code {
		return jen.Id(spec.GoName(file.Name) + "File").Op("=").Id("File").Add(lines(
			key("Name", jen.Lit(file.Name)), key("Variable", jen.Lit(file.Value.Variable)), key("Schema", jen.Lit(fileSchema(file.Name))),
		))
	})...)
}

// toolTypes writes a tool's name, its arguments, its result and the function that starts a result.
func toolTypes(f *jen.File, t *spec.Tool) {
	f.Const().Id(t.GoName + "Name").Op("=").Lit(t.Name)
	declare(f, t.Arguments)
	declare(f, t.Result)
	if len(t.Caveats) > 0 {
		f.Commentf("Limitations that %s adds when they hold.", t.Name)
		f.Const().Defs(each(t.Caveats, func(c spec.Entry[string]) jen.Code {
			return jen.Id(t.GoName + "Caveat" + spec.GoName(c.Name)).Op("=").Lit(c.Value)
		})...)
	}

	var parameters, fields []jen.Code
	if len(t.Thresholds) > 0 {
		parameters = append(parameters, jen.Id("t").Id("Thresholds"))
		used := each(t.Thresholds.Names(), func(name string) jen.Code {
			return key(spec.GoName(name), jen.Id("t").Dot(spec.GoName(name)))
		})
		fields = append(fields, key("Thresholds", jen.Id(t.GoName+"Thresholds").Add(lines(used...))))
	}
	if t.HasLimitations() {
		fields = append(fields, key("Limitations", stringList(t.Limitations)))
	}
	f.Commentf("New%s starts a result with what the spec already says about it.", t.Result.GoName)
	f.Func().Id("New" + t.Result.GoName).Params(parameters...).Id(t.Result.GoName).Block(
		jen.Return(jen.Id(t.Result.GoName).Add(lines(fields...))),
	)
}

// declare writes the object or enum that a Shape defines, and then those defined inside it.
func declare(f *jen.File, s *spec.Shape) {
	if !s.Declares {
		return
	}
	f.Commentf("%s: %s", s.GoName, s.Doc)
	if s.Kind == "enum" {
		declareEnum(f, s)
		return
	}
	f.Type().Id(s.GoName).Struct(each(s.Fields, structField)...)
	for _, field := range s.Fields {
		declare(f, field.Value)
	}
}

func structField(field spec.Entry[*spec.Shape]) jen.Code {
	s, tag := field.Value, field.Name
	if s.Inline {
		return jen.Id(s.GoName)
	}
	if s.Optional {
		tag += ",omitzero"
	}
	code := jen.Comment(s.Doc).Line().Id(spec.GoName(field.Name))
	if s.Nullable || (s.Optional && !s.List) {
		code.Op("*")
	}
	if s.List {
		code.Index()
	}
	if s.Kind == "json" || s.Kind == "any" {
		return code.Qual(jsonTextPath, "Value").Tag(map[string]string{"json": tag})
	}
	if s.IsTime {
		return code.Qual(stampPath, "Time").Tag(map[string]string{"json": tag})
	}
	scalars := map[string]string{"string": "string", "integer": "int64", "number": "float64", "boolean": "bool"}
	tags := map[string]string{"json": tag}
	if s.Multiline {
		tags["text"] = "multiline" // for package printable
	}
	return code.Id(scalars[s.Kind] + s.GoName).Tag(tags)
}

func constants(f *jen.File, typeName string, values []string) {
	f.Const().Defs(each(values, func(value string) jen.Code {
		return jen.Id(typeName + spec.GoName(value)).Id(typeName).Op("=").Lit(value)
	})...)
}

func declareEnum(f *jen.File, s *spec.Shape) {
	constant := func(value string) jen.Code { return jen.Id(s.GoName + spec.GoName(value)) }
	f.Type().Id(s.GoName).String()
	constants(f, s.GoName, s.Values.Names())

	f.Commentf("%sValues is in the spec's order.", s.GoName)
	f.Var().Id(s.GoName + "Values").Op("=").Index().Id(s.GoName).Add(lines(each(s.Values.Names(), constant)...))

	f.Comment("Meaning is the spec's words for the value.")
	f.Func().Params(jen.Id("v").Id(s.GoName)).Id("Meaning").Params().String().Block(
		jen.Switch(jen.Id("v")).Block(each(s.Values, func(value spec.Entry[string]) jen.Code {
			return jen.Case(constant(value.Name)).Block(jen.Return(jen.Lit(value.Value)))
		})...),
		jen.Return(jen.Lit("")),
	)
	if s.Booleans != nil {
		f.Comment("UnmarshalJSON takes false and true as well.")
		f.Func().Params(jen.Id("v").Op("*").Id(s.GoName)).Id("UnmarshalJSON").Params(jen.Id("text").Index().Byte()).Error().Block(
			jen.Switch(jen.Id("string(text)")).Block(
				jen.Case(jen.Lit("false")).Block(jen.Id("*v =").Add(constant(s.Booleans[0]))),
				jen.Case(jen.Lit("true")).Block(jen.Id("*v =").Add(constant(s.Booleans[1]))),
				jen.Default().Block(jen.Return(jen.Qual("encoding/json", "Unmarshal").Call(jen.Id("text"), jen.Id("(*string)(v)")))),
			),
			jen.Return(jen.Nil()),
		)
	}
	if !s.AnyCase {
		return
	}
	f.Comment("UnmarshalText takes a value in any case.")
	f.Func().Params(jen.Id("v").Op("*").Id(s.GoName)).Id("UnmarshalText").Params(jen.Id("text").Index().Byte()).Error().Block(
		jen.For(jen.Id("_, known").Op(":=").Range().Id(s.GoName+"Values")).Block(
			jen.If(jen.Qual("strings", "EqualFold").Call(jen.Id("string(known)"), jen.Id("string(text)"))).Block(
				jen.Id("*v = known"), jen.Return(jen.Nil()),
			),
		),
		jen.Return(jen.Qual("fmt", "Errorf").Call(jen.Lit("unknown "+s.GoName+" %q"), jen.Id("text"))),
	)
}
