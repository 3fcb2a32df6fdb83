package emit

import (
	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

// unitFailureTable writes a variable for each way in which a unit can fail, and the list of them all.
func (e *emitter) unitFailureTable(f *jen.File) {
	f.Comment("A UnitFailure is one way in which a unit can fail, with what each tool calls it.")
	f.Type().Id("UnitFailure").Struct(
		jen.Id("Result").String().Comment("systemd's Result, if that tells this failure"),
		jen.Id("Statuses").Index().Int64().Comment("the exit statuses of systemd's own that tell it"),
		jen.Id("Diagnosis UnitFindingKind"),
		jen.Id("Confidence UnitFindingConfidence"),
		jen.Id("Finding FindingKind").Comment("empty if the unit's log decides"),
		jen.Id("Words, JobWords").String().Comment("what follows the name of a unit or a job; they may hold {detail}"),
	)
	var rows []jen.Code
	for _, entry := range e.UnitFailures {
		name, row := "UnitFailure"+spec.GoName(entry.Name), entry.Value
		rows = append(rows, jen.Id(name))
		statuses := each(row.Statuses, func(status int64) jen.Code { return jen.Lit(int(status)) })
		f.Commentf("%s: %s", name, row.When)
		f.Var().Id(name).Op("=").Id("UnitFailure").Add(lines(
			key("Result", jen.Lit(row.Result)),
			key("Statuses", jen.Index().Int64().Values(statuses...)),
			key("Diagnosis", jen.Lit(row.Diagnosis)),
			key("Confidence", jen.Lit(row.Confidence)),
			key("Finding", jen.Lit(row.Finding)),
			key("Words", jen.Lit(row.Words)),
			key("JobWords", jen.Lit(row.JobWords)),
		))
	}
	f.Comment("UnitFailures lists the rows in the spec's order.")
	f.Var().Id("UnitFailures").Op("=").Index().Id("UnitFailure").Add(lines(rows...))
}
