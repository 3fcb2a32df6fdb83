package gate

import (
	"bytes"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen"
	"guardian/internal/action"
	"guardian/internal/redact"
	"guardian/internal/unitname"
)

// NewRequest returns the request that a call of an action's tool makes.
func NewRequest(tool string, arguments any) (gen.Request, error) {
	return action.RequestOf(tool, arguments)
}

// RequestOf returns the request that a fix's call makes. For a call that names no target, it is one that the gate refuses.
func RequestOf(call gen.NextStep) gen.Request {
	request, _ := action.RequestOf(*call.Tool, call.Arguments)
	return request
}

// Arguments returns the arguments of the call that makes a request on a host. The host is nil for this machine.
func Arguments(r gen.Request, host *string) []byte {
	arguments, _ := action.ArgumentsOf(r, host) // empty, if they cannot be read
	return arguments
}

// ParseRequest turns a call into a request. It accepts only the arguments that a fix can have, and no host but the gate's own.
func (g *Gate) ParseRequest(call gen.Call) (gen.Request, bool) {
	var a gen.NextStepArguments
	if err := json.Unmarshal(call.Args, &a, json.RejectUnknownMembers(true)); err != nil {
		return gen.Request{}, false
	}
	if a.Host != nil && !g.Owns(gen.AuditRecord{Host: a.Host}) {
		return gen.Request{}, false
	}
	request, err := action.RequestOf(call.Tool, a)
	return request, err == nil
}

// Is reports whether the action is of exactly this request.
func (a Action) Is(request gen.Request) bool {
	own := a.Request
	same := bytes.Equal(canonical(own.Arguments), canonical(request.Arguments))
	own.Arguments, request.Arguments = nil, nil
	return same && reflect.DeepEqual(own, request)
}

// redactedArguments takes the secrets out of each argument that is text. Those of an edit go whole, since a piece of a config can
// be a bare password.
func redactedArguments(tool string, arguments *jsontext.Value) *jsontext.Value {
	if arguments == nil {
		return nil
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(*arguments, &members); err != nil {
		return nil
	}
	for name, value := range members {
		var text string
		if err := json.Unmarshal(value, &text); err != nil {
			continue
		}
		if tool == gen.ConfigEditName {
			text = redact.Mark
		}
		members[name], _ = json.Marshal(redact.Text(text), jsontext.AllowInvalidUTF8(true)) // a string
	}
	redacted, _ := json.Marshal(members, json.Deterministic(true)) // it has just been read as JSON
	return new(jsontext.Value(redacted))
}

// canonical spells JSON in one way, whatever has stored it. What is no JSON stays as it is.
func canonical(given *jsontext.Value) jsontext.Value {
	if given == nil {
		return nil
	}
	value := given.Clone()
	_ = value.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return value
}

// Unresolved returns the steps of a request as it was typed, made safe to show.
func Unresolved(request gen.Request) (steps []gen.Step) {
	kind, _ := action.KindOf(request.Tool)
	own := ownJob(kind)
	for _, target := range request.Targets {
		step := gen.Step{Asked: redact.Line(target), Type: own.Type, Name: redact.Line(target), Verbs: []gen.Verb{own.Verb}}
		if own.Type == gen.TargetTypeUnit && kind.TakesList && unitname.Valid(target, false) {
			step.Name = unitname.Full(target)
		}
		// The job goes first. Enabling reloads systemd, after which the job might no longer be the one that was judged.
		if request.Now != nil && *request.Now {
			step.Verbs = []gen.Verb{kind.Now, own.Verb}
		}
		steps = append(steps, step)
	}
	return steps
}
