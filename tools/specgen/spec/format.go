// Package spec defines the YAML format of spec/, loads it, and refuses what is wrong with file, line and column.
//
// The tagged fields in this file are the whole format. The schemas that check spec files, here and in an editor, are
// reflected from them. Fields tagged "-" are worked out while loading.
package spec

import (
	"github.com/go-json-experiment/json/jsontext"

	"guardian/internal/document"
)

// A Tool is spec/<toolset>/<tool>.yaml.
type Tool struct {
	Name        string              `json:"name" jsonschema:"pattern=^[a-z][a-z0-9_.]*$,maxLength=64" jsonschema_description:"The name that clients call. A dot is listed as an underscore."`
	Title       string              `json:"title" jsonschema_description:"A few words for a person."`
	Description string              `json:"description" jsonschema_description:"What an assistant reads to choose the tool. Keep it short."`
	Details     string              `json:"details,omitempty" jsonschema_description:"Markdown for the docs page alone."`
	Effect      string              `json:"effect" jsonschema:"enum=read,enum=change,enum=supervise"`
	Deadline    string              `json:"deadline" jsonschema:"enum=status,enum=query,enum=action,enum=heavy,enum=diagnostic"`
	Sealed      bool                `json:"sealed,omitempty" jsonschema_description:"Served under --sealed: it needs no socket, child process or write."`
	Evidence    []string            `json:"evidence,omitempty" jsonschema_description:"The evidence that the classifier takes, in order."`
	Package     string              `json:"package,omitempty" jsonschema:"enum=classify,enum=triage" jsonschema_description:"The package in internal/ that has its classifier. By default classify."`
	Action      *Action             `json:"action,omitempty" jsonschema_description:"Its row in the table of actions, if it changes the host."`
	Input       Ordered[*Shape]     `json:"input" jsonschema_description:"The arguments."`
	Statuses    Ordered[string]     `json:"statuses,omitempty" jsonschema_description:"Each status and its meaning, in order of precedence. A tool that judges nothing has none."`
	Thresholds  Ordered[*Threshold] `json:"thresholds,omitempty"`
	Output      Ordered[*Shape]     `json:"output" jsonschema_description:"The result's fields, besides status, summary, thresholds and limitations."`
	Text        string              `json:"text,omitempty" jsonschema_description:"The one field that the text block holds, for a contract whose result is a bare list."`
	Limitations []string            `json:"limitations,omitempty" jsonschema_description:"What no result of this tool can tell."`
	Caveats     Ordered[string]     `json:"caveats,omitempty" jsonschema_description:"Named limitations that the classifier adds when they hold."`
	Examples    []*Example          `json:"examples,omitempty"`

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
	Tool  string         `json:"tool" jsonschema_description:"The tool that reports them."`
	Kinds Ordered[*Kind] `json:"kinds" jsonschema_description:"Of two findings that are equally severe, the earlier kind comes first."`
}

// A Kind is one kind of finding.
type Kind struct {
	Meaning       string              `json:"meaning" jsonschema_description:"One sentence."`
	Details       string              `json:"details,omitempty" jsonschema_description:"Markdown for the docs page: the evidence, the severity and the fix."`
	Subjects      []string            `json:"subjects" jsonschema:"minItems=1" jsonschema_description:"What it can be about: values of the type SubjectType."`
	Severities    []string            `json:"severities,omitempty" jsonschema_description:"The severities that it can have: statuses of its tool."`
	Causes        []string            `json:"causes,omitempty" jsonschema_description:"The kinds that it can cause. A group's name stands for all the kinds in its file."`
	Over          []string            `json:"over,omitempty" jsonschema_description:"The edges of the map by which it causes them: values of the type EdgeKind."`
	Precedes      []string            `json:"precedes,omitempty" jsonschema_description:"The kinds that it is the cause of on its own subject."`
	Remedies      []string            `json:"remedies,omitempty" jsonschema_description:"What can mend it, where the evidence allows: values of the type Remedy."`
	LogCategories []string            `json:"logCategories,omitempty" jsonschema_description:"A log line in one of these categories points to it."`
	LogPatterns   []string            `json:"logPatterns,omitempty" jsonschema_description:"So does one that matches one of these, which are written like a log rule's and win over a category."`
	Thresholds    Ordered[*Threshold] `json:"thresholds,omitempty"`
	Examples      []*Example          `json:"examples" jsonschema:"minItems=1"`

	Name  string `json:"-"`
	Group string `json:"-"`
	Tool  *Tool  `json:"-"` // the tool that reports it, with this kind's thresholds and examples in place of its own
	tool  string
	at    place
}

