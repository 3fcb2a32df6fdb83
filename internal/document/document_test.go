package document_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen/limit"
	"guardian/internal/document"
	. "guardian/internal/testkit"
)

func TestDocument(t *testing.T) { Run(t, "Document") }

type parser func([]byte) (*document.Document, error)

var _ = It("has the limits that the spec states", func() {
	Expect(document.MaxDepth).To(Equal(limit.DocumentNesting))
	Expect(document.MaxYAMLValues).To(Equal(limit.YamlExpandedValues))
	Expect(document.MaxYAMLBytes).To(Equal(limit.YamlExpandedBytes))
})

var _ = Describe("Parsing", func() {
	for encoding, save := range Encodings() {
		It("reads JSON and YAML saved with "+encoding, func() {
			const want = `{"name": "café 🚀", "n": [1]}`
			Expect(string(Must(document.ParseJSON([]byte(save(want + "\n")))).JSON)).To(MatchJSON(want))
			Expect(string(Must(document.ParseYAML([]byte(save("name: café 🚀\nn:\n  - 1\n")))).JSON)).To(MatchJSON(want))
		})
	}

	It("leaves bytes that are not UTF-8 for the caller to find, also after a byte order mark", func() {
		Expect(document.ToUTF8([]byte("\ufeffa\xf6"))).To(Equal([]byte("a\xf6")))
	})

	DescribeTable("turns YAML into JSON",
		func(yaml, want string) { Expect(string(Must(document.ParseYAML([]byte(yaml))).JSON)).To(Equal(want)) },
		Entry("in the order written", "b: 1\na: [true, ~, 2.5]", `{"b":1,"a":[true,null,2.5]}`),
		Entry("with dates left as typed", "at: 2026-01-02T03:04:05.10Z", `{"at":"2026-01-02T03:04:05.10Z"}`),
		Entry("with aliases", "a: &x {k: 1}\nb: *x", `{"a":{"k":1},"b":{"k":1}}`),
		Entry("with own keys over merged ones", "a: &x {k: 1, m: 1}\nb: {<<: *x, k: 2}", `{"a":{"k":1,"m":1},"b":{"k":2,"m":1}}`),
		Entry("when it holds only comments", "# nothing yet\n", `{}`),
		Entry("between document markers", "---\na: 1\n---\n", `{"a":1}`),
	)

	DescribeTable("names the place and the cause of a fault",
		func(parse parser, text, want string) {
			Expect(parse([]byte(text))).Error().To(MatchError(ContainSubstring(want)))
		},
		Entry(nil, document.ParseJSON, " \n", "is empty"),
		Entry(nil, document.ParseJSON, "{\n \"a\": [1,\n 2", "line 3, column 3: ends in the middle"),
		Entry(nil, document.ParseJSON, "{\"a\": {\"b\": 1,\n  \"b\": 1}}", "line 2, column 3: a.b: duplicate key"),
		Entry(nil, document.ParseJSON, `{"a":1,"\u0061":2}`, "a: duplicate key"),
		Entry(nil, document.ParseJSON, "{\"é\": yes}", "line 1, column 7: not valid JSON"),
		Entry(nil, document.ParseJSON, "{}\n{}", "line 2, column 1: there is more text"),
		Entry(nil, document.ParseJSON, strings.Repeat("[", 60000), "nests more than 32 levels"),
		Entry(nil, document.ParseYAML, "a: 1\nb:\n  c: 1\n  c: 2", "line 4, column 3: b.c: duplicate key"),
		Entry(nil, document.ParseYAML, "a:\n\tb: 1", "line 2, column 1: a tab indents this line"),
		Entry(nil, document.ParseYAML, "a:\r\n  b: 1\r\n \tc: 1", "line 3, column 2: a tab indents this line"),
		Entry(nil, document.ParseYAML, "a:\n  b: x\n\tc: 1", "line 3, column 1: a tab indents this line"),
		Entry(nil, document.ParseYAML, "a: 1\n# Gr\xf6\xdfe", "line 2, column 5: the byte 0xF6 is not UTF-8; the file may be in Latin-1"),
		Entry(nil, document.ParseYAML, "a: é\nb: é\x1b[0m", "line 2, column 5: the control character U+001B"),
		Entry(nil, document.ParseYAML, "a:\u00a0x\nb: 1", "line 1, column 3: a no-break space"),
		Entry(nil, document.ParseYAML, "```yaml\na: 1\n```", "line 1, column 1: a code fence"),
		Entry(nil, document.ParseYAML, "a:\t1\nb: c: d", "line 2, column 5: not valid YAML"),
		Entry(nil, document.ParseYAML, "a: 1\n---\nb: 2", "a second YAML document"),
		Entry(nil, document.ParseYAML, "a: .nan", "a: must be a finite number"),
		Entry(nil, document.ParseYAML, "a: &x [*x]", "nests more than 32 levels"),
		Entry(nil, document.ParseYAML, "a: &x {<<: *x}", "nests more than 32 levels"),
	)

	It("stops aliases that multiply", func() {
		yaml := "a: &a [" + strings.Repeat("x,", 50) + "]\n"
		for name := 'b'; name < 'k'; name++ {
			yaml += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+" ,", 50) + "]\n"
		}
		Expect(document.ParseYAML([]byte(yaml))).Error().To(MatchError(ContainSubstring("expands to more than")))
	})

	It("stops aliases that repeat a long text", func() {
		yaml := "a: &a " + strings.Repeat("x", 500_000) + "\nb: [" + strings.Repeat("*a ,", 50_000) + "]\n"
		Expect(document.ParseYAML([]byte(yaml))).Error().To(MatchError(ContainSubstring("expands to more than")))
	})
})

