package target

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// A path of an SSH target may start with one of these, which stand for the remote user's directories.
const (
	Home       = "~"
	RuntimeDir = "%t"
)

// SSHOptions say how to reach a host.
type SSHOptions struct {
	Address string // what ssh takes as its destination
	Config  string // an ssh_config file, in place of the user's and the system's
	// Patience is how long callers wait for a connection. The attempt goes on after that, for the next call.
	Patience time.Duration
	Program  string // by default ssh
}

// SSH is a machine behind the user's own ssh program. It connects when it is first used, and again after the connection
// is lost. One remote sh answers all reads, each in a process of its own; sockets are forwarded by sshd.
type SSH struct {
	options SSHOptions

	mu       sync.Mutex
	current  *link
	closed   bool
	lastRead map[string]bool // by the latest Together

	clock    atomic.Pointer[clock]
	syncedAt atomic.Int64 // in Unix seconds
}

// NewSSH starts nothing. Close it when done.
func NewSSH(options SSHOptions) *SSH {
	if options.Patience <= 0 {
		options.Patience = 4 * time.Second
	}
	return &SSH{options: options}
}

// Reach connects, unless there is a connection. It fails with an *Unreachable, or with the context's error if that was cancelled.
func (s *SSH) Reach(ctx context.Context) error {
	_, err := s.link(ctx)
	return err
}

type patientKey struct{}

// Patiently has a connection waited for until the context ends, for a caller with more time than Patience.
func Patiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

func (s *SSH) link(ctx context.Context) (*link, error) {
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return nil, &Unreachable{Reason: ReasonRoute, Detail: "the connection has been closed"}
	}
	if s.current == nil || s.current.spent() {
		s.current = connect(s.options, &s.clock)
	}
	l := s.current
	s.mu.Unlock()

	if !isClosed(l.ready) {
		patience := time.NewTimer(time.Until(l.began.Add(s.options.Patience)))
		defer patience.Stop()
		if ctx.Value(patientKey{}) != nil {
			patience.Reset(math.MaxInt64)
		}
		select {
		case <-l.ready:
		case <-l.ended:
		case <-patience.C:
		case <-ctx.Done():
		}
	}
	switch {
	case isClosed(l.ended):
		return nil, l.err
	case isClosed(l.ready):
		return l, nil
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	}
	return nil, &Unreachable{Reason: ReasonRoute, Detail: "it did not answer in time"}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// Close ends ssh, and with it all that runs on the host. The target cannot be used again.
func (s *SSH) Close() {
	s.mu.Lock()
	l := s.current
	s.closed = true
	s.mu.Unlock()
	if l != nil {
		l.hangUp()
		<-l.ended
	}
}

// Dropped gives a function that tells whether the connection that a target has now has been lost since.
func Dropped(ctx context.Context, t Target) func() bool {
	s, remote := t.(*SSH)
	if !remote {
		return func() bool { return false }
	}
	l, err := s.link(ctx)
	return func() bool { return err != nil || l.life.Err() != nil }
}