// A Threshold is defined by one tool. Others that use it give only within and crossed.
type Threshold struct {
	Within  string         `json:"within" jsonschema_description:"This tool's status at the threshold."`
	Crossed string         `json:"crossed" jsonschema_description:"This tool's status just past it."`
	Decides string         `json:"decides,omitempty" jsonschema_description:"The dotted path of the field that within and crossed are values of, in which 0 is the only item of a list. The default is status."`
	Doc     string         `json:"doc,omitempty" jsonschema_description:"What is measured, and in what unit."`
	Above   *float64       `json:"above,omitempty" jsonschema_description:"Crossed by a greater value."`
	Below   *float64       `json:"below,omitempty" jsonschema_description:"Crossed by a lesser value."`
	Max     *float64       `json:"max,omitempty" jsonschema_description:"The most that the config may set."`
	Step    float64        `json:"step,omitempty" jsonschema_description:"How near the boundary specs come. The default is 0.01."`
	Probe   jsontext.Value `json:"probe,omitempty" jsonschema_description:"A given in which the measure equals x. Write $(arithmetic on x) for a number, and $days(arithmetic on x) for a time that many days from now."`

	Value     float64 `json:"-"`
	Direction string  `json:"-"` // "above" or "below"
	at        place
}

// An Example becomes a golden spec.
type Example struct {
	It    string                  `json:"it" jsonschema_description:"Completes the sentence: it ..."`
	Given Ordered[jsontext.Value] `json:"given,omitempty" jsonschema_description:"How the evidence differs from the typical. The key input holds the arguments."`
	Then  jsontext.Value          `json:"then" jsonschema_description:"Fields of the result. A list must match in length and order."`
	Says  Ordered[string]         `json:"says,omitempty" jsonschema_description:"Words that a field of the result must contain."`
}

// A Shape is the type of a field, or a named type.
type Shape struct {
	Type     string          `json:"type" jsonschema:"pattern=^(list of |string or list$)?\\w*( or null)?$" jsonschema_description:"string, integer, number, boolean, object, enum, status, json (any object), any, or a named type; 'list of' one of those; 'string or list'. Any but the last may end in 'or null'."`
	Doc      string          `json:"doc,omitempty" jsonschema_description:"What it holds. A named type lends its own."`
	Fields   Ordered[*Shape] `json:"fields,omitempty" jsonschema_description:"For an object."`
	Values   Ordered[string] `json:"values,omitempty" jsonschema_description:"For an enum: each value and its meaning."`
	AnyCase  bool            `json:"anyCase,omitempty" jsonschema_description:"For an enum: a file may spell a value in any case."`
	Booleans []string        `json:"booleans,omitempty" jsonschema:"minItems=2,maxItems=2" jsonschema_description:"For an enum: the values that false and true stand for in a file."`
	Statuses []string        `json:"statuses,omitempty" jsonschema_description:"For a status: those it can hold."`
	Min      *float64        `json:"min,omitempty" jsonschema_description:"The least value of a number, or length of a string."`
	Max      *float64        `json:"max,omitempty" jsonschema_description:"The greatest value of a number, or length of a string."`
	MinItems *uint64         `json:"minItems,omitempty"`
	MaxItems *uint64         `json:"maxItems,omitempty"`
	Pattern  string          `json:"pattern,omitempty" jsonschema_description:"For a string. It must mean the same to Go and to JavaScript."`
	Means    string          `json:"means,omitempty" jsonschema_description:"The pattern in words, for docs and errors."`
	Default  jsontext.Value  `json:"default,omitempty"`
	Optional bool            `json:"optional,omitempty" jsonschema_description:"The key may be left out."`
	Inline   bool            `json:"inline,omitempty" jsonschema_description:"The object's fields join its parent's."`

	Multiline bool `json:"multiline,omitempty" jsonschema_description:"For a string in a result: it keeps its line breaks and tabs."`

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
	Webhooks Ordered[string]    `json:"webhooks,omitempty" jsonschema_description:"The named type that each webhook is sent."`

	AlertRules Ordered[*AlertRule] `json:"alertRules,omitempty"`
}

// An AlertRule is one of the rules that are shipped for Prometheus.
type AlertRule struct {
	Severity  string          `json:"severity" jsonschema:"enum=critical,enum=warning"`
	For       string          `json:"for" jsonschema:"pattern=^[1-9]\\d?m$" jsonschema_description:"How many minutes it must hold, such as 5m."`
	Threshold string          `json:"threshold,omitempty" jsonschema_description:"The threshold that $threshold stands for. Its probe gives the tests just under, at and just over it."`
	Expr      string          `json:"expr" jsonschema_description:"PromQL."`
	Summary   string          `json:"summary" jsonschema_description:"The annotation, as a template of Prometheus."`
	Examples  []*AlertExample `json:"examples,omitempty"`

	at place
}

