// Package spec defines the YAML format of spec/, loads it, and refuses what is wrong with file, line and column.
//
// The structs with json tags are the whole format, and most are in this file. The schemas that check spec files, here and in
// an editor, are reflected from them, and the comment above a field is its description there. Fields tagged "-" are worked
// out while loading.
package spec

import (
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/document"
)

// A Tool is spec/<toolset>/<tool>.yaml.
type Tool struct {
	// The name that clients call. A dot is listed as an underscore.
	Name string `json:"name" jsonschema:"pattern=^[a-z][a-z0-9_.]*$,maxLength=64"`
	// A few words for a person.
	Title string `json:"title"`
	// What an assistant reads to choose the tool. Keep it short.
	Description string `json:"description"`
	// Markdown for the docs page alone.
	Details  string `json:"details,omitempty"`
	Effect   string `json:"effect" jsonschema:"enum=read,enum=change,enum=supervise"`
	Deadline string `json:"deadline" jsonschema:"enum=status,enum=query,enum=action,enum=heavy,enum=diagnostic"`
	// Served under --sealed: it needs no socket, child process or write.
	Sealed bool `json:"sealed,omitempty"`
	// The evidence that the classifier takes, in order.
	Evidence []string `json:"evidence,omitempty"`
	// The package in internal/ that has its classifier. By default classify.
	Package string `json:"package,omitempty" jsonschema:"enum=classify,enum=triage"`
	// Its row in the table of actions, if it changes the host.
	Action *Action `json:"action,omitempty"`
	// The arguments.
	Input Ordered[*Shape] `json:"input"`
	// Each status and its meaning, in order of precedence. A tool that judges nothing has none.
	Statuses   Ordered[string]     `json:"statuses,omitempty"`
	Thresholds Ordered[*Threshold] `json:"thresholds,omitempty"`
	// The result's fields, besides status, summary, thresholds and limitations.
	Output Ordered[*Shape] `json:"output"`
	// The one field that the text block holds, for a contract whose result is a bare list.
	Text string `json:"text,omitempty"`
	// What no result of this tool can tell.
	Limitations []string `json:"limitations,omitempty"`
	// Named limitations that the classifier adds when they hold.
	Caveats  Ordered[string] `json:"caveats,omitempty"`
	Examples []*Example      `json:"examples,omitempty"`
	// For a tool that judges nothing, and so has no examples: one sentence on what it passes on.
	Relays string `json:"relays,omitempty"`

	Path       string     `json:"-"`
	Toolset    string     `json:"-"`
	GoName     string     `json:"-"`
	Arguments  *Shape     `json:"-"`
	Result     *Shape     `json:"-"`
	Boundaries []Boundary `json:"-"`
	Kinds      []*Kind    `json:"-"` // of finding that it reports
	kind       *Kind      // set in the copy that stands for one kind
	at         place
}

// Findings is spec/findings/<rank>-<group>.yaml.
type Findings struct {
	// The tool that reports them.
	Tool string `json:"tool"`
	// Of two findings that are equally severe, the earlier kind comes first.
	Kinds Ordered[*Kind] `json:"kinds"`
}

// A Kind is one kind of finding.
type Kind struct {
	// One sentence.
	Meaning string `json:"meaning"`
	// Markdown for the docs page: the evidence, the severity and the fix.
	Details string `json:"details,omitempty"`
	// What it can be about: values of the type SubjectType.
	Subjects []string `json:"subjects" jsonschema:"minItems=1"`
	// The severities that it can have: statuses of its tool.
	Severities []string `json:"severities,omitempty"`
	// The kinds that it can cause. A group's name stands for all the kinds in its file.
	Causes []string `json:"causes,omitempty"`
	// The edges of the map by which it causes them: values of the type EdgeKind.
	Over []string `json:"over,omitempty"`
	// The kinds that it is the cause of on its own subject.
	Precedes []string `json:"precedes,omitempty"`
	// What can mend it, where the evidence allows: values of the type Remedy.
	Remedies []string `json:"remedies,omitempty"`
	// A log line in one of these categories points to it.
	LogCategories []string `json:"logCategories,omitempty"`
	// So does one that matches one of these, which are written like a log rule's and win over a category.
	LogPatterns []string            `json:"logPatterns,omitempty"`
	Thresholds  Ordered[*Threshold] `json:"thresholds,omitempty"`
	Examples    []*Example          `json:"examples" jsonschema:"minItems=1"`

	Name  string `json:"-"`
	Group string `json:"-"`
	Tool  *Tool  `json:"-"` // the tool that reports it, with this kind's thresholds and examples in place of its own
	tool  string
	at    place
}

