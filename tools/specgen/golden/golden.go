// Package golden holds the helpers and matchers that the generated specs in gen/ are written in.
package golden

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"

	"guardian/gen"
	"guardian/internal/document"
)

// Given builds evidence from layers of JSON. A later layer changes the fields it names, and replaces a list whole.
// An empty layer changes nothing.
func Given[T any](layers ...string) (evidence T) {
	ginkgo.GinkgoHelper()
	for _, layer := range layers {
		if layer != "" {
			gomega.Expect(json.Unmarshal([]byte(layer), &evidence, json.RejectUnknownMembers(true))).To(gomega.Succeed())
		}
	}
	return evidence
}

// Arguments reads a tool's arguments as a real call does, defaults included. An empty text gives no arguments.
func Arguments[T any](toolName, text string) (input T) {
	ginkgo.GinkgoHelper()
	tool, err := findTool(toolName)
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	gomega.Expect(decode([]byte(cmp.Or(text, "{}")), tool.AcceptedSchema, &input)).To(gomega.Succeed())
	return input
}

// Have matches a result that holds the given JSON. Objects may have more keys; lists must match in length and order.
func Have(text string) types.GomegaMatcher {
	return gomega.WithTransform(asJSON, holds(Given[any](text)))
}

// Say matches a result in which a field, or anything inside it, contains the given words.
func Say(field, words string) types.GomegaMatcher {
	return gomega.WithTransform(asJSON, gomega.HaveKeyWithValue(field,
		gomega.WithTransform(func(value any) string { return fmt.Sprint(value) }, gomega.ContainSubstring(words))))
}

// FitSchemaOf matches a result that is valid under the output schema of the named tool.
func FitSchemaOf(toolName string) types.GomegaMatcher {
	return gomega.WithTransform(func(result any) error {
		tool, err := findTool(toolName)
		if err != nil {
			return err
		}
		text, err := json.Marshal(result)
		if err != nil {
			return err
		}
		return decode(text, tool.ResultSchema, new(any))
	}, gomega.Succeed())
}

// holds returns a matcher for decoded JSON that contains want.
func holds(want any) types.GomegaMatcher {
	switch want := want.(type) {
	case nil:
		return gomega.BeNil()
	case map[string]any:
		keys := gstruct.Keys{}
		var unset []types.GomegaMatcher // null stands for a field that is null or left out
		for key, value := range want {
			if value == nil {
				unset = append(unset, gomega.Not(gomega.HaveKeyWithValue(key, gomega.Not(gomega.BeNil()))))
			} else {
				keys[key] = holds(value)
			}
		}
		return gomega.And(append(unset, gstruct.MatchKeys(gstruct.IgnoreExtras, keys))...)
	case []any:
		items := make([]any, len(want))
		for i, value := range want {
			items[i] = holds(value)
		}
		return gomega.HaveExactElements(items...)
	}
	return gomega.Equal(want)
}

func asJSON(result any) (value any, err error) {
	text, err := json.Marshal(result)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	return value, err
}

func findTool(name string) (gen.Tool, error) {
	i := slices.IndexFunc(gen.Tools, func(t gen.Tool) bool { return t.Name == name })
	if i < 0 {
		return gen.Tool{}, fmt.Errorf("there is no tool %q", name)
	}
	return gen.Tools[i], nil
}

// decode checks JSON against one of the generated schemas, and then reads it.
func decode(text []byte, schemaPath string, out any) error {
	doc, err := document.ParseJSON(text)
	if err != nil {
		return err
	}
	schema, _ := schemas.LoadOrStore(schemaPath, document.LazySchema(gen.Schemas, schemaPath))
	return doc.Decode(schema.(func() *document.Schema)(), out)
}

// Differences says how an example differs from a healthy host. It holds JSON by the name of the evidence, and the tool's
// arguments as "input".
type Differences map[string]string

// schemas holds the schemas by their paths, so that each is compiled once for all examples.
var schemas sync.Map
