package emit

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"
)

// lines returns a composite literal with an element on each line.
func lines(items ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, items...)
}

// callLines returns the arguments of a call with one on each line.
func callLines(arguments ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, arguments...)
}

func key(name string, value jen.Code) jen.Code { return jen.Id(name).Op(":").Add(value) }

// quote returns a string literal. It prefers a raw one, in which JSON and patterns stay readable.
func quote(s string) jen.Code {
	if strings.ContainsAny(s, `"\`) && strconv.CanBackquote(s) {
		return jen.Op("`" + s + "`")
	}
	return jen.Lit(s)
}

func stringList(values []string) *jen.Statement {
	return jen.Index().String().Add(lines(each(values, quote)...))
}

func each[T any](values []T, code func(T) jen.Code) []jen.Code {
	codes := make([]jen.Code, len(values))
	for i, value := range values {
		codes[i] = code(value)
	}
	return codes
}
