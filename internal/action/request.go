package action

import (
	"bytes"
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
)

// A tool's arguments and its request say the same. These functions turn one into the other, by the tool's row.

// jsonObject is a JSON object whose values are not decoded.
type jsonObject = map[string]jsontext.Value

// encode returns a value as JSON. The same value always has the same bytes, so that requests can be compared.
func encode(value any) jsontext.Value {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // it holds only JSON's own types
	return text
}

// RequestOf returns the request that a call makes. The arguments are any value that encodes as an object; host and dry_run are
// left out.
func RequestOf(tool string, arguments any) (gen.Request, error) {
	request := gen.Request{Tool: tool}
	kind, known := KindOf(tool)
	if !known {
		return request, fmt.Errorf("there is no action %.64q", tool)
	}
	var given, defaults jsonObject
	if err := errors.Join(json.Unmarshal(encode(arguments), &given), json.Unmarshal([]byte(kind.Defaults), &defaults)); err != nil {
		return request, err
	}
	var err error
	request.Targets = []string{kind.Target}
	if kind.TakesList {
		err = json.Unmarshal(given[kind.Targets], &request.Targets)
	} else if kind.Targets != "" {
		err = json.Unmarshal(given[kind.Targets], &request.Targets[0])
	}
	if err != nil || len(request.Targets) == 0 {
		return request, fmt.Errorf("%s names nothing to change", kind.Targets)
	}
	if kind.Now != "" && string(given["now"]) == "true" {
		request.Now = new(true)
		delete(given, "now")
	}
	maps.DeleteFunc(given, func(name string, value jsontext.Value) bool {
		return name == kind.Targets || name == "host" || name == "dry_run" || string(value) == "null" || bytes.Equal(value, defaults[name])
	})
	if len(given) > 0 {
		request.Arguments = new(encode(given))
	}
	return request, nil
}

// ArgumentsOf returns the arguments of the call that makes a request on a host. The host is nil for this machine.
func ArgumentsOf(request gen.Request, host *string) (jsontext.Value, error) {
	all := jsonObject{}
	if request.Arguments != nil {
		if err := json.Unmarshal(*request.Arguments, &all); err != nil || all == nil {
			return encode(jsonObject{}), errors.New("its arguments cannot be read")
		}
	}
	kind, _ := KindOf(request.Tool)
	if kind.TakesList {
		all[kind.Targets] = encode(request.Targets)
	} else if kind.Targets != "" && len(request.Targets) > 0 {
		all[kind.Targets] = encode(request.Targets[0])
	}
	if request.Now != nil {
		all["now"] = encode(request.Now)
	}
	if host != nil {
		all["host"] = encode(host)
	}
	return encode(all), nil
}

// decoder returns a function that decodes a request into its tool's typed arguments. That refuses an argument which it does not
// know, as in a request that a later version stored.
func decoder(request gen.Request) func(any) error {
	return func(into any) error {
		kind, _ := KindOf(request.Tool)
		arguments, err := ArgumentsOf(request, nil)
		if err != nil {
			return err
		}
		err = errors.Join(json.Unmarshal([]byte(kind.Defaults), into), json.Unmarshal(arguments, into, json.RejectUnknownMembers(true)))
		if err != nil {
			return errors.New("its arguments are not those that " + request.Tool + " takes")
		}
		return nil
	}
}
