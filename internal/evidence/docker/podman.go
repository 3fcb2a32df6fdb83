package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"guardian/gen"
	"guardian/internal/redact"
	"guardian/internal/target"
)

// A podman is a Podman whose socket is off, which is asked through its own command.
type podman struct {
	target target.Target
	as     []string // the command that it runs under, to be the containers' user
	user   string   // that user, if it is another than Guardian's
	stored []string // the ids in its storage, if they are known
}

func (p podman) close() {}

func (p podman) command() string { return commandOf("podman", p.user) }

// lastExit knows nothing, since Podman's events have no entry for a kill.
func (podman) lastExit(context.Context, gen.Container, time.Time) exitRecord { return exitRecord{} }

// noSuchContainer is how Podman's message for an unknown name ends.
const noSuchContainer = "no such container"

func (p podman) run(ctx context.Context, read func(io.Reader) error, command ...string) error {
	var readErr error
	exit, err := p.target.Run(ctx, slices.Concat(p.as, command), func(out io.Reader) error {
		readErr = read(out)
		return target.Discard(out)
	})
	switch {
	case err != nil:
		return errors.Join(ErrNoAnswer, err)
	case exit.Code != 0 && !strings.Contains(exit.Stderr, noSuchContainer):
		return fmt.Errorf("podman exited with %d: %s", exit.Code, redact.Line(exit.Stderr))
	}
	return readErr
}

func (p podman) list(ctx context.Context) (all []listed, _ error) {
	err := p.run(ctx, decode(&all), "podman", "ps", "--all", "--format=json")
	return all, err
}

func (p podman) inspect(ctx context.Context, names ...string) (all []*inspected, _ error) {
	if len(names) == 0 {
		return nil, nil
	}
	err := p.run(ctx, decode(&all), append([]string{"podman", "container", "inspect", "--"}, names...)...)
	return all, err
}

// logs runs podman logs. It uses a shell only to join the container's standard error to its output. Every argument stays an argument.
func (p podman) logs(ctx context.Context, of Surveyed, lines int, since time.Time, read func(io.Reader) error) error {
	command := []string{"sh", "-c", `exec podman logs --timestamps "$@" 2>&1`, "sh", "--tail=" + strconv.Itoa(lines)}
	if !since.IsZero() {
		command = append(command, "--since="+since.UTC().Format(time.RFC3339))
	}
	return p.run(ctx, read, append(command, "--", of.ID)...)
}

func (p podman) restart(ctx context.Context, of *inspected) error {
	return p.run(ctx, func(io.Reader) error { return nil }, "podman", "restart", "--", of.ID)
}

func (p podman) start(ctx context.Context, of *inspected) error {
	return p.run(ctx, func(io.Reader) error { return nil }, "podman", of.startVerb(), "--", of.ID)
}
