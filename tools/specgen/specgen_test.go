package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-json-experiment/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/internal/document"
	. "guardian/internal/testkit"
	"guardian/tools/specgen/emit"
	"guardian/tools/specgen/spec"
)

func TestSpecgen(t *testing.T) { Run(t, "Generator") }

const toolPath = "spec/demo/units.yaml"

// generateWith runs the generator in memory on testdata/specgen, after one edit to its tool.
func generateWith(old, replacement string, more Files) (emit.Files, error) {
	GinkgoHelper()
	repository := fstest.MapFS{}
	for name, text := range readTree(InRepository("testdata/specgen"), "spec") {
		if name == toolPath {
			Expect(text).To(ContainSubstring(old))
			text = strings.Replace(text, old, replacement, 1)
		}
		repository[name] = &fstest.MapFile{Data: []byte(text)}
	}
	for name, text := range more {
		repository[name] = &fstest.MapFile{Data: []byte(text)}
	}
	catalog, err := spec.Load(repository)
	if err != nil {
		return nil, err
	}
	return emit.All(catalog)
}

func readTree(root string, dirs ...string) Files {
	GinkgoHelper()
	files := Files{}
	for _, dir := range dirs {
		Expect(fs.WalkDir(os.DirFS(root), dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			if err == nil && !entry.IsDir() {
				files[name] = Read(filepath.Join(root, name))
			}
			return err
		})).To(Succeed())
	}
	return files
}

var _ = Describe("A spec that uses every kind of type", func() {
	var files emit.Files
	BeforeEach(func() { files = Must(generateWith("", "", nil)) })
	schema := func(view string) []byte { return files["gen/schemas/tools/demo_units."+view+".json"] }

	It("lists its arguments flat and plain", func() {
		Expect(schema("listed")).To(MatchJSON(`{"type": "object", "additionalProperties": false, "required": ["units"], "properties": {
			"units": {"type": "array", "items": {"type": "string", "minLength": 1}, "maxItems": 3, "description": "Which."},
			"lines": {"type": "integer", "minimum": 0, "maximum": 50, "default": 10, "description": "How many."},
			"scope": {"type": "string", "enum": ["system", "user"], "default": "system", "description": "Whose."},
			"since": {"type": "string", "description": "From when."}}}`))
	})

	DescribeTable("accepts the looser forms, and holds them to the bounds",
		func(arguments, want string) {
			var got any
			if err := Must(document.ParseJSON([]byte(arguments))).Decode(Must(document.Compile(schema("accepted"))), &got); err != nil {
				Expect(err).To(MatchError(HaveSuffix(want)))
			} else {
				Expect(json.Marshal(got)).To(MatchJSON(want))
			}
		},
		Entry(nil, `{"units": "a", "since": null}`, `{"units": ["a"], "lines": 10, "scope": "system"}`),
		Entry(nil, `{"units": ["a", "b"], "lines": 0, "scope": "user"}`, `{"units": ["a", "b"], "lines": 0, "scope": "user"}`),
		Entry(nil, `{"units": ""}`, "units[0]: must be a string (1 or more characters)"),
		Entry(nil, `{"units": 1}`, "units: must be a string or a list of at most 3 items, each a string (1 or more characters)"),
		Entry(nil, `{"units": "a", "lines": 51}`, "lines: must be an integer (0 to 50)"),
		Entry(nil, `{"units": "a", "scope": "all"}`, "scope: must be one of system, user"),
	)

	It("declares Go types for what is nested, nullable and optional", func() {
		source := strings.Join(strings.Fields(string(files["gen/demo_units.go"])), " ")
		for _, declaration := range []string{
			"Units []string `json:\"units\"`",
			"Scope DemoUnitsInputScope `json:\"scope\"`",
			`DemoUnitsInputScopeUser DemoUnitsInputScope = "user"`,
			"Units []DemoUnitsUnits `json:\"units\"`",
			"PID *int64 `json:\"pid\"`",
			"Error *string `json:\"error,omitzero\"`",
			"LastState *State `json:\"last_state\"`",
		} {
			Expect(source).To(ContainSubstring(declaration))
		}
	})

	It("lets a result's nullable enum be null, and leaves an optional field unrequired", func() {
		Expect(strings.Join(strings.Fields(string(schema("result"))), "")).To(And(
			ContainSubstring(`"enum":["up","down",null]`), ContainSubstring(`"required":["pid","last_state"]`)))
	})

	It("puts the boundary of a lower threshold on the right side", func() {
		Expect(string(files["gen/demo_units_test.go"])).To(MatchRegexp(
			`(?s)is LOW just under 0.3".*"level":0.58\b.*is FINE at 0.3".*"level":0.6\b.*is FINE just over 0.3".*"level":0.62\b`))
	})
})

