package emit

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

func (e *emitter) logRules(f *jen.File) {
	f.Comment("A LogRule recognises one category. docs/reference/log-categories.md says how rules are applied.")
	f.Type().Id("LogRule").Struct(
		jen.Id("Category").Id("LogCategory"),
		jen.Id("SuggestedCheck").String(),
		jen.Id("Codes, Overrides, Causes, Hints").Index().String(),
	)
	rules := append(slices.Clip(e.LogRules), &spec.LogRule{Category: "UNKNOWN", SuggestedCheck: e.Ordinary.SuggestedCheck})
	f.Comment("LogRules is in order of precedence.")
	f.Var().Id("LogRules").Op("=").Index().Id("LogRule").Add(lines(each(rules, func(r *spec.LogRule) jen.Code {
		return lines(
			key("Category", jen.Id("LogCategory"+spec.GoName(r.Category))),
			key("SuggestedCheck", jen.Lit(r.SuggestedCheck)),
			key("Codes", stringList(r.Codes)),
			key("Overrides", stringList(r.Overrides)),
			key("Causes", stringList(r.Causes)),
			key("Hints", stringList(r.Hints)),
		)
	})...))
	f.Comment("RoutineLogLines match lines that get no category, whatever else they say.")
	f.Var().Id("RoutineLogLines").Op("=").Add(stringList(e.Ordinary.Routine))
	f.Comment("AftermathLogLines match lines that only follow from an error that another line states.")
	f.Var().Id("AftermathLogLines").Op("=").Add(stringList(e.Ordinary.Aftermath))
	f.Comment("LogMasks match text that is blanked before the rules see a line.")
	f.Var().Id("LogMasks").Op("=").Add(stringList(e.Ordinary.Masks))
}

func (e *emitter) findingRules(f *jen.File) {
	f.Comment("A FindingRule is what the specs say of one kind of finding.")
	f.Type().Id("FindingRule").Struct(
		jen.Id("Kind").Id("FindingKind"),
		jen.Id("Subjects").Index().Id("SubjectType"),
		jen.Id("Severities").Index().Id("Status"),
		jen.Id("Causes").Index().Id("FindingKind"),
		jen.Id("Over").Index().Id("EdgeKind"),
		jen.Id("Precedes").Index().Id("FindingKind"),
		jen.Id("Remedies").Index().Id("Remedy"),
		jen.Id("LogCategories").Index().Id("LogCategory"),
		jen.Id("LogPatterns").Index().String(),
	)
	list := func(typeName string, values []string) jen.Code {
		return jen.Index().Id(typeName).Add(lines(each(values, func(v string) jen.Code { return jen.Id(typeName + spec.GoName(v)) })...))
	}
	f.Comment("FindingRules is in order of rank.")
	f.Var().Id("FindingRules").Op("=").Index().Id("FindingRule").Add(lines(each(e.Kinds, func(k *spec.Kind) jen.Code {
		return lines(
			key("Kind", jen.Id("FindingKind"+spec.GoName(k.Name))),
			key("Subjects", list("SubjectType", k.Subjects)),
			key("Severities", list("Status", k.Severities)),
			key("Causes", list("FindingKind", k.Causes)),
			key("Over", list("EdgeKind", k.Over)),
			key("Precedes", list("FindingKind", k.Precedes)),
			key("Remedies", list("Remedy", k.Remedies)),
			key("LogCategories", list("LogCategory", k.LogCategories)),
			key("LogPatterns", stringList(k.LogPatterns)),
		)
	})...))
}
