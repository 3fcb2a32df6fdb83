package llm

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// CallsIn finds the tool calls that a model wrote as text, as many local models do. A call is a whole, valid JSON object
// outside the model's thinking; a tool's name in prose is none. The names may be invented, and the caller must check them.
func CallsIn(text string) (calls []Call) {
	for object := range objectsIn(withoutThinking(text)) {
		calls = appendCalls(calls, object, nil)
	}
	return calls
}

// members holds an object whose keys differ from model to model.
type members map[string]jsontext.Value

// appendCalls reads a call, a list of calls, or a wrapper around either, which may hold the arguments itself. It reads a byte
// once for each wrapper around it, which limit.ModelCallNesting bounds.
func appendCalls(calls []Call, value, arguments jsontext.Value) []Call {
	var list []jsontext.Value
	if value.Kind() == '[' && json.Unmarshal(value, &list) == nil {
		for _, item := range list {
			calls = appendCalls(calls, item, nil)
		}
		return calls
	}
	var object members
	if json.Unmarshal(value, &object) != nil {
		return calls
	}
	for _, key := range []string{"arguments", "parameters", "args", "input", "tool_input"} {
		if own := object[key]; own != nil {
			arguments = own
			break
		}
	}
	for _, key := range []string{"tool_calls", "tool_call", "function_call", "functionCall", "function", "tool"} {
		if inner := object[key]; inner.Kind() == '{' || inner.Kind() == '[' {
			return appendCalls(calls, inner, arguments)
		}
	}
	if call, ok := object.call(arguments); ok {
		calls = append(calls, call)
	}
	return calls
}

// call reads the object as a tool call. If it has no arguments as such, the members beside "tool" are taken for them. Members
// beside "name" are not: they mark a record, such as {"name":"nginx","state":"failed"}.
func (m members) call(arguments jsontext.Value) (Call, bool) {
	for _, key := range []string{"tool", "tool_name", "function", "name"} {
		name := stringIn(m[key])
		switch {
		case name == "":
			continue
		case arguments != nil:
			return newCall(name, arguments), true
		}
		delete(m, key)
		if kind := stringIn(m["type"]); kind == "function" || kind == "tool_use" {
			delete(m, "type")
			delete(m, "id")
		}
		rest, err := json.Marshal(m, json.Deterministic(true))
		return Call{name, rest}, err == nil && (key != "name" || len(m) == 0)
	}
	return Call{}, false
}

// newCall returns a call whose arguments are in the form that Call.Arguments describes.
func newCall(name string, arguments jsontext.Value) Call {
	inner := jsontext.Value(strings.TrimSpace(stringIn(arguments)))
	switch {
	case len(arguments) == 0 || arguments.Kind() == 'n' || arguments.Kind() == '"' && len(inner) == 0:
		arguments = jsontext.Value("{}")
	case inner.Kind() == '{' && inner.IsValid():
		arguments = inner
	case !arguments.IsValid(): // only its UTF-8 can be at fault, since it was decoded
		arguments = jsontext.Value(strings.ToValidUTF8(string(arguments), "\uFFFD"))
		_ = arguments.Format(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(false))
	}
	return Call{name, arguments}
}
