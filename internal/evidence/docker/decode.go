package docker

import (
	"cmp"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/storage"
)

// decode returns a reader that stores a JSON answer in into.
func decode(into any) func(io.Reader) error {
	return func(body io.Reader) error { return json.UnmarshalRead(body, into, jsontext.AllowInvalidUTF8(true)) }
}

// unmarshalLoosely stores an answer in one of moby's types, and passes over the values that do not fit. Those types describe the
// latest Docker, and other runtimes differ in fields that Guardian does not read: Podman 4 gives a stop signal as a number, and
// Docker 20.10 allows a range among the exposed ports. A value that does not fit is an error only if the result is not usable.
func unmarshalLoosely(text []byte, into any, usable func() bool) error {
	err := jsonv1.Unmarshal(text, into) // unlike version 2, it goes on after such a value
	if err != nil && !usable() {
		return err
	}
	return nil
}

// listed is a container in the runtime's list.
type listed struct{ container.Summary }

func (l *listed) UnmarshalJSON(text []byte) error {
	return unmarshalLoosely(text, &l.Summary, func() bool { return l.ID != "" && l.State != "" })
}

// inspected is the runtime's own description of a container. Once it is decoded, none of the parts that Guardian reads is nil.
type inspected struct{ container.InspectResponse }

func (i *inspected) UnmarshalJSON(text []byte) error {
	err := unmarshalLoosely(text, &i.InspectResponse, func() bool { return i.ID != "" && i.State != nil && i.State.Status != "" })
	i.State = cmp.Or(i.State, new(container.State))
	i.State.Health = cmp.Or(i.State.Health, new(container.Health))
	i.Config = cmp.Or(i.Config, new(container.Config))
	i.HostConfig = cmp.Or(i.HostConfig, new(container.HostConfig))
	i.NetworkSettings = cmp.Or(i.NetworkSettings, new(container.NetworkSettings))
	i.GraphDriver = cmp.Or(i.GraphDriver, new(storage.DriverData))
	return err
}

// execState is how far a program in a container has come.
type execState struct{ container.ExecInspectResponse }

func (e *execState) UnmarshalJSON(text []byte) error {
	return unmarshalLoosely(text, &e.ExecInspectResponse, func() bool { return e.ID != "" })
}
