// Package docker reads containers from Docker and Podman, the system's and the rootless ones.
package docker

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"syscall"
	"time"

	"guardian/gen"
	"guardian/gen/limit"
	"guardian/internal/evidence"
	"guardian/internal/guard"
	"guardian/internal/pick"
	"guardian/internal/target"
)

// A Source is a host's container runtimes.
type Source struct {
	Guard    *guard.Guard
	target   target.Target
	sockets  []string
	discover bool // it also looks for other users' runtimes, and for a Podman without a socket
	now      func() time.Time
}

// NewSource returns the source for the runtimes at the given sockets. It dials nothing.
func NewSource(t target.Target, guards *guard.Set, sockets []string, discover bool, now func() time.Time) *Source {
	s := &Source{target: t, sockets: sockets, discover: discover, now: now}
	s.Guard = guards.Guard(gen.SourceDocker, s.present, func(ctx context.Context) error {
		_, _, err := askAll(ctx, s, func(context.Context, runtime, location) (bool, error) { return true, nil })
		return err
	})
	return s
}

// A runtime is one Docker or one Podman.
type runtime interface {
	list(ctx context.Context) ([]listed, error)
	// inspect leaves out, or gives nil for, a name that no container has.
	inspect(ctx context.Context, names ...string) ([]*inspected, error)
	logs(ctx context.Context, of Surveyed, lines int, since time.Time, read func(io.Reader) error) error
	// lastExit returns how a container's last finished run ended, as far as the runtime says.
	lastExit(ctx context.Context, of gen.Container, now time.Time) exitRecord
	restart(ctx context.Context, of *inspected) error
	// start unpauses a container that is paused, and leaves one that runs alone.
	start(ctx context.Context, of *inspected) error
	// command returns what a person types to reach this runtime.
	command() string
	close()
}

func commandOf(program, user string) string {
	if user == "" {
		return program
	}
	return "sudo -iu '#" + user + "' " + program
}

func (s *Source) present(ctx context.Context) bool {
	return len(s.locations(ctx)) > 0
}

// An Unread is a runtime that failed beside another that answered.
type Unread struct {
	Runtime string // how a person calls it
	Err     error
}

// askAll asks every runtime at once. It passes over one that is dead or closed to this user, since a rootless runtime often stands
// beside the system's. The error is that of the first runtime that is left. If a later one fails, only its own answer is lost.
func askAll[T any](
	ctx context.Context, s *Source, ask func(context.Context, runtime, location) (T, error),
) (answers []T, unread []Unread, _ error) {
	type reply struct {
		from   location
		answer T
		err    error
	}
	locations := s.locations(ctx)
	if len(locations) == 0 {
		return nil, nil, fs.ErrNotExist
	}
	forLater, cancel := withEarlierDeadline(ctx)
	defer cancel()
	replies, _ := evidence.Each(ctx, locations, len(locations), func(ctx context.Context, p location) (r reply, _ error) {
		r.from = p
		if p.id() != locations[0].id() {
			ctx = forLater
		}
		var opened runtime
		opened, r.err = s.open(ctx, p)
		if r.err == nil {
			defer opened.close()
			r.answer, r.err = ask(ctx, opened, p)
		}
		return r, nil
	})
	usable := pick.Where(replies, func(r reply) bool { return !isClosed(r.err) })
	if usable == nil {
		return nil, nil, pick.Last(replies).err
	}
	for i, r := range usable {
		answers = append(answers, r.answer)
		if r.err != nil && i > 0 {
			unread = append(unread, Unread{r.from.command(), r.err})
		}
	}
	return answers, unread, usable[0].err
}

// withEarlierDeadline returns a context that ends a little before a call does, so that the call can still use what it has.
func withEarlierDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, limited := ctx.Deadline(); limited {
		return context.WithDeadline(ctx, deadline.Add(-limit.SecondRuntimeMargin))
	}
	return context.WithCancel(ctx)
}

// withContainer looks for a name or an id in one runtime after another, and uses the first that has it. It does nothing if none has.
func (s *Source) withContainer(ctx context.Context, name string, use func(runtime, *inspected) error) error {
	answered := false
	closed := fs.ErrNotExist
	for _, p := range s.locations(ctx) {
		r, err := s.open(ctx, p)
		if isClosed(err) {
			closed = err
			continue
		}
		if err != nil {
			return err
		}
		answered = true
		all, err := r.inspect(ctx, name)
		seen := pick.Last(all)
		if err == nil && seen != nil {
			err = use(r, seen)
		}
		r.close()
		if err != nil || seen != nil {
			return err
		}
	}
	if answered {
		return nil
	}
	return closed
}

// isClosed reports whether an error says that a runtime is dead, or that this user may not use it.
func isClosed(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ECONNREFUSED)
}

// open connects to a runtime. It falls back on Podman's command where its socket is off.
func (s *Source) open(ctx context.Context, p location) (runtime, error) {
	if p.socket == "" {
		return *p.podman, nil
	}
	if s.wouldStartDaemon(ctx, p.socket) {
		return nil, syscall.ECONNREFUSED
	}
	c, err := connect(ctx, s.target, p.socket, p.user)
	if errors.Is(err, syscall.ECONNREFUSED) && p.podman != nil {
		return *p.podman, nil
	}
	return c, err
}

// wouldStartDaemon reports whether systemd holds a socket for a daemon that is stopped. To connect would start the daemon,
// and with it the containers, which a read must not do.
func (s *Source) wouldStartDaemon(ctx context.Context, socket string) bool {
	if (socket != "/var/run/docker.sock" && socket != "/run/docker.sock") || s.target.Exists(ctx, "/run/docker.pid") ||
		!s.target.Exists(ctx, "/run/systemd/units") || !s.target.Exists(ctx, "/lib/systemd/system/docker.socket") {
		return false
	}
	links, err := s.target.Links(ctx, []string{"/run/systemd/units"})
	return err == nil && links["invocation:docker.service"] == ""
}

// DataRoots returns the directories in which the runtimes keep images and containers, as far as they say. It goes past the breaker,
// since its callers give it little time.
func (s *Source) DataRoots(ctx context.Context) []string {
	roots, _, _ := askAll(ctx, s, func(ctx context.Context, r runtime, _ location) (root string, err error) {
		var info struct{ DockerRootDir string } // moby's system.Info would bring in all of Swarm's types
		if c, hasAPI := r.(*client); hasAPI {
			_, err = c.get(ctx, "/info", decode(&info))
		}
		return info.DockerRootDir, err
	})
	return pick.Where(roots, func(root string) bool { return root != "" })
}