// A Threshold is defined by one tool. Others that use it give only within and crossed.
type Threshold struct {
	// This tool's status at the threshold.
	Within string `json:"within"`
	// This tool's status just past it.
	Crossed string `json:"crossed"`
	// The dotted path of the field that within and crossed are values of, in which 0 is the only item of a list. The default is
	// status.
	Decides string `json:"decides,omitempty"`
	// What is measured, and in what unit.
	Doc string `json:"doc,omitempty"`
	// Crossed by a greater value.
	Above *float64 `json:"above,omitempty"`
	// Crossed by a lesser value.
	Below *float64 `json:"below,omitempty"`
	// The most that the config may set.
	Max *float64 `json:"max,omitempty"`
	// How near the boundary specs come. The default is 0.01.
	Step float64 `json:"step,omitempty"`
	// A given in which the measure equals x. Write $(arithmetic on x) for a number, and $days(arithmetic on x) for a time that many
	// days from now.
	Probe jsontext.Value `json:"probe,omitempty"`

	Value     float64 `json:"-"`
	Direction string  `json:"-"` // "above" or "below"
	at        place
}

// An Example becomes a golden spec.
type Example struct {
	// Completes the sentence: it ...
	It string `json:"it"`
	// How the evidence differs from the typical. The key input holds the arguments.
	Given Ordered[jsontext.Value] `json:"given,omitempty"`
	// Fields of the result. A list must match in length and order.
	Then jsontext.Value `json:"then"`
	// Words that a field of the result must contain.
	Says Ordered[string] `json:"says,omitempty"`
}

// A Shape is the type of a field, or a named type.
type Shape struct {
	// string, integer, number, boolean, object, enum, status, json (any object), any, or a named type; 'list of' one of those; 'string
	// or list'. Any but the last may end in 'or null'.
	Type string `json:"type" jsonschema:"pattern=^(list of |string or list$)?\\w*( or null)?$"`
	// What it holds. A named type lends its own.
	Doc string `json:"doc,omitempty"`
	// For an object.
	Fields Ordered[*Shape] `json:"fields,omitempty"`
	// For an enum: each value and its meaning.
	Values Ordered[string] `json:"values,omitempty"`
	// For an enum: a file may spell a value in any case.
	AnyCase bool `json:"anyCase,omitempty"`
	// For an enum: the values that false and true stand for in a file.
	Booleans []string `json:"booleans,omitempty" jsonschema:"minItems=2,maxItems=2"`
	// For a status: those it can hold.
	Statuses []string `json:"statuses,omitempty"`
	// The least value of a number, or length of a string.
	Min *float64 `json:"min,omitempty"`
	// The greatest value of a number, or length of a string.
	Max      *float64 `json:"max,omitempty"`
	MinItems *uint64  `json:"minItems,omitempty"`
	MaxItems *uint64  `json:"maxItems,omitempty"`
	// For a string. It must mean the same to Go and to JavaScript.
	Pattern string `json:"pattern,omitempty"`
	// The pattern in words, for docs and errors.
	Means   string         `json:"means,omitempty"`
	Default jsontext.Value `json:"default,omitempty"`
	// The key may be left out.
	Optional bool `json:"optional,omitempty"`
	// The object's fields join its parent's.
	Inline bool `json:"inline,omitempty"`

	// For a string in a result: it keeps its line breaks and tabs.
	Multiline bool `json:"multiline,omitempty"`

	Kind     string `json:"-"` // string, integer, number, boolean, object or enum
	GoName   string `json:"-"` // of an object or enum
	Declares bool   `json:"-"` // this is where GoName is defined
	List     bool   `json:"-"`
	OrString bool   `json:"-"`
	Nullable bool   `json:"-"`
	IsTime   bool   `json:"-"` // its type is a string whose name ends in Time, which is a stamp.Time in Go
	at       place
	visited  bool
	spelling document.Spelling
}

// Shared is spec/shared/<name>.yaml.
type Shared struct {
	Types    Ordered[*Shape]    `json:"types,omitempty"`
	Evidence Ordered[*Evidence] `json:"evidence,omitempty"`
	Files    Ordered[*File]     `json:"files,omitempty"`
	Routes   Ordered[*Route]    `json:"routes,omitempty"`
	// The named type that each webhook is sent.
	Webhooks Ordered[string] `json:"webhooks,omitempty"`

	AlertRules Ordered[*AlertRule] `json:"alertRules,omitempty"`
	// The ways in which a unit can fail.
	UnitFailures Ordered[*UnitFailure] `json:"unitFailures,omitempty"`
}

