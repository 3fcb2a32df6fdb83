// Package golden holds the helpers and matchers that the generated specs in gen/ are written in.
package golden

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"

	"guardian/gen"
	"guardian/internal/document"
)

// Given builds evidence from layers of JSON. A later layer changes the fields it names, and replaces a list whole.
func Given[T any](layers ...string) (evidence T) {
	ginkgo.GinkgoHelper()
	for _, layer := range layers {
		gomega.Expect(json.Unmarshal([]byte(layer), &evidence, json.RejectUnknownMembers(true))).To(gomega.Succeed())
	}
	return evidence
}

// Arguments reads a tool's arguments as a real call does, defaults included.
func Arguments[T any](toolName, text string) (input T) {
	ginkgo.GinkgoHelper()
	gomega.Expect(decode([]byte(text), tool(toolName).AcceptedSchema, &input)).To(gomega.Succeed())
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
		text, err := json.Marshal(result)
		if err != nil {
			return err
		}
		return decode(text, tool(toolName).ResultSchema, new(any))
	}, gomega.Succeed())
}

func holds(want any) types.GomegaMatcher {
	switch want := want.(type) {
	case nil:
		return gomega.BeNil()
	case map[string]any:
		keys := gstruct.Keys{}
		for key, value := range want {
			keys[key] = holds(value)
		}
		return gstruct.MatchKeys(gstruct.IgnoreExtras, keys)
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

func tool(name string) gen.Tool {
	return gen.Tools[slices.IndexFunc(gen.Tools, func(t gen.Tool) bool { return t.Name == name })]
}

func decode(text []byte, schemaPath string, out any) error {
	doc, err := document.ParseJSON(text)
	if err != nil {
		return err
	}
	return doc.Decode(document.LazySchema(gen.Schemas, schemaPath)(), out)
}