// An AlertExample becomes a test for promtool.
type AlertExample struct {
	It     string   `json:"it" jsonschema_description:"Completes the sentence: it ..."`
	Series []string `json:"series" jsonschema:"minItems=1" jsonschema_description:"Each is a series, a space, and the value that it keeps."`
	Fires  int      `json:"fires" jsonschema_description:"How many alerts fire."`
}

// A Route is one of guardian serve's.
type Route struct {
	Route   string          `json:"route" jsonschema:"pattern=^(GET|POST|PATCH) /\\S*$" jsonschema_description:"A method and a path, in which {name} is a parameter."`
	Doc     string          `json:"doc,omitempty" jsonschema_description:"A tool lends its own."`
	Role    string          `json:"role,omitempty" jsonschema_description:"The least Role that a token needs. Without one, no token is needed."`
	Input   string          `json:"input,omitempty" jsonschema_description:"A named object type: the query of a GET, and otherwise the body."`
	Result  string          `json:"result,omitempty" jsonschema_description:"A named type."`
	Media   string          `json:"media,omitempty" jsonschema_description:"The media type of a result that has no named type."`
	Events  Ordered[string] `json:"events,omitempty" jsonschema_description:"The named type of each server-sent event."`
	Tool    string          `json:"tool,omitempty" jsonschema_description:"The tool that it calls, with its parameters and its query or body as arguments. It answers with the tool's text."`
	With    jsontext.Value  `json:"with,omitempty" jsonschema_description:"Defaults for those arguments, in place of the tool's."`
	AnyTool bool            `json:"anyTool,omitempty" jsonschema_description:"It stands for a route for each tool, whose name is its parameter."`

	In, Out *Shape `json:"-"`
	at      place
}

// Evidence is one input of classifiers.
type Evidence struct {
	Type    string         `json:"type" jsonschema_description:"A named object type."`
	Typical jsontext.Value `json:"typical" jsonschema_description:"A sample with nothing wrong, from which every example starts."`

	Shape *Shape `json:"-"`
	at    place
}

// A File is a format that users write. It gets a published schema and a docs page.
type File struct {
	Type     string         `json:"type" jsonschema_description:"A named object type."`
	Title    string         `json:"title"`
	Variable string         `json:"variable" jsonschema_description:"The environment variable that holds its path."`
	Details  string         `json:"details" jsonschema_description:"Markdown for the docs page."`
	Typed    bool           `json:"typed,omitempty" jsonschema_description:"People type it, so a value may be spelled in any way that has one meaning."`
	Example  jsontext.Value `json:"example"`

	Shape *Shape `json:"-"`
	at    place
}

// A LogRule is spec/logrules/<rank>-<name>.yaml. Patterns are Go regular expressions. They match whole words in
// the lower-cased line, where - and _ are part of a word.
type LogRule struct {
	Category       string   `json:"category" jsonschema:"pattern=^[A-Z_]+$"`
	Meaning        string   `json:"meaning"`
	SuggestedCheck string   `json:"suggestedCheck" jsonschema_description:"Plain advice, never a shell command."`
	Codes          []string `json:"codes" jsonschema_description:"Structured codes, matched whole and in any case."`
	Overrides      []string `json:"overrides,omitempty" jsonschema_description:"Patterns that contain another rule's cause and still mean this one."`
	Causes         []string `json:"causes,omitempty" jsonschema_description:"Patterns that state the cause."`
	Hints          []string `json:"hints,omitempty" jsonschema_description:"Patterns for a consequence, an operation or an exception's name. They count when no rule finds a cause."`
	Examples       []string `json:"examples" jsonschema:"minItems=1" jsonschema_description:"Lines that must get this category."`
}

// OrdinaryLogs is spec/logrules/ordinary.yaml.
type OrdinaryLogs struct {
	Meaning        string   `json:"meaning" jsonschema_description:"For the UNKNOWN category."`
	SuggestedCheck string   `json:"suggestedCheck"`
	Routine        []string `json:"routine" jsonschema_description:"A line that matches gets no category, whatever else it says."`
	Aftermath      []string `json:"aftermath,omitempty" jsonschema_description:"Lines that only follow from an error. Triage quotes one only if no line states the error."`
	Masks          []string `json:"masks" jsonschema_description:"Text that becomes _ before the rules see a line. With a group named hide, only that part is."`
	Examples       []string `json:"examples" jsonschema:"minItems=1" jsonschema_description:"Lines that must get no category."`
}