// An AlertRule is one of the rules that are shipped for Prometheus.
type AlertRule struct {
	Severity string `json:"severity" jsonschema:"enum=critical,enum=warning"`
	// How many minutes it must hold, such as 5m.
	For string `json:"for" jsonschema:"pattern=^[1-9]\\d?m$"`
	// The threshold that $threshold stands for. Its probe gives the tests just under, at and just over it.
	Threshold string `json:"threshold,omitempty"`
	// PromQL.
	Expr string `json:"expr"`
	// The annotation, as a template of Prometheus.
	Summary  string          `json:"summary"`
	Examples []*AlertExample `json:"examples,omitempty"`

	at place
}

// An AlertExample becomes a test for promtool.
type AlertExample struct {
	// Completes the sentence: it ...
	It string `json:"it"`
	// Each is a series, a space, and the value that it keeps.
	Series []string `json:"series" jsonschema:"minItems=1"`
	// How many alerts fire.
	Fires int `json:"fires"`
}

// A Route is one of guardian serve's.
type Route struct {
	// A method and a path, in which {name} is a parameter.
	Route string `json:"route" jsonschema:"pattern=^(GET|POST|PATCH) /\\S*$"`
	// A tool lends its own.
	Doc string `json:"doc,omitempty"`
	// The least Role that a token needs. Without one, no token is needed.
	Role string `json:"role,omitempty"`
	// A named object type: the query of a GET, and otherwise the body.
	Input string `json:"input,omitempty"`
	// A named type.
	Result string `json:"result,omitempty"`
	// The media type of a result that has no named type.
	Media string `json:"media,omitempty"`
	// The named type of each server-sent event.
	Events Ordered[string] `json:"events,omitempty"`
	// The tool that it calls, with its parameters and its query or body as arguments. It answers with the tool's text.
	Tool string `json:"tool,omitempty"`
	// Defaults for those arguments, in place of the tool's.
	With jsontext.Value `json:"with,omitempty"`
	// It stands for a route for each tool, whose name is its parameter.
	AnyTool bool `json:"anyTool,omitempty"`

	In, Out *Shape `json:"-"`
	at      place
}

// Evidence is one input of classifiers.
type Evidence struct {
	// A named object type.
	Type string `json:"type"`
	// A sample with nothing wrong, from which every example starts.
	Typical jsontext.Value `json:"typical"`

	Shape *Shape `json:"-"`
	at    place
}

// A File is a format that users write. It gets a published schema and a docs page.
type File struct {
	// A named object type.
	Type  string `json:"type"`
	Title string `json:"title"`
	// The environment variable that holds its path.
	Variable string `json:"variable"`
	// Markdown for the docs page.
	Details string `json:"details"`
	// People type it, so a value may be spelled in any way that has one meaning.
	Typed   bool           `json:"typed,omitempty"`
	Example jsontext.Value `json:"example"`

	Shape *Shape `json:"-"`
	at    place
}

// A LogRule is spec/logrules/<rank>-<name>.yaml. Patterns are Go regular expressions. They match whole words in
// the lower-cased line, where - and _ are part of a word.
type LogRule struct {
	Category string `json:"category" jsonschema:"pattern=^[A-Z_]+$"`
	Meaning  string `json:"meaning"`
	// Plain advice, never a shell command.
	SuggestedCheck string `json:"suggestedCheck"`
	// Structured codes, matched whole and in any case.
	Codes []string `json:"codes"`
	// Patterns that contain another rule's cause and still mean this one.
	Overrides []string `json:"overrides,omitempty"`
	// Patterns that state the cause.
	Causes []string `json:"causes,omitempty"`
	// Patterns for a consequence, an operation or an exception's name. They count when no rule finds a cause.
	Hints []string `json:"hints,omitempty"`
	// Lines that must get this category.
	Examples []string `json:"examples" jsonschema:"minItems=1"`
}

// OrdinaryLogs is spec/logrules/ordinary.yaml.
type OrdinaryLogs struct {
	// For the UNKNOWN category.
	Meaning        string `json:"meaning"`
	SuggestedCheck string `json:"suggestedCheck"`
	// A line that matches gets no category, whatever else it says.
	Routine []string `json:"routine"`
	// Lines that only follow from an error. Triage quotes one only if no line states the error.
	Aftermath []string `json:"aftermath,omitempty"`
	// Text that becomes _ before the rules see a line. With a group named hide, only that part is.
	Masks []string `json:"masks"`
	// Lines that must get no category.
	Examples []string `json:"examples" jsonschema:"minItems=1"`
}