var _ = DescribeTable("A faulty kind of finding is refused with its file, line and column",
	func(old, replacement, want string) {
		const kinds = "tool: demo.units\nkinds:\n  LOW:\n    meaning: Low.\n    subjects: [gauge]\n    causes: [levels]\n    over: [feeds]\n" +
			"    examples: [{it: is low, given: {input: {units: a}}, then: {status: LOW}}]\n"
		withKinds := func(text string) error {
			_, err := generateWith("", "", Files{
				"spec/findings/1-levels.yaml": text,
				"spec/shared/subjects.yaml":   "types: {SubjectType: {type: enum, doc: What., values: {gauge: A gauge.}}}",
				"spec/shared/edges.yaml":      "types: {EdgeKind: {type: enum, doc: How., values: {feeds: It feeds it.}}}",
			})
			return err
		}
		Expect(withKinds(kinds)).To(Succeed())
		Expect(withKinds(strings.Replace(kinds, old, replacement, 1))).To(MatchError(HavePrefix("spec/findings/1-levels.yaml:" + want)))
	},
	Entry(nil, "demo.units", "demo.unit", `1:1: tool: unknown tool`),
	Entry(nil, "[gauge]", "[gage]", `5:16: kinds.LOW.subjects[0]: unknown subject`),
	Entry(nil, "[gauge]", "[gauge]\n    severities: [DIRE]", `6:18: kinds.LOW.severities[0]: unknown status`),
	Entry(nil, "[levels]", "[HIGH]", `6:14: kinds.LOW.causes[0]: unknown kind`),
	Entry(nil, "[feeds]", "[feds]", `7:12: kinds.LOW.over[0]: unknown edge`),
	Entry(nil, "over: [feeds]", "precedes: [LOW]", `3:3: kinds.LOW: causes and over go together`),
	Entry(nil, "status: LOW", "status: FINE", `3:3: kinds.LOW: no example reaches this kind`),
)

var _ = DescribeTable("A faulty spec is refused with its file, line and column",
	func(old, replacement, want string) {
		Expect(generateWith(old, replacement, nil)).Error().To(MatchError(HavePrefix(toolPath + ":" + want)))
	},
	Entry(nil, "title:", "titel:", `2:1: titel: unknown key; the nearest known one is "title"`),
	Entry(nil, "max: 50", "mx: 50", `9:34: input.lines.mx: unknown key; the nearest known one is "max"`),
	Entry(nil, "effect: read", "effect: write", "4:1: effect: must be one of [read change supervise]"),
	Entry(nil, "  FINE:", "  LOW:", "14:3: statuses.LOW: duplicate key"),
	Entry(nil, "  FINE:", "  ODD: Never.\n  FINE:", "14:3: statuses.ODD: no example reaches this status"),
	Entry(nil, "{status: LOW}", "{status: LOST}", "31:12: examples[1].then.status: must be one of LOW, FINE"),
	Entry(nil, "{status: LOW}", "{status: LOW, unit: []}", `31:25: examples[1].then.unit: unknown key; the nearest known one is "units"`),
	Entry(nil, "{level: 0}", "{level: none}", "30:40: examples[1].given.gauge.level: must be a number"),
	Entry(nil, "gauge: {level: 0}", "gage: {}", `30:32: examples[1].given.gage: unknown evidence "gage"; the nearest known one is "gauge"`),
	Entry(nil, "{units: b}", "{}", "30:13: examples[1].given.input.units: is required"),
	Entry(nil, "it: is low", "it: is fine", `29:5: examples[1].it: duplicate example`),
	Entry(nil, "default: 10", "default: 99", "9:43: input.lines.default: must be an integer (0 to 50)"),
	Entry(nil, "State or null", "Stat or null",
		`24:20: output.units.fields.last_state.type: unknown type "Stat"; the nearest known one is "State"`),
	Entry(nil, ", doc: Its process.", "", "22:7: output.units.fields.pid: needs a doc"),
	Entry(nil, "error: {", "lastState: {", `24:7: output.units.fields.last_state: duplicate field "DemoUnitsUnits.LastState"`),
	Entry(nil, "output:\n", "output:\n  status: {type: string, doc: Mine.}\n", `18:3: output.status: duplicate field`),
	Entry(nil, "{type: enum, values", "{type: string, values", "10:25: input.scope.values: goes with the type enum"),
	Entry(nil, "below: 0.3, ", "", "16:3: thresholds.level: a threshold is defined by doc, probe, and either above or below"),
	Entry(nil, "crossed: LOW", "crossed: HIGH", `16:54: thresholds.level.crossed: unknown status "HIGH"`),
	Entry(nil, "2 * x", "2 * y", "16:68: thresholds.level.probe: must be a given whose $(...) hold arithmetic on x"),
)

var _ = DescribeTable("A file that clashes with the rest is refused",
	func(more Files, want string) {
		Expect(generateWith("", "", more)).Error().To(MatchError(ContainSubstring(want)))
	},
	Entry("a tool whose name differs only by its dots",
		Files{"spec/other/twin.yaml": "name: demo_units\ntitle: T\ndescription: D\neffect: read\ndeadline: status\ninput: {}\noutput: {}"},
		`spec/other/twin.yaml:1:1: name: duplicate tool "demo_units": spec/demo/units.yaml has it too`),
	Entry("a type that takes a tool's Go name",
		Files{"spec/shared/z.yaml": "types: {DemoUnitsUnits: {type: object, doc: D., fields: {a: {type: State}}}}"},
		`duplicate Go name "DemoUnitsUnits"`),
	Entry("a type that contains itself",
		Files{"spec/shared/z.yaml": "types: {Tree: {type: object, doc: D., fields: {kids: {type: list of Tree}}}}"},
		"spec/shared/z.yaml:1:55: types.Tree.fields.kids.type: Tree contains itself"),
	Entry("a log pattern that can never match",
		Files{"spec/logrules/9.yaml": "{category: X, meaning: M, suggestedCheck: S, codes: [], examples: [e],\n causes: ['\\S ENOSPC']}"},
		"spec/logrules/9.yaml:2:11: causes[0]: lines are matched in lower case"),
	Entry("a spec that would be skipped for its name",
		Files{"spec/demo/more.yml": ""}, "spec/demo/more.yml: the name of a spec file ends in .yaml"),
)
