package emit

import (
	"cmp"
	"path"

	"github.com/dave/jennifer/jen"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/tools/specgen/spec"
)

// Every expected value in this file comes from a spec. No classifier runs while generating.

func ginkgo(name string, arguments ...jen.Code) *jen.Statement {
	return jen.Qual(ginkgoPath, name).Call(arguments...)
}

func expect(actual, matcher jen.Code) jen.Code {
	return jen.Qual(gomegaPath, "Expect").Call(actual).Dot("To").Call(matcher)
}

func golden(name string, arguments ...jen.Code) jen.Code {
	return jen.Qual(goldenPath, name).Call(arguments...)
}

func typical(evidence string) *jen.Statement { return jen.Id("typical" + spec.GoName(evidence)) }

// suite writes the entry point of the golden specs, and the typical evidence that they all start from.
func (e *emitter) suite(f *jen.File) {
	f.Func().Id("TestGolden").Params(jen.Id("t").Op("*").Qual("testing", "T")).Block(
		jen.Qual(gomegaPath, "RegisterFailHandler").Call(jen.Qual(ginkgoPath, "Fail")),
		ginkgo("RunSpecs", jen.Id("t"), jen.Lit("Golden specs")),
	)
	f.Comment("Evidence with nothing wrong. Each example says how its own differs.")
	f.Const().Defs(each(e.Evidence, func(evidence spec.Entry[*spec.Evidence]) jen.Code {
		return typical(evidence.Name).Op("=").Add(quote(string(evidence.Value.Typical)))
	})...)
}

// exampleSpecs writes the examples of a tool or a kind of finding, and those at its thresholds.
func exampleSpecs(f *jen.File, title string, t *spec.Tool) {
	it := func(example *spec.Example) jen.Code { return exampleSpec(t, example).Line() }
	specs := each(t.Examples, it)
	for _, b := range t.Boundaries {
		specs = append(specs, ginkgo("When", jen.Lit(b.Name+" is near its threshold"), closure(each(b.Examples, it)...)).Line())
	}
	f.Var().Id("_").Op("=").Add(ginkgo("Describe", jen.Lit(title), closure(specs...)))
}

// exampleSpec writes one example: what differs from a healthy host, and what the result must hold.
func exampleSpec(t *spec.Tool, example *spec.Example) *jen.Statement {
	given := jen.Nil()
	if len(example.Given) > 0 {
		given = jen.Qual(goldenPath, "Differences").Add(lines(each(example.Given, func(e spec.Entry[jsontext.Value]) jen.Code {
			return jen.Lit(e.Name).Op(":").Add(quote(string(e.Value)))
		})...))
	}
	body := []jen.Code{
		jen.Id("result").Op(":=").Id("run" + t.GoName).Call(given),
		expect(jen.Id("result"), golden("Have", quote(string(example.Then)))),
	}
	for _, says := range example.Says {
		body = append(body, expect(jen.Id("result"), golden("Say", jen.Lit(says.Name), jen.Lit(says.Value))))
	}
	return ginkgo("It", jen.Lit(example.It), closure(body...))
}

// logRuleSpecs writes a table for the codes and one for the example lines of each log category.
func (e *emitter) logRuleSpecs(f *jen.File) {
	table := func(title, classifier, category string, inputs []string) {
		check := jen.Func().Params(jen.Id("text").String()).Block(expect(
			jen.Qual(classifyPath, classifier).Call(jen.Id("text")),
			jen.Qual(gomegaPath, "Equal").Call(jen.Qual(genPath, "LogCategory"+spec.GoName(category))),
		))
		entries := each(inputs, func(text string) jen.Code { return ginkgo("Entry", jen.Nil(), quote(text)) })
		arguments := append([]jen.Code{jen.Lit(title), check}, entries...)
		f.Var().Id("_").Op("=").Qual(ginkgoPath, "DescribeTable").Add(callLines(arguments...)).Line()
	}
	for _, r := range e.LogRules {
		table("A log code means "+r.Category, "LogCode", r.Category, r.Codes)
		table("A log line means "+r.Category, "LogLine", r.Category, r.Examples)
	}
	table("An ordinary log line matches nothing", "LogLine", "UNKNOWN", e.Ordinary.Examples)
}

// exampleRunner writes the function through which all examples of a tool, and of its kinds of finding, call its classifier.
// The function also checks what must hold for every result.
func (e *emitter) exampleRunner(f *jen.File, t *spec.Tool) {
	result := jen.Id("result")
	classifier := jen.Qual(path.Join(path.Dir(classifyPath), cmp.Or(t.Package, "classify")), t.GoName)
	body := []jen.Code{
		ginkgo("GinkgoHelper"),
		jen.Id("result").Op(":=").Add(classifier).Add(callLines(e.classifierArguments(t)...)),
		expect(result, golden("FitSchemaOf", jen.Lit(t.Name))),
		expect(result, golden("HaveCallableSteps")),
	}
	if len(t.Limitations) > 0 {
		var thresholds []jen.Code
		if len(t.Thresholds) > 0 {
			thresholds = append(thresholds, jen.Qual(genPath, "DefaultThresholds").Call())
		}
		fixed := jen.Qual(genPath, "New"+t.Result.GoName).Call(thresholds...).Dot("Limitations")
		body = append(body, expect(jen.Id("result.Limitations"), jen.Qual(gomegaPath, "ContainElements").Call(fixed)))
	}
	f.Commentf("run%s judges the typical evidence with some differences, and checks what holds for every result.", t.GoName)
	f.Func().Id("run"+t.GoName).Params(jen.Id("given").Qual(goldenPath, "Differences")).Qual(genPath, t.Result.GoName).
		Block(append(body, jen.Return(result))...).Line()
}

// classifierArguments returns a classifier's evidence, then its tool's arguments if it has any, then the thresholds if it uses any.
func (e *emitter) classifierArguments(t *spec.Tool) (arguments []jen.Code) {
	given := func(name string) jen.Code { return jen.Id("given").Index(jen.Lit(name)) }
	for _, name := range t.Evidence {
		evidence, _ := e.Evidence.Get(name)
		arguments = append(arguments, jen.Qual(goldenPath, "Given").Types(jen.Qual(genPath, evidence.Type)).Call(typical(name), given(name)))
	}
	if len(t.Input) > 0 {
		input := jen.Qual(goldenPath, "Arguments").Types(jen.Qual(genPath, t.Arguments.GoName))
		arguments = append(arguments, input.Call(jen.Lit(t.Name), given("input")))
	}
	if len(t.Thresholds)+len(t.Kinds) > 0 {
		arguments = append(arguments, jen.Qual(genPath, "DefaultThresholds").Call())
	}
	return arguments
}

func closure(body ...jen.Code) jen.Code { return jen.Func().Params().Block(body...) }

// findingSpecs writes the golden specs of the kinds of finding, with a file for each file of spec/findings.
func (e *emitter) findingSpecs() {
	groups := map[string][]*spec.Kind{}
	for _, k := range e.Kinds {
		groups[k.Group] = append(groups[k.Group], k)
	}
	for group, kinds := range groups {
		e.goFile("findings_"+group+"_test.go", func(f *jen.File) {
			for _, k := range kinds {
				exampleSpecs(f, "A finding of "+k.Name, k.Tool)
			}
		})
	}
}
