package spec

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/invopop/jsonschema"
)

// formatSources are the files that define the format.
//
//go:embed format.go actions.go limits.go unit_failures.go
var formatSources embed.FS

// fieldComments returns the comment above each field of the format, by the name that the schema reflector looks it up by.
var fieldComments = sync.OnceValue(func() map[string]string {
	comments := map[string]string{}
	entries, _ := formatSources.ReadDir(".") // they are embedded, and the compiler has parsed them
	for _, entry := range entries {
		source, _ := formatSources.ReadFile(entry.Name())
		file, _ := parser.ParseFile(token.NewFileSet(), entry.Name(), source, parser.ParseComments)
		var typeName string
		for node := range ast.Preorder(file) {
			if declared, isType := node.(*ast.TypeSpec); isType {
				typeName = reflect.TypeFor[Tool]().PkgPath() + "." + declared.Name.Name
			}
			if field, isField := node.(*ast.Field); isField && field.Doc != nil && field.Tag != nil {
				comments[typeName+"."+field.Names[0].Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
			}
		}
	}
	return comments
})

// FormatSchema returns the JSON Schema of one kind of spec file.
func FormatSchema(format any) *jsonschema.Schema {
	anyValue := func(t reflect.Type) *jsonschema.Schema {
		if t == reflect.TypeFor[jsontext.Value]() {
			return &jsonschema.Schema{}
		}
		return nil
	}
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, Mapper: anyValue, CommentMap: fieldComments()}
	return reflector.Reflect(format)
}
