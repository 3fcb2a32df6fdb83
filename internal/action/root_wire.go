package action

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"guardian/gen/limit"
	"guardian/internal/lazy"
)

// The caller listens on an abstract socket, and starts the unit whose instance names that socket. The helper connects, and each
// end asks the kernel who the other is. One request and one answer follow. Nothing passes through a file.

// HelperTemplate starts the name of each of the root helper's units.
const HelperTemplate = "guardian-root@"

// helperInstance matches an instance of the root helper: the caller's user name and 32 random hex digits.
var helperInstance = lazy.Regexp(`^([a-z_][a-z0-9_.-]{0,31})-[0-9a-f]{32}$`)

func helperUnit(instance string) string { return HelperTemplate + instance + ".service" }

func helperSocket(instance string) string { return "@guardian-root/" + instance }

type helperRequest struct {
	Operation string         `json:"operation"`
	Arguments jsontext.Value `json:"arguments"`
	TimeoutMS int64          `json:"timeoutMs"`
}

type helperAnswer struct {
	Result jsontext.Value `json:"result,omitzero"`
	Error  string         `json:"error,omitzero"`
	Kinds  []string       `json:"kinds,omitempty"`
}

// errorKinds are the errors that errors.Is still finds after they have crossed from the root helper as text.
var errorKinds = map[string]error{
	"refused": ErrOutsidePolicy, "unknown": errUnknown, "permission": fs.ErrPermission, "absent": fs.ErrNotExist,
}

func outsidePolicy(why error) error { return fmt.Errorf("%w: %w", ErrOutsidePolicy, why) }

// answerOf encodes an operation's result and error for the caller.
func answerOf(result any, failure error) (answer helperAnswer) {
	if result != nil {
		var err error
		answer.Result, err = json.Marshal(result, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			answer.Result = nil
			failure = errors.Join(errUnknown, failure, err)
		}
	}
	if failure != nil {
		answer.Error = failure.Error()
	}
	for kind, err := range errorKinds {
		if errors.Is(failure, err) {
			answer.Kinds = append(answer.Kinds, kind)
		}
	}
	slices.Sort(answer.Kinds)
	return answer
}

// failure returns the operation's error, or nil if it had none.
func (a helperAnswer) failure() error {
	if a.Error == "" {
		return nil
	}
	return helperError{a.Error, a.Kinds}
}

// A helperError is an operation's error in the root helper.
type helperError struct {
	text  string
	kinds []string
}

func (e helperError) Error() string { return e.text }

func (e helperError) Is(other error) bool {
	return slices.ContainsFunc(e.kinds, func(kind string) bool { return errors.Is(errorKinds[kind], other) })
}

func readMessage(from io.Reader, into any) error {
	return json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(from, limit.RootHelperMessageBytes)), into)
}

func writeMessage(to io.Writer, message any) error {
	return json.MarshalWrite(to, message, jsontext.AllowInvalidUTF8(true))
}
