package emit

import (
	"github.com/dave/jennifer/jen"

	"guardian/tools/specgen/spec"
)

// unitFactors are the units of a limit that scale its value.
var unitFactors = map[string]jen.Code{
	"ms":   jen.Qual("time", "Millisecond"),
	"s":    jen.Qual("time", "Second"),
	"min":  jen.Qual("time", "Minute"),
	"h":    jen.Qual("time", "Hour"),
	"days": jen.Lit(24).Op("*").Qual("time", "Hour"),
	"KiB":  jen.Op("(1 << 10)"),
	"MiB":  jen.Op("(1 << 20)"),
	"GiB":  jen.Op("(1 << 30)"),
}

// limits writes the package gen/limit, with a file for each group. It imports nothing of Guardian's, so any package can use it.
func (e *emitter) limits() {
	for _, group := range e.Limits {
		f := jen.NewFile("limit")
		f.Comment(group.Title + ".")
		f.Const().Defs(each(group.Limits, limitConstant)...)
		e.render("gen/limit/"+group.Group+".go", f)
	}
}

func limitConstant(limit spec.Entry[*spec.Limit]) jen.Code {
	name := spec.GoName(limit.Name)
	constant := jen.Commentf("%s: %s", name, limit.Value.Doc).Line().Id(name).Op("=").Op(spec.Number(limit.Value.Value))
	if factor, scaled := unitFactors[limit.Value.Unit]; scaled {
		constant.Op("*").Add(factor)
	}
	return constant
}