const schemaText = `{"type": "object", "additionalProperties": false, "required": ["units"], "properties": {
	"units": {"type": ["array", "string"], "items": {"type": "string", "minLength": 1, "title": "a name"}},
	"limit": {"type": "integer", "minimum": 1, "default": 10, "title": "a positive integer"}}}`

type arguments struct {
	Units []string `json:"units"`
	Limit int64    `json:"limit"`
}

func decode(parse parser, text []byte) (out arguments, err error) {
	schema, err := document.Compile([]byte(schemaText))
	if err != nil {
		return out, err
	}
	doc, err := parse(text)
	if err == nil {
		err = doc.Decode(schema, &out)
	}
	return out, err
}

var _ = Describe("Decoding", func() {
	DescribeTable("accepts the looser forms",
		func(text string, want arguments) { Expect(decode(document.ParseJSON, []byte(text))).To(Equal(want)) },
		Entry("a string for a list, and a default", `{"units": "a"}`, arguments{[]string{"a"}, 10}),
		Entry("null for an optional key", `{"units": ["a"], "limit": null}`, arguments{[]string{"a"}, 10}),
		Entry("an integer written as a float", `{"units": ["a"], "limit": 3.0e1}`, arguments{[]string{"a"}, 30}),
		Entry("half a surrogate pair", `{"units": "a\ud83d"}`, arguments{[]string{"a\ufffd"}, 10}),
	)

	DescribeTable("names the field at fault",
		func(parse parser, text, want string) {
			_, err := decode(parse, []byte(text))
			Expect(err).To(MatchError(want))
		},
		Entry(nil, document.ParseJSON, "{\"units\": [\"a\",\n \"\"]}", "line 2, column 2: units[1]: must be a name"),
		Entry(nil, document.ParseJSON, `{}`, "line 1, column 1: units: is required"),
		Entry(nil, document.ParseJSON, `{"Units": []}`, `line 1, column 2: Units: unknown key; the nearest known one is "units"`),
		Entry(nil, document.ParseJSON, `{"\u001b[2J": 1}`, `line 1, column 2: "\x1b[2J": unknown key; the nearest known one is "limit"`),
		Entry(nil, document.ParseJSON, `{"units": [], "limit": 1e30}`, "line 1, column 15: limit: is too large"),
		Entry(nil, document.ParseJSON, `{"units": [], "limit": 1e999}`, "line 1, column 15: limit: is too large"),
		Entry(nil, document.ParseYAML, "units: a\nlimit: 0", "line 2, column 1: limit: must be a positive integer"),
	)
})

func fuzz(f *testing.F, parse parser, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var fault *document.Error
		if _, err := decode(parse, text); err != nil && !errors.As(err, &fault) {
			t.Fatalf("an error with no place: %v", err)
		}
		if doc, err := parse(text); err == nil && !doc.JSON.IsValid(jsontext.AllowInvalidUTF8(true)) {
			t.Fatalf("accepted, and gave invalid JSON: %q", doc.JSON)
		}
	})
}

func FuzzJSON(f *testing.F) {
	fuzz(f, document.ParseJSON, `{"units": ["a"], "limit": 3}`, "\xff\xfe{\x00}\x00", `{"a":1,"a":2}`)
}

func FuzzYAML(f *testing.F) {
	fuzz(f, document.ParseYAML, "units: [a]\nlimit: 3", "a: &x {k: 1}\nb: {<<: [*x]}", "? [a]\n: !!int x")
}
